"""Making the OpenAPI document tell the truth about errors."""

from typing import Any

from fastapi import FastAPI

from lexigauge.features.common.problems import MEDIA_TYPE, Problem

DESCRIPTION = (
    "Finds out in few questions which words, and which senses of them, a language learner knows. "
    "Send `Authorization: Bearer KEY`. Errors are RFC 9457 problem documents."
)
_ERRORS = {
    400: "The body cannot be parsed",
    401: "The key or token is missing, unknown, expired or revoked",
    403: "The key's role or banks do not allow this",
    404: "Something named does not exist, or is out of the caller's reach",
    409: "The request contradicts what is stored",
    413: "The input is past a limit",
    415: "The file is of a kind that is not read",
    422: "The input is wrong; `detail` says where and why",
    429: "Too many requests; wait for `Retry-After` seconds",
    503: "The database or the worker is down or busy; the same request may succeed later",
}


def describe_errors(app: FastAPI) -> None:
    generate = app.openapi

    def with_problems() -> dict[str, Any]:
        document = generate()  # FastAPI keeps this dictionary, so the changes below are made once
        components = document["components"]
        if "responses" not in components:
            for unused in ("HTTPValidationError", "ValidationError"):
                components["schemas"].pop(unused, None)
            components["schemas"]["Problem"] = Problem.model_json_schema()
            content = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
            components["responses"] = {f"Error{s}": {"description": d, "content": content} for s, d in _ERRORS.items()}
            for operations in document["paths"].values():
                for operation in operations.values():
                    references = {str(s): {"$ref": f"#/components/responses/Error{s}"} for s in _statuses(operation)}
                    operation["responses"].update(references)
        return document

    app.openapi = with_problems  # type: ignore[method-assign]


def _statuses(operation: dict[str, Any]) -> list[int]:
    if "security" not in operation:
        return [503]
    return [status for status in _ERRORS if "requestBody" in operation or status not in (400, 415)]
