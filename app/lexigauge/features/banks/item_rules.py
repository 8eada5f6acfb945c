"""What makes an item valid, and what a change to one means."""

import unicodedata
from typing import Any

from lexigauge.features.banks.schemas import Item, ItemChange
from lexigauge.kit.errors import InvalidInputError
from lexigauge.kit.words import locate_word

_FIELDS = set(ItemChange.model_fields)
_BLANK = ItemChange().model_dump()


def merge(old: Item | None, change: ItemChange) -> dict[str, Any]:
    """The item's columns after the change, checked."""
    given = change.model_dump(include=_FIELDS, exclude_unset=True)
    values = (old.model_dump(include=_FIELDS) if old else _BLANK) | given
    if old and "start" not in given and (values["word"], values["sentence"]) != (old.word, old.sentence):
        values["start"] = None
    if values["word"] and values["sentence"]:
        locate_word(values["word"], values["sentence"], values["start"])
    options = values["options"]
    if len(options) == 1:
        raise InvalidInputError("there is only one option; give at least two, split by | in a file")
    if len(set(options)) < len(options):
        raise InvalidInputError(f'the option "{max(options, key=options.count)}" is given twice')
    if old and set(options) == set(old.options) and not asks_anew(old, values):
        # Stored answers point into the options by position, and sessions shuffle them anyway.
        values["options"] = old.options
    values["answer"] = _key(values["answer"], values["options"])
    return values


def _key(answer: str | None, options: list[str]) -> int | None:
    if answer is None:
        return None
    if answer in options:
        return options.index(answer)
    matches = [index for index, option in enumerate(options) if option.casefold() == answer.casefold()]
    if len(matches) != 1:
        listed = " | ".join(options) or "there are none"
        raise InvalidInputError(f'the answer "{answer}" is not one of the options ({listed}); give its text')
    return matches[0]


def asks_anew(old: Item, values: dict[str, Any]) -> bool:
    """Whether earlier answers were to a different question. Filling in what was blank does not make them so."""
    return bool(
        (old.word and _tidied(old.word) != _tidied(values["word"]))
        or (old.sentence and _tidied(old.sentence) != _tidied(values["sentence"]))
        or (old.options and set(old.options) != set(values["options"]))
        or (old.word and old.sentence and _place(old.model_dump()) != _place(values))
    )


def _place(values: dict[str, Any]) -> int:
    end = locate_word(values["word"], values["sentence"], values["start"]).end
    return len(_tidied(values["sentence"][:end]))


def _tidied(text: str | None) -> str:
    """Spacing and the way that accents are encoded change on the way through a file, and change no question."""
    return " ".join(unicodedata.normalize("NFC", text or "").split())


def columns_of(item: Item) -> dict[str, Any]:
    return item.model_dump(include=_FIELDS) | {"answer": item.key}
