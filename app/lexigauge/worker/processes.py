"""The processes that make up a worker. Each imports only what it runs."""

import socket
from collections.abc import Callable, Iterable
from functools import partial

from lexigauge.kit.settings import Settings


def job_processes(settings: Settings, queues: Iterable[str]) -> dict[str, Callable[[], None]]:
    return {f"{queue} jobs": partial(_work_on_queue, settings, queue) for queue in queues}


def _work_on_queue(settings: Settings, queue: str) -> None:
    from lexigauge.worker.job_loop import work_on_queue

    work_on_queue(settings, queue)


def serve_inference(settings: Settings, listener: socket.socket) -> None:
    from lexigauge.features.common.context import Context
    from lexigauge.kit.listening import serve
    from lexigauge.worker.app import create_worker_app

    serve(create_worker_app(Context(settings)), listener)


def serve_local_inference(settings: Settings, port: int) -> None:
    """It binds the port itself, so that connections are refused, not left waiting, while it is down."""
    from lexigauge.kit.listening import bind

    serve_inference(settings, bind("127.0.0.1", port))
