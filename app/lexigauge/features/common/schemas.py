"""Base classes and field types of the wire format."""

from collections.abc import Mapping
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, ConfigDict, StringConstraints, ValidationError, field_validator

from lexigauge.kit.errors import InvalidInputError

MAX_ID_LENGTH = 200
MAX_INTEGER = 2**31 - 1

Id = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_ID_LENGTH)]
Label = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
Language = Annotated[
    str, StringConstraints(to_lower=True, pattern=r"^[A-Za-z]{2,3}(-[A-Za-z0-9]{2,8})*$", max_length=35)
]
"""A BCP 47 tag such as `en` or `pt-BR`, in lower case."""


class Input(BaseModel):
    """What a caller sends. An unknown field is an error, since a misspelt option must not pass for its default."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    @field_validator("*")
    @classmethod
    def _storable(cls, value: Any) -> Any:
        _check_text(value)
        return value


class Output(BaseModel):
    """What a caller gets; `model_validate` builds one from a database row."""

    model_config = ConfigDict(from_attributes=True)


def _check_text(value: Any) -> None:
    if isinstance(value, str):
        if "\0" in value:
            raise ValueError("text may not hold a NUL character")
        value.encode()  # raises on half a surrogate pair, which JSON can carry but nothing can store
    elif isinstance(value, list | tuple):
        for part in value:
            _check_text(part)
    elif isinstance(value, dict):
        _check_text(list(value.items()))


Model = TypeVar("Model", bound=BaseModel)


def parse(model: type[Model], values: Mapping[str, Any], place: str = "") -> Model:
    """Validate what did not come through a route's signature: a file's row, a form, a command's options."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        raise InvalidInputError(f"{place}{': ' if place else ''}{describe(error.errors()[0])}") from None


def describe(fault: Mapping[str, Any]) -> str:
    """One of pydantic's errors as "field: cause", without the value."""
    field = ".".join(str(part) for part in fault["loc"])
    cause = str(fault["msg"]).removeprefix("Value error, ")
    return (f"{field}: {cause}" if field else cause).encode(errors="replace").decode()
