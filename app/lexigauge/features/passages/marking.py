"""Marking a learner's answer to a reading question against its key, and recording it like any other response."""

from lexigauge.db.database import Database
from lexigauge.features.access.caller import Caller
from lexigauge.features.banks.items import get_item
from lexigauge.features.banks.service import get_bank
from lexigauge.features.common.schemas import parse
from lexigauge.features.passages.schemas import Mark, MarkRequest, Marks, Recording
from lexigauge.features.responses.schemas import NewResponse
from lexigauge.features.responses.service import record_responses
from lexigauge.kit.errors import ConflictError, InvalidInputError, NotFoundError
from lexigauge.ml.korean.stems import keyed_truth, read_stem, split_question
from lexigauge.ml.korean.text import without_option_number


def mark(database: Database, caller: Caller, request: MarkRequest) -> Marks:
    marks = [
        Mark(outcome="dont_know" if given is None else "right" if given == key else "wrong", item=item)
        for (given, key), item in zip(_against_key(request), _item_ids(request), strict=True)
    ]
    recorded = _record(database, caller, request, request.record, marks) if request.record else 0
    return Marks(marks=marks, right=sum(each.outcome == "right" for each in marks), recorded=recorded)


def _against_key(request: MarkRequest) -> list[tuple[object, object]]:
    if request.judgements is None:
        return [(request.choice, request.key)]
    wanted = request.wanted
    if wanted is None and request.question:
        stem = read_stem(split_question(request.question)[0], request.statements)
        wanted = None if stem.other_subject else stem.wants
    truth = keyed_truth(request.key, wanted, len(request.statements))
    if truth is None:
        raise InvalidInputError(
            "key: an index does not say which statements are true; list true or false for each, or send `wanted`"
        )
    return list(zip(request.judgements, truth, strict=True))


def _item_ids(request: MarkRequest) -> list[str | None]:
    item = request.record.item if request.record else None
    if request.judgements is None:
        return [item]
    return [item and f"{item}-{number}" for number in range(1, len(request.judgements) + 1)]


def _record(database: Database, caller: Caller, request: MarkRequest, where: Recording, marks: list[Mark]) -> int:
    shared = {"learner": where.learner, "answered_at": where.answered_at}
    if request.choice is not None:
        shared["chosen"] = _option_in_bank(database, caller, where, request, request.choice)
    responses = [parse(NewResponse, shared | each.model_dump(), "record") for each in marks]
    return record_responses(database, caller, where.bank, responses).imported


def _option_in_bank(
    database: Database, caller: Caller, where: Recording, request: MarkRequest, choice: int
) -> str | None:
    """The chosen option as the bank spells it, so that option analysis and rekeying reach this answer too."""
    with database.read() as connection:
        bank = get_bank(connection, caller, where.bank)
        try:
            item = get_item(connection, bank, where.item)
        except NotFoundError:
            return None
    if not item.options:
        return None
    spelled = {without_option_number(option): option for option in item.options}
    options = [spelled.get(without_option_number(statement)) for statement in request.statements]
    if None in options or (item.answer and options.count(item.answer) and options.index(item.answer) != request.key):
        raise ConflictError(f'the item "{item.id}" has other options or another key in the bank; check `record.item`')
    return options[choice]
