"""Child processes that are started again when they die, and that never outlive their parent."""

import logging
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from multiprocessing.process import BaseProcess

from lexigauge.kit.garbage import collect_garbage_seldom
from lexigauge.kit.logs import configure_logging

STOP_SECONDS = 10

log = logging.getLogger(__name__)


@contextmanager
def supervised(tasks: Mapping[str, Callable[[], None]], log_level: str) -> Iterator[None]:
    """Keep each named task running in a process of its own until the block ends."""
    stopping = threading.Event()

    def start(name: str) -> BaseProcess:
        # CUDA does not survive a fork.
        process = multiprocessing.get_context("spawn").Process(target=_child, args=(tasks[name], log_level), name=name)
        process.start()
        return process

    def restart_the_dead() -> None:
        while not stopping.wait(1):
            for name, process in children.items():
                if not process.is_alive():
                    log.warning("the %s process ended with code %s; starting it again", name, process.exitcode)
                    children[name] = start(name)

    children = {name: start(name) for name in tasks}
    watcher = threading.Thread(target=restart_the_dead, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        stopping.set()
        watcher.join()
        for process in children.values():
            process.terminate()
        for process in children.values():
            process.join(STOP_SECONDS)
            process.kill()


def exit_on_termination() -> None:
    """Make SIGTERM unwind the stack, so that `finally` blocks run."""

    def unwind(number: int, frame: object) -> None:
        # Only once: a service manager signals the whole group, and then a parent signals its children again.
        signal.signal(signal.SIGTERM, lambda number, frame: None)
        sys.exit(0)

    signal.signal(signal.SIGTERM, unwind)


def _child(task: Callable[[], None], log_level: str) -> None:
    collect_garbage_seldom()
    configure_logging(log_level)
    exit_on_termination()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group; the parent stops us in order
    threading.Thread(target=_end_with_parent, daemon=True).start()
    task()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)
        threading.Event().wait(STOP_SECONDS)
        os._exit(1)
