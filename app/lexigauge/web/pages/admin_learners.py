"""Finding any learner, whether or not they are in a class, to export, erase or enrol them."""

from typing import Annotated

from fastapi import Query, Response
from pydantic import Field

from lexigauge.features.access import audit
from lexigauge.features.classes.schemas import Members
from lexigauge.features.classes.service import add_members, class_names, get_class, list_classes
from lexigauge.features.common.paging import PageRequest, every_page
from lexigauge.features.common.schemas import MAX_ID_LENGTH
from lexigauge.features.learners.service import erase_learner, get_learner, list_learners
from lexigauge.features.privacy.service import export_learner
from lexigauge.kit.errors import InvalidInputError
from lexigauge.web.rendering import url
from lexigauge.web.routing import page_router, refused_on
from lexigauge.web.visits import AdminVisit

router = page_router("/admin/learners")


class Search(PageRequest):
    find: str = Field("", max_length=MAX_ID_LENGTH, pattern=r"^[^\x00]*$")


@router.get("")
def learners_page(search: Annotated[Search, Query()], visit: AdminVisit) -> Response:
    visit.typed["find"] = search.find
    with visit.database.read() as connection:
        found = list_learners(connection, visit.caller, search, search.find)
        classes = class_names(connection, visit.caller, [learner.id for learner in found.items])
    return visit.show("admin/learners.html", learners=found, classes=classes)


@router.get("/{learner}")
def stored_data_page(learner: str, visit: AdminVisit) -> Response:
    with visit.database.read() as connection:
        data = export_learner(connection, visit.caller, learner)
        classes = list(every_page(lambda page: list_classes(connection, visit.caller, page)))
    joined = {one.id for one in data.classes}
    others = [(one.id, one.name) for one in classes if one.id not in joined and one.simulated == data.learner.simulated]
    return visit.show("admin/learner.html", data=data, other_classes=others[::-1])


@router.post("/{learner}/classes")
@refused_on(stored_data_page)
def enrol_learner(learner: str, visit: AdminVisit) -> Response:
    with visit.database.write() as connection:
        found = get_learner(connection, visit.caller, learner)
        school_class = get_class(connection, visit.caller, visit.typed.get("class", ""))
        add_members(connection, visit.caller, school_class, Members(learners=[found.id]))
    return visit.go(url("admin", "learners", learner), "The learner has joined the class, with all their results.")


@router.post("/{learner}/export")
def download_stored_data(learner: str, visit: AdminVisit) -> Response:
    """A POST, since it is entered in the audit trail."""
    with visit.database.read() as connection:
        data = export_learner(connection, visit.caller, learner)
    with visit.database.write() as connection:
        audit.record(connection, visit.caller, "learner.export")
    headers = {"Content-Disposition": "attachment; filename=learner.json"}
    return Response(data.model_dump_json(indent=2), media_type="application/json", headers=headers)


@router.post("/{learner}/erase")
@refused_on(stored_data_page)
def erase_stored_data(learner: str, visit: AdminVisit) -> Response:
    if not visit.given("confirmed"):
        raise InvalidInputError("nothing was erased; tick the box to confirm")
    with visit.database.write() as connection:
        erase_learner(connection, visit.caller, learner)
    return visit.go("/admin/learners", "The learner was erased.")
