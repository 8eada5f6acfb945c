"""The API's way to a worker."""

import itertools
import threading
from collections.abc import Sequence
from typing import Any

import httpx
from pydantic import BaseModel, ConfigDict
from pydantic_core import from_json, to_json

from lexigauge.kit.errors import InvalidInputError, UnavailableError

MAX_IN_FLIGHT = 128
"""Fewer than the API has threads, so that a stuck worker cannot stop adaptive tests."""


class ModelName(BaseModel):
    """The caller names the version, so a promotion reaches every worker with no message sent."""

    model_config = ConfigDict(frozen=True)

    kind: str
    scope: str
    version: int | None
    """None for what the kind serves before any training."""


class InferenceRequest(BaseModel):
    model: ModelName
    operation: str
    payload: Any


class InferenceClient:
    def __init__(self, urls: Sequence[str], token: str, timeout_seconds: float, http: httpx.Client | None = None):
        self._urls = list(urls)
        self._headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        # Workers are neighbours: a proxy from the environment must not see the token or learners' text.
        self._http = http or httpx.Client(
            timeout=httpx.Timeout(timeout_seconds, connect=1),
            limits=httpx.Limits(max_connections=MAX_IN_FLIGHT),
            trust_env=False,
        )
        self._turns = itertools.count()
        self._places = threading.BoundedSemaphore(MAX_IN_FLIGHT)

    def call(self, kind: str, scope: str, version: int | None, operation: str, payload: Any) -> Any:
        """Run one operation of a model's predictor. Never call this inside a transaction."""
        model = ModelName(kind=kind, scope=scope, version=version)
        body = to_json(InferenceRequest(model=model, operation=operation, payload=payload))
        if not self._places.acquire(blocking=False):
            raise UnavailableError("too many requests are waiting for the worker; try again shortly")
        try:
            response = self._post(body)
        finally:
            self._places.release()
        if response.status_code == 200:
            return from_json(response.content)
        if response.status_code == 401:
            raise UnavailableError("the worker refused the API's token; give both the same LEXIGAUGE_WORKER_TOKEN")
        if response.headers.get("content-type") != "application/problem+json":
            raise UnavailableError(f"the worker's address answered with status {response.status_code}")
        refusal = InvalidInputError if response.status_code in (413, 422) else UnavailableError
        raise refusal(response.json()["detail"])

    def reachable(self) -> bool:
        for url in self._urls:
            try:
                if self._http.get(f"{url}/healthz", timeout=1).status_code == 200:
                    return True
            except httpx.TransportError:
                continue
        return False

    def close(self) -> None:
        self._http.close()

    def _post(self, body: bytes) -> httpx.Response:
        first = next(self._turns) % len(self._urls)
        for url in self._urls[first:] + self._urls[:first]:
            try:
                return self._http.post(f"{url}/infer", content=body, headers=self._headers)
            except httpx.ReadTimeout:
                raise UnavailableError("the worker did not answer in time; try again shortly") from None
            except httpx.TransportError:
                continue  # inference changes nothing, so another worker may repeat it
        raise UnavailableError("no worker is reachable; start one with `lexigauge worker`")
