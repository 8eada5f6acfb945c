from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import Field, StringConstraints

from lexigauge.features.common.schemas import MAX_INTEGER, Id, Input, Label, Language, Output, examples

Sense = Literal["typical", "atypical"]
Option = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=2000)]
Text = Annotated[str, StringConstraints(max_length=10_000)]


class BankChange(Input):
    title: Label | None = None


class NewBank(BankChange):
    model_config = examples({"id": "spanish-b1", "language": "es"})

    id: Id
    language: Language


class Bank(Output):
    pk: int = Field(exclude=True)
    revision: str = Field(exclude=True)
    id: str
    language: str
    title: str | None
    created_at: datetime


class ItemChange(Input):
    """Fields left out stay as they are."""

    word: Label | None = None
    sentence: Text | None = None
    start: int | None = Field(None, ge=0, le=10_000, description="Where the word starts in the sentence, in characters")
    options: list[Option] = Field([], max_length=26)
    answer: Option | None = Field(None, description="The right option's text")
    sense: Sense | None = Field(None, description="An atypical item is paired with the typical item of the same word")
    tags: list[Label] = Field([], max_length=50)
    rank: int | None = Field(None, ge=1, le=MAX_INTEGER, description="The lemma's frequency rank")
    difficulty: float | None = Field(None, ge=-20, le=20, description="Used until the item is calibrated")
    extra: dict[Label, Text] = Field({}, max_length=100, description="Kept and exported, never interpreted")


class NewItem(ItemChange):
    model_config = examples(
        {
            "id": "q1",
            "word": "circle",
            "sentence": "Planes circle it.",
            "options": ["go round", "hit"],
            "answer": "go round",
        }
    )

    id: Id


class Item(Output):
    pk: int = Field(exclude=True)
    key: int | None = Field(exclude=True)
    """Index of the right option."""
    id: str
    revision: int
    word: str | None
    sentence: str | None
    start: int | None
    options: list[str]
    answer: str | None
    sense: Sense | None
    tags: list[str]
    rank: int | None
    difficulty: float | None
    extra: dict[str, str]
    status: str
    status_reason: str | None

    @classmethod
    def from_row(cls, row: Any) -> "Item":
        answer = None if row.answer is None else row.options[row.answer]
        return cls.model_validate(row._asdict() | {"key": row.answer, "answer": answer})


class SavedItems(Output):
    created: int = 0
    updated: int = 0
    revised: int = Field(0, description="Items whose text changed, and which therefore start afresh")
    unchanged: int = 0
    rescored: int = Field(0, description="Stored answers whose outcome a new key changed")
