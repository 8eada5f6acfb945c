"""Serving an ASGI application on a port."""

import socket
from typing import Any

import uvicorn

from lexigauge.kit.errors import UnavailableError

SHUTDOWN_SECONDS = 20
# Longer than clients and proxies keep an idle connection, so that it is never closed just as they reuse it.
KEEP_ALIVE_SECONDS = 75


def bind(host: str, port: int) -> socket.socket:
    """Claim a port before any slow start-up. Connections are refused, not left waiting, until `serve` runs."""
    listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((host, port))
    except OSError as error:
        listener.close()
        cause = str(error.strerror).lower()
        raise UnavailableError(f"cannot listen on {host} port {port} ({cause}); choose another with --port") from None
    return listener


def serve(app: Any, listener: socket.socket) -> None:
    """Until a signal comes; requests under way then finish."""
    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,  # paths hold link tokens and learners' ids
        server_header=False,
        timeout_keep_alive=KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=SHUTDOWN_SECONDS,
    )
    uvicorn.Server(config).run([listener])
