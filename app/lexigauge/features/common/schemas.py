"""Base classes and field types of the wire format."""

from collections.abc import Mapping
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, ConfigDict, StringConstraints, ValidationError, field_validator, model_validator

from lexigauge.kit.errors import InvalidInputError

MAX_ID_LENGTH = 200
MAX_INTEGER = 2**31 - 1
MAX_KEYS = 1000
MAX_NESTING = 16
TOO_DEEP = f"JSON may be nested at most {MAX_NESTING} levels deep"

_LANGUAGE_TAG = r"^[A-Za-z]{2,3}(-[A-Za-z0-9]{2,8})*$"

Id = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_ID_LENGTH)]
Label = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
Language = Annotated[str, StringConstraints(to_lower=True, pattern=_LANGUAGE_TAG, max_length=35)]
"""A BCP 47 tag such as `en` or `pt-BR`, in lower case."""


class Input(BaseModel):
    """What a caller sends. An unknown field is an error, since a misspelt option must not pass for its default."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _few_keys(cls, given: Any) -> Any:
        """Before pydantic makes an error for each of them."""
        parts = (given, *given.values()) if isinstance(given, dict) else ()
        if any(isinstance(part, dict) and len(part) > MAX_KEYS for part in parts):
            raise ValueError(f"a JSON object may have at most {MAX_KEYS:,} keys")
        return given

    @field_validator("*")
    @classmethod
    def _storable(cls, value: Any) -> Any:
        _check_text(value)
        return value


class Output(BaseModel):
    """What a caller gets; `model_validate` builds one from a database row."""

    model_config = ConfigDict(from_attributes=True)


def examples(*bodies: dict[str, Any]) -> ConfigDict:
    """A `model_config` that shows these bodies in the API docs."""
    return ConfigDict(json_schema_extra={"examples": list(bodies)})


def _check_text(value: Any, depth: int = 0) -> None:
    if depth > MAX_NESTING:
        raise ValueError(TOO_DEEP)
    if isinstance(value, str):
        if "\0" in value:
            raise ValueError("text may not hold a NUL character")
        value.encode()  # raises on half a surrogate pair, which JSON can carry but nothing can store
    elif isinstance(value, list | dict):
        for part in [*value, *value.values()] if isinstance(value, dict) else value:
            _check_text(part, depth + 1)


Model = TypeVar("Model", bound=BaseModel)


def parse(model: type[Model], values: Mapping[str, Any], place: str = "") -> Model:
    """Validate what did not come through a route's signature: a file's row, a form, a command's options."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        raise InvalidInputError(f"{place}{': ' if place else ''}{describe(error.errors()[0])}") from None


def describe(fault: Mapping[str, Any]) -> str:
    """One of pydantic's errors as "field: cause", without the value."""
    if fault["type"] == "json_invalid" and "ctx" in fault:
        return f"the body is not valid JSON at character {fault['loc'][-1]} ({fault['ctx']['error']})"
    if isinstance(fault.get("input"), bytes):
        return "the body must be JSON, sent with `Content-Type: application/json`"
    field = ".".join(str(part) for part in fault["loc"])
    cause = str(fault["msg"]).removeprefix("Value error, ")
    if _LANGUAGE_TAG in cause:
        cause = "give a language's code, such as es or pt-BR"
    return (f"{field}: {cause}" if field else cause).encode(errors="replace").decode()
