"""Pages that take a pasted text: what a class can read of it, which essay came first, what a passage supports."""

from typing import Any

from fastapi import Response
from pydantic import Field

from lexigauge.features.common.schemas import Input, parse
from lexigauge.features.essays.comparing import order_essays
from lexigauge.features.essays.schemas import EssayLanguage, EssayText, OrderRequest
from lexigauge.features.passages.accuracy import measured_accuracy
from lexigauge.features.passages.schemas import ScoreRequest
from lexigauge.features.passages.scoring import score_passage
from lexigauge.features.reading.coverage import measure_coverage
from lexigauge.features.reading.schemas import CoverageRequest
from lexigauge.kit.errors import InvalidInputError
from lexigauge.web.classrooms import open_classroom
from lexigauge.web.highlights import cut
from lexigauge.web.routing import page_router, refused_on
from lexigauge.web.visits import StaffVisit, Visit

router = page_router()


class EssayPair(Input):
    """Under the form's own names, so that a refusal says which essay is at fault."""

    language: EssayLanguage
    first: EssayText = Field(alias="Essay A")
    second: EssayText = Field(alias="Essay B")


@router.get("/classes/{class_id}/text")
def text_page(class_id: str, visit: StaffVisit) -> Response:
    with visit.database.read() as connection:
        room = open_classroom(connection, visit, class_id)
    return visit.show("text.html", room=room, coverage=None)


@router.post("/classes/{class_id}/text")
@refused_on(text_page)
def check_text(class_id: str, visit: StaffVisit) -> Response:
    with visit.database.read() as connection:
        room = open_classroom(connection, visit, class_id)
    known = [word for word in visit.typed.get("known_words", "").split(",") if word.strip()]
    request = parse(CoverageRequest, visit.given("text") | {"class_id": class_id, "known_words": known})
    coverage = measure_coverage(visit.context, visit.caller, room.bank.id, request)
    pieces = cut(request.text, ((word.start, word.end, word) for word in coverage.unknown_words))
    return visit.show("text.html", room=room, coverage=coverage, pieces=pieces)


@router.get("/essays")
def essays_page(visit: StaffVisit) -> Response:
    return visit.show("essays.html", verdict=None)


@router.post("/essays")
@refused_on(essays_page)
def compare_essays(visit: StaffVisit) -> Response:
    pair = parse(EssayPair, visit.given("language", "Essay A", "Essay B"))
    request = OrderRequest(language=pair.language, essays=[pair.first, pair.second])
    return visit.show("essays.html", verdict=order_essays(visit.context, request))


@router.get("/passages")
def passage_page(visit: StaffVisit) -> Response:
    return visit.show("passage.html", score=None, accuracy=measured_accuracy(visit.context))


@router.post("/passages")
@refused_on(passage_page)
def judge_passage(visit: StaffVisit) -> Response:
    statements = visit.lines("statements")
    fields = visit.given("passage", "question", "box") | {"statements": statements}
    request = parse(ScoreRequest, fields | _choices(visit, len(statements)))
    score = score_passage(visit.context, request)
    numbered = enumerate(score.statements, 1)
    spans = [(found.start, found.end, number) for number, judged in numbered for found in judged.evidence[:1]]
    return visit.show(
        "passage.html", score=score, accuracy=score.accuracy, statements=statements, pieces=cut(request.passage, spans)
    )


def _choices(visit: Visit, options: int) -> dict[str, Any]:
    """The form counts options from 1, as an exam does."""
    keys = {"": None} | {str(index + 1): index for index in range(options)}
    key = visit.typed.get("key", "").strip()
    if key not in keys:
        raise InvalidInputError(f"your key must be the number of an option, from 1 to {options}")
    return {"key": keys[key], "wanted": {"true": True, "false": False}.get(visit.typed.get("wanted", ""))}
