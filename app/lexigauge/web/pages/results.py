"""What a teacher reads about a class and about a learner."""

from typing import Any

from fastapi import Response
from starlette.background import BackgroundTask

from lexigauge.features.common.downloads import download
from lexigauge.features.common.schemas import parse
from lexigauge.features.essays.schemas import NewEssay
from lexigauge.features.essays.service import store_essay
from lexigauge.features.essays.writing import refresh_scores
from lexigauge.features.learners.schemas import LearnerChange
from lexigauge.features.learners.service import change_learner, get_learner
from lexigauge.features.reading.schemas import TeachingRequest
from lexigauge.features.reading.teaching import teach_next
from lexigauge.features.reports.service import class_report, learner_report
from lexigauge.features.reports.spreadsheet import class_table
from lexigauge.features.sessions.instruments import load_instrument
from lexigauge.features.sessions.links import link_statuses
from lexigauge.kit.clock import now
from lexigauge.kit.errors import TooLargeError
from lexigauge.kit.tables import Format
from lexigauge.web import charts
from lexigauge.web.classrooms import Classroom, open_classroom
from lexigauge.web.routing import page_router, refused_on
from lexigauge.web.visits import StaffVisit, Visit

router = page_router("/classes/{class_id}")

WORDS_TO_TEACH = 10


@router.get("")
def class_page(class_id: str, visit: StaffVisit, order: str = "name") -> Response:
    with visit.database.read() as connection:
        room = open_classroom(connection, visit, class_id)
        report = class_report(connection, room.bank, room.school_class)
        statuses = link_statuses(connection, room.school_class, room.bank)
    learners = sorted(report.learners, key=lambda one: (one.name or one.learner).casefold())
    if order == "result":
        learners.sort(key=lambda one: (not one.sittings, -charts.result_of(one)[0]))
    tested = [one for one in learners if one.sittings]
    return visit.show(
        "class.html",
        room=room,
        report=report,
        order=order,
        rows=[(one, *charts.result_of(one)) for one in learners],
        under_way={status.learner for status in statuses if status.progress == "in_progress"},
        axis=charts.result_axis(tested) if tested else None,
        bands=charts.bands(report.summary.bands),
        today=now(),
        **_teaching(visit, room, class_id=class_id) if tested else {},
    )


@router.get("/download")
def download_report(class_id: str, visit: StaffVisit, format: Format = Format.CSV) -> Response:
    with visit.database.read() as connection:
        room = open_classroom(connection, visit, class_id)
        report = class_report(connection, room.bank, room.school_class)
    return download(class_table(report), format, f"{report.name} results")


@router.get("/learners/{learner}")
def learner_page(class_id: str, learner: str, visit: StaffVisit) -> Response:
    with visit.database.read() as connection:
        room, found = open_classroom(connection, visit, class_id), get_learner(connection, visit.caller, learner)
        report = learner_report(connection, room.bank, found)
    response = visit.show(
        "learner.html",
        room=room,
        report=report,
        growth=charts.growth([sitting for sitting in report.history if not sitting.set_aside]),
        bands=charts.bands(report.vocabulary_size.bands if report.vocabulary_size else []),
        writing=[(history, charts.writing(history)) for history in report.writing],
        today=now(),
        **_teaching(visit, room, learner=learner) if report.sittings else {},
    )
    # Scoring may wait minutes for a model to download, so the page comes first and fetches the scores later.
    response.background = BackgroundTask(refresh_scores, visit.context, [found.pk])
    return response


@router.post("/learners/{learner}/name")
@refused_on(learner_page)
def rename_learner(class_id: str, learner: str, visit: StaffVisit) -> Response:
    with visit.database.write() as connection:
        room = open_classroom(connection, visit, class_id)
        change_learner(connection, visit.caller, learner, parse(LearnerChange, {"name": visit.typed.get("name", "")}))
    return visit.go(room.url("learners", learner), "Saved.")


@router.post("/learners/{learner}/essays")
@refused_on(learner_page)
def add_essay(class_id: str, learner: str, visit: StaffVisit) -> Response:
    with visit.database.read() as connection:
        room, found = open_classroom(connection, visit, class_id), get_learner(connection, visit.caller, learner)
    new = parse(NewEssay, visit.given("language", "text", "written", "prompt", "level") | {"learner": found.id})
    with visit.database.write() as connection:
        store_essay(connection, visit.caller, new)
    return visit.go(room.url("learners", learner), "The essay was added.")


def _teaching(visit: Visit, room: Classroom, **audience: str) -> dict[str, Any]:
    request = TeachingRequest(limit=WORDS_TO_TEACH, **audience)
    try:
        teaching = teach_next(visit.context, visit.caller, room.bank.id, request)
    except TooLargeError as error:
        return {"teaching": None, "no_teaching": str(error)}
    with visit.database.read() as connection:
        items = load_instrument(connection, room.bank).items
    return {"teaching": teaching, "items": {item.id: item for item in items}}
