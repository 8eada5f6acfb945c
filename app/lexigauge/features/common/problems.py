"""Errors as RFC 9457 problem documents: the one place where they meet HTTP status codes."""

import errno
import logging
from collections.abc import Mapping
from http import HTTPStatus

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from lexigauge.features.common.dependencies import MAX_FILE_BYTES, MAX_JSON_BYTES
from lexigauge.features.common.schemas import TOO_DEEP, describe
from lexigauge.kit import errors

MEDIA_TYPE = "application/problem+json"
_STATUS: dict[type, int] = {
    errors.UnauthenticatedError: 401,
    errors.ForbiddenError: 403,
    errors.NotFoundError: 404,
    errors.ConflictError: 409,
    errors.TooLargeError: 413,
    errors.UnsupportedFormatError: 415,
    errors.InvalidInputError: 422,
    errors.RateLimitedError: 429,
    errors.UnavailableError: 503,
}
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "10"}, 503: {"Retry-After": "2"}}
_MOST_FAULTS_NAMED = 5

log = logging.getLogger(__name__)


class Problem(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    detail: str = Field(description="Where the fault is, what it is, and what to do")


def problem_of(error: Exception) -> Problem:
    if isinstance(error, errors.DatabaseUnreachableError):
        log.warning("%s", error)
        status, detail = 503, "the database cannot be reached now; try again shortly (the log has the cause)"
    elif isinstance(error, errors.LexigaugeError):
        status, detail = next((_STATUS[kind] for kind in type(error).__mro__ if kind in _STATUS), 400), str(error)
    elif isinstance(error, RequestValidationError):
        status, detail = 422, "; ".join(describe(fault) for fault in error.errors()[:_MOST_FAULTS_NAMED])
    elif isinstance(error, HTTPException):
        status, detail = error.status_code, _explain(error)
    elif isinstance(error, OSError) and error.errno == errno.ENOSPC:
        status, detail = 503, "the disk is full; free some space and try again"
    else:
        status, detail = 500, f"an internal error occurred ({type(error).__name__}); the log has its place"
    return Problem(title=HTTPStatus(status).phrase, status=status, detail=detail)


def _explain(error: HTTPException) -> str:
    """The framework's own refusals name no cause."""
    if error.status_code == 413:
        return f"the body is too large; JSON may have {MAX_JSON_BYTES >> 20} MiB and a file {MAX_FILE_BYTES >> 20} MiB"
    if isinstance(error.__cause__, RecursionError):
        return TOO_DEEP
    if isinstance(error.__cause__, UnicodeDecodeError):
        return "the body is not UTF-8"
    return error.detail


def problem_response(error: Exception) -> JSONResponse:
    problem = problem_of(error)
    headers: Mapping[str, str] | None = getattr(error, "headers", None) or _HEADERS.get(problem.status)
    return JSONResponse(problem.model_dump(), problem.status, headers, MEDIA_TYPE)


def answer_errors_as_problems(app: FastAPI) -> None:
    async def handle(request: Request, error: Exception) -> JSONResponse:
        return problem_response(error)

    for kind in (errors.LexigaugeError, RequestValidationError, HTTPException, Exception):
        app.add_exception_handler(kind, handle)
