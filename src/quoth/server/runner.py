"""The listening socket, and the server's startup and shutdown."""

import logging
import signal
import socket
from ipaddress import ip_address

import uvicorn
from fastapi import FastAPI

from quoth.errors import InputError

logger = logging.getLogger(__name__)

_SHUTDOWN_MARGIN_SECONDS = 5  # to send the responses of requests that reach their deadline


def create_listener(host: str, port: int, *, has_api_key: bool) -> socket.socket:
    """Bind and listen. Call it before loading the model, so that a port in use is reported immediately."""
    try:
        candidates = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        # "localhost" often resolves to both families, and more clients can reach IPv4.
        family, *_, address = min(candidates, key=lambda entry: entry[0] != socket.AF_INET)
        if not has_api_key and not ip_address(address[0]).is_loopback:
            raise InputError(f"Other machines can reach {host}, so it needs an API key: set QUOTH_API_KEY.")
        # This omits SO_REUSEADDR on Windows, where it would let two servers bind one port.
        is_dual_stack = address[0] == "::" and socket.has_dualstack_ipv6()
        listener = socket.create_server(address, family=family, dualstack_ipv6=is_dual_stack)
    except (OSError, UnicodeError) as error:
        raise InputError(f"Cannot listen on {host}, port {port}: {error}.") from None
    # Connections inherit this. asyncio sets it only if the socket was created with an explicit protocol.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def format_url(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://{f'[{host}]' if ':' in host else host}:{port}"


def run_server(app: FastAPI, listener: socket.socket, timeout_seconds: int) -> None:
    """Serve until SIGTERM or Ctrl-C, then give the running requests up to `timeout_seconds` to finish."""
    logging.getLogger("python_multipart").setLevel(logging.CRITICAL)  # It logs parts of malformed bodies.
    config = uvicorn.Config(
        app,
        log_level="warning",
        access_log=False,
        lifespan="off",
        ws="none",
        timeout_graceful_shutdown=timeout_seconds + _SHUTDOWN_MARGIN_SECONDS,
    )
    server = uvicorn.Server(config)
    # uvicorn raises the signal again after shutdown, which the default handler would turn into a failure.
    for signal_number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(signal_number, server.handle_exit)
    logger.info("Quoth is at %s (Ctrl-C stops it)", format_url(listener))
    server.run([listener])
