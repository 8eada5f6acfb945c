"""The worker's HTTP side: inference, behind a token."""

import asyncio
import hmac
import logging
from functools import lru_cache
from typing import Any

from fastapi import FastAPI, Request, Response
from pydantic_core import to_json

from lexigauge.features.common.context import Context
from lexigauge.features.common.problems import answer_errors_as_problems, problem_response
from lexigauge.features.registry.kinds import Predictor, get_kind
from lexigauge.features.registry.loading import open_model
from lexigauge.inference.batcher import Batcher
from lexigauge.inference.client import InferenceRequest, ModelName
from lexigauge.kit.errors import InvalidInputError, LexigaugeError, UnauthenticatedError, UnavailableError

LOADED_MODELS_PER_KIND = 4
MAX_REQUEST_BYTES = 256 * 2**20

log = logging.getLogger(__name__)


def create_worker_app(context: Context) -> FastAPI:
    app = FastAPI(openapi_url=None, max_body_size=MAX_REQUEST_BYTES)
    answer_errors_as_problems(app)
    expected = f"Bearer {context.settings.worker_secret()}".encode()
    # A batcher, and so a thread, per kind: a long passage does not hold up word predictions.
    batchers: dict[str, Batcher[tuple[ModelName, str]]] = {}

    @app.get("/healthz")
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    @app.post("/infer")
    async def infer(request: Request) -> Response:
        if not hmac.compare_digest(request.headers.get("authorization", "").encode(), expected):
            raise UnauthenticatedError("the worker needs its token")
        try:
            call = InferenceRequest.model_validate_json(await request.body())
            kind = get_kind(call.model.kind).name
            if kind not in batchers:
                batchers[kind] = _batcher(context)
            waiting = asyncio.wrap_future(batchers[kind].submit((call.model, call.operation), call.payload))
            # Once the caller has given up, so does the queue.
            result = await asyncio.wait_for(waiting, context.settings.worker_timeout_seconds)
        except TimeoutError:
            raise UnavailableError("the worker did not get to this request in time; try again shortly") from None
        except Exception as error:
            if not isinstance(error, LexigaugeError):
                log.exception("inference failed")
            return problem_response(error)
        return Response(to_json(result, fallback=lambda array: array.tolist()), media_type="application/json")

    return app


def _batcher(context: Context) -> Batcher[tuple[ModelName, str]]:
    @lru_cache(LOADED_MODELS_PER_KIND)
    def predictor(model: ModelName) -> Predictor:
        with open_model(context, model.scope, model.version) as source:
            try:
                loaded: Predictor = get_kind(model.kind).import_tasks().load(source)
            except InvalidInputError as error:  # a model that cannot be loaded is no fault of this request
                raise UnavailableError(str(error)) from error
            return loaded

    def work(group: tuple[ModelName, str], payloads: list[Any]) -> list[Any]:
        model, operation = group
        return predictor(model)[operation](payloads)

    return Batcher(work)
