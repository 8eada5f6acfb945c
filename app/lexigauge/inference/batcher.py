"""Micro-batching: requests that arrive while the model is busy go through it together."""

import queue
import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from typing import Any, Generic, TypeVar

from lexigauge.kit.errors import UnavailableError

Group = TypeVar("Group", bound=Hashable)
_Waiting = tuple[Any, Future[Any]]


class Batcher(Generic[Group]):
    """Runs `work(group, payloads)` on one thread. A lone request starts at once: nothing waits to fill a batch."""

    def __init__(self, work: Callable[[Group, list[Any]], list[Any]], max_batch: int = 16, max_waiting: int = 256):
        self._work = work
        self._max_batch = max_batch
        self._waiting: queue.Queue[tuple[Group, _Waiting]] = queue.Queue(max_waiting)
        threading.Thread(target=self._serve, name="batcher", daemon=True).start()

    def submit(self, group: Group, payload: Any) -> Future[Any]:
        """Cancel the future to withdraw a request that has not started."""
        future: Future[Any] = Future()
        try:
            self._waiting.put_nowait((group, (payload, future)))
        except queue.Full:
            raise UnavailableError("the worker has too many requests waiting; try again shortly") from None
        return future

    def _serve(self) -> None:
        while True:
            arrived = [self._waiting.get()]
            while len(arrived) < self._max_batch and not self._waiting.empty():
                arrived.append(self._waiting.get())
            batches: dict[Group, list[_Waiting]] = {}
            for group, (payload, future) in arrived:
                if future.set_running_or_notify_cancel():
                    batches.setdefault(group, []).append((payload, future))
            for group, batch in batches.items():
                self._run(group, batch)

    def _run(self, group: Group, batch: list[_Waiting]) -> None:
        try:
            answered = list(zip(batch, self._work(group, [payload for payload, _ in batch]), strict=True))
        except Exception as error:
            if len(batch) == 1:
                batch[0][1].set_exception(error)
                return
            # One bad request must not fail those that it happened to travel with.
            for request in batch:
                self._run(group, [request])
        else:
            for (_, future), result in answered:
                future.set_result(result)
