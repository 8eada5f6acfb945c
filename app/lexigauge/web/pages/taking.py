"""The learner's test. Mail scanners and previews open links too, so only a POST starts or changes anything."""

from contextlib import suppress

from fastapi import Response
from fastapi.concurrency import run_in_threadpool

from lexigauge.features.common.schemas import parse
from lexigauge.features.sessions import links
from lexigauge.features.sessions.answering import Submission, record_answer
from lexigauge.features.sessions.schemas import Answer
from lexigauge.kit.errors import ConflictError, InvalidInputError
from lexigauge.web import charts
from lexigauge.web.rendering import url
from lexigauge.web.routing import page_router
from lexigauge.web.visits import LearnerVisit, Visit

router = page_router(links.PAGE_PATH)


@router.get("")
def learner_test_page(token: str, visit: LearnerVisit) -> Response:
    link = _view(visit, token)
    if link.session is None:
        return visit.show("test_start.html", link=link, token=token)
    if result := link.session.result:
        bands = charts.bands(result.vocabulary_size.bands if result.vocabulary_size else [])
        return visit.show("test_result.html", link=link, session=link.session, result=result, bands=bands)
    return visit.show("test_question.html", link=link, session=link.session, token=token)


@router.post("")
def start_test(token: str, visit: LearnerVisit) -> Response:
    with visit.database.write() as connection:
        links.open_link(connection, token)
    return visit.go(url("t", token))


@router.post("/answers")
async def answer_question(token: str, visit: LearnerVisit) -> Response:
    if session := (await run_in_threadpool(_view, visit, token)).session:
        answer = parse(Answer, visit.given("item") | {"choice": _choice(visit.typed.get("choice", ""))})
        # From a second tap or an older tab. The first answer stands, and the learner sees the question that is due.
        with suppress(ConflictError):
            await record_answer(visit.database, Submission(session.token, session.id, answer))
    return visit.go(url("t", token))


def _view(visit: Visit, token: str) -> links.LinkView:
    with visit.database.read() as connection:
        return links.view_link(connection, token)


def _choice(typed: str) -> int | None:
    try:
        return None if typed == "unknown" else int(typed)
    except ValueError:
        raise InvalidInputError("choose one of the options") from None
