"""Start or join Ray with its uploads, usage reports and network listeners turned off.

This module uses two private parts of Ray, so the `ray` extra has an upper bound on its version.
"""

import logging
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from unittest.mock import patch
from urllib.parse import urlsplit

from quoth.errors import QuothError, summarize_error

_CONNECT_TIMEOUT_SECONDS = 10
_LOG_OPTIONS: dict[str, Any] = {"logging_level": logging.ERROR, "log_to_driver": False}

# Ray reads these variables once, at import. Each maps to the constant in which Ray keeps its value.
# Under `uv run`, Ray would upload the working directory.
_UPLOAD_FLAGS = {"RAY_ENABLE_UV_RUN_RUNTIME_ENV": "RAY_ENABLE_UV_RUN_RUNTIME_ENV"}
# Despite its name, this selects between loopback and a network address on every system.
_LISTENER_FLAGS = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "ENABLE_RAY_CLUSTER"}


@contextmanager
def connect_ray(address: str | None, cpu_count: int) -> Iterator[Any]:
    """Yield the `ray` module, connected to `address`, or if it is None to a private instance."""
    ray = import_ray(is_local=address is None)
    if ray.is_initialized():
        raise QuothError("Ray is already initialized in this process. Call ray.shutdown() first.")
    try:
        if address is None:
            # Even with the dashboard and usage statistics off, Ray's API server queries the metadata
            # services of three clouds. No setting prevents that, and this job does not need the server.
            with patch("ray._private.node.Node.start_api_server"):
                ray.init("local", num_cpus=cpu_count, include_dashboard=False, **_LOG_OPTIONS)
        else:
            _join_cluster(ray, address)
        logging.getLogger("ray.data").setLevel(logging.CRITICAL)
        ray.data.DataContext.get_current().enable_progress_bars = False
        yield ray
    finally:
        ray.shutdown()


def import_ray(*, is_local: bool) -> Any:
    """Import Ray with the unsafe features disabled. Raise if an earlier import has left one enabled."""
    flags = _UPLOAD_FLAGS | _LISTENER_FLAGS if is_local else _UPLOAD_FLAGS
    os.environ.update(dict.fromkeys(["RAY_USAGE_STATS_ENABLED", *flags], "0"))
    import ray
    from ray._private import ray_constants

    if enabled := [f"{variable}=0" for variable, name in flags.items() if getattr(ray_constants, name)]:
        raise QuothError(
            "Ray was imported with settings that may upload the working directory or listen on the "
            f"network. Set {' and '.join(enabled)} before importing it."
        )
    import ray.data

    return ray


def _join_cluster(ray: Any, address: str) -> None:
    try:
        _check_connection(address)
        ray.init(address, **_LOG_OPTIONS)
    except (OSError, ValueError, RuntimeError, ray.exceptions.RayError) as error:
        raise QuothError(f"Cannot reach Ray at {address}: {summarize_error(error)}") from error


def _check_connection(address: str) -> None:
    """Fail immediately if nothing listens at `address`. Ray would retry for minutes."""
    url = urlsplit(address if "//" in address else f"//{address}")
    if url.port:
        socket.create_connection((url.hostname, url.port), timeout=_CONNECT_TIMEOUT_SECONDS).close()
