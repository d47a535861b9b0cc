"""Admission control for requests: authentication, size and queue limits, deadlines, and the request log."""

import asyncio
import logging
import re
import secrets
import time
import traceback
from dataclasses import dataclass

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from quoth.server.responses import ClientDisconnectedError, create_error_response, handle_error

logger = logging.getLogger(__name__)

# A body occupies a queue slot while it arrives. It may stall, or lag behind the minimum rate, for this long.
BODY_TIMEOUT_SECONDS = 30
MIN_BODY_BYTES_PER_SECOND = 50_000

_LOOPBACK_HOST = re.compile(r"(localhost|127(\.\d{1,3}){3}|\[::1\])(:\d+)?", re.IGNORECASE)
# A response may quote a document, so it is neither cached nor embedded by another site. The static files are
# requested again too, so that an upgrade does not mix the modules of two releases.
_RESPONSE_HEADERS = {
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


@dataclass(frozen=True)
class ServerConfig:
    api_key: str | None
    max_body_mb: int
    max_queue: int
    timeout_seconds: int


class AdmissionMiddleware:
    def __init__(self, app: ASGIApp, config: ServerConfig) -> None:
        self._app = app
        self._config = config
        self._in_flight_count = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        start_time, status = time.perf_counter(), 0

        async def send_and_record_status(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                MutableHeaders(scope=message).update(_RESPONSE_HEADERS)
            await send(message)

        response = None
        try:
            await self._dispatch(scope, receive, send_and_record_status)
        except HTTPException as error:
            response = await handle_error(None, error)
        except Exception as error:
            # The error's message is omitted, because it may quote a document.
            logger.error("%s\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
            response = create_error_response(500, "Internal error. The server's log has the traceback.")
        if response and not status:
            await response(scope, receive, send_and_record_status)
        if scope["method"] == "POST":
            # The route's path is logged, not the URL, into which a client can put any text.
            route = getattr(scope.get("route"), "path", "-")
            logger.info("POST %s %d %.0f ms", route, status, 1000 * (time.perf_counter() - start_time))

    async def _dispatch(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers, config = Headers(scope=scope), self._config
        is_api_request = scope["method"] not in ("GET", "HEAD") or scope["path"].startswith("/api/")
        if not config.api_key:
            _check_local_origin(headers)
        elif is_api_request:
            _check_api_key(headers, config.api_key)
        if not is_api_request:
            return await self._app(scope, receive, send)
        _check_body_size(int(headers.get("content-length", 0)), config.max_body_mb)
        if self._in_flight_count >= config.max_queue:
            reason = f"The queue is full, at {config.max_queue} requests. Try again shortly."
            raise HTTPException(503, reason, {"Retry-After": "1"})
        body = _LimitedBody(receive, config.max_body_mb)
        self._in_flight_count += 1
        try:
            async with asyncio.timeout(config.timeout_seconds) as deadline:
                await self._app(scope, body.receive, send)
        except TimeoutError:
            if not deadline.expired():
                raise
            reason = f"The request took longer than the limit of {config.timeout_seconds} s (--timeout)."
            raise HTTPException(504 if body.is_complete else 408, reason) from None
        finally:
            self._in_flight_count -= 1


class _LimitedBody:
    """Enforces a body's size and transfer rate as it arrives. A chunked body declares no length."""

    def __init__(self, receive: Receive, max_body_mb: int) -> None:
        self._receive = receive
        self._max_body_mb = max_body_mb
        self._start_time = time.monotonic()
        self._byte_count = 0
        self.is_complete = False

    async def receive(self) -> Message:
        if self.is_complete:
            return await self._receive()
        lag_seconds = time.monotonic() - self._start_time - self._byte_count / MIN_BODY_BYTES_PER_SECOND
        try:
            async with asyncio.timeout(BODY_TIMEOUT_SECONDS - max(lag_seconds, 0)):
                message = await self._receive()
        except TimeoutError:
            reason = f"The body stalled, or arrived at under {MIN_BODY_BYTES_PER_SECOND // 1000} kB/s."
            raise HTTPException(408, reason) from None
        if message["type"] == "http.disconnect":
            raise ClientDisconnectedError
        self._byte_count += len(message.get("body", b""))
        _check_body_size(self._byte_count, self._max_body_mb)
        self.is_complete = not message.get("more_body")
        return message


def _check_body_size(byte_count: int, max_body_mb: int) -> None:
    if byte_count > max_body_mb * 10**6:
        raise HTTPException(413, f"The request is over the limit of {max_body_mb} MB (--max-body-mb).")


def _check_local_origin(headers: Headers) -> None:
    """Reject cross-site requests and DNS rebinding, by which another site's page could use this server."""
    host = headers.get("host", "")
    if not _LOOPBACK_HOST.fullmatch(host):
        raise HTTPException(
            400, "The Host header must be localhost or a loopback address, or set an API key."
        )
    if headers.get("origin", f"http://{host}") != f"http://{host}":
        raise HTTPException(403, "The Origin header names another site.")


def _check_api_key(headers: Headers, api_key: str) -> None:
    scheme, _, token = headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not secrets.compare_digest(token.encode("latin-1"), api_key.encode()):
        reason = "The API key is missing or wrong. Send it as 'Authorization: Bearer KEY'."
        raise HTTPException(401, reason, {"WWW-Authenticate": "Bearer"})
