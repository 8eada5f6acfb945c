"""The processes that make up a worker. Each imports only what it runs."""

from collections.abc import Callable, Iterable
from functools import partial

from lexigauge.kit.settings import Settings


def job_processes(settings: Settings, queues: Iterable[str]) -> dict[str, Callable[[], None]]:
    return {f"{queue} jobs": partial(_work_on_queue, settings, queue) for queue in queues}


def _work_on_queue(settings: Settings, queue: str) -> None:
    from lexigauge.worker.job_loop import work_on_queue

    work_on_queue(settings, queue)


def serve_inference(settings: Settings, host: str, port: int) -> None:
    from lexigauge.features.common.context import Context
    from lexigauge.kit.listening import bind, serve
    from lexigauge.worker.app import create_worker_app

    serve(create_worker_app(Context(settings)), bind(host, port))
