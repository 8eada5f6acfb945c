"""Making classes and keeping their lists of learners."""

from fastapi import Response

from lexigauge.features.classes import service
from lexigauge.features.classes.namesakes import Namesakes
from lexigauge.features.classes.roster import export_roster, import_roster
from lexigauge.features.classes.schemas import ClassChange, Members, NewClass
from lexigauge.features.common.dependencies import MAX_FILE_BYTES
from lexigauge.features.common.downloads import download
from lexigauge.features.common.paging import every_page
from lexigauge.features.common.schemas import parse
from lexigauge.kit.errors import InvalidInputError, LexigaugeError
from lexigauge.kit.tables import Format
from lexigauge.web.classrooms import open_classroom
from lexigauge.web.rendering import counted, url
from lexigauge.web.routing import page_router, refused_on
from lexigauge.web.teachers import teacher_names
from lexigauge.web.visits import StaffVisit, Visit

router = page_router()


@router.get("/")
def home_page(visit: StaffVisit) -> Response:
    with visit.database.read() as connection:
        classes = list(every_page(lambda page: service.list_classes(connection, visit.caller, page)))
        teachers = teacher_names(connection, visit.caller)
    return visit.show("classes.html", classes=classes[::-1], teachers=teachers)


@router.post("/classes", max_body_size=MAX_FILE_BYTES)
@refused_on(home_page)
def make_class(visit: StaffVisit) -> Response:
    new = parse(NewClass, visit.given("name", "teacher") | {"names": _pasted_names(visit)})
    with visit.database.write() as connection:
        school_class = service.create_class(connection, visit.caller, new)
    if file := visit.files.get("roster"):
        try:
            import_roster(visit.database, visit.caller, school_class.id, file.content, file.media_type)
        except LexigaugeError:
            with visit.database.write() as connection:
                service.delete_class(connection, visit.caller, school_class.id)
            raise
    return visit.go(url("classes", school_class.id, "links"), "The class is ready.")


def _pasted_names(visit: Visit) -> list[str]:
    names = visit.lines("names")
    if names and visit.files:
        raise InvalidInputError("either paste names or upload a roster; you can add the others afterwards")
    return names


@router.get("/classes/{class_id}/members")
def members_page(class_id: str, visit: StaffVisit) -> Response:
    with visit.database.read() as connection:
        room = open_classroom(connection, visit, class_id)
        members, teachers = service.members_of(connection, room.school_class), teacher_names(connection, visit.caller)
    return visit.show("members.html", room=room, members=members, teachers=teachers)


@router.post("/classes/{class_id}/members", max_body_size=MAX_FILE_BYTES)
@refused_on(members_page)
def add_to_class(class_id: str, visit: StaffVisit) -> Response:
    if names := _pasted_names(visit):
        with visit.database.write() as connection:
            school_class = service.get_class(connection, visit.caller, class_id)
            namesakes = Namesakes(service.members_of(connection, school_class))
            new = [name for name in names if not namesakes.match(name)]
            added = service.add_members(connection, visit.caller, school_class, parse(Members, {"names": new}))
        left_out = len(names) - len(new)
    elif file := visit.files.get("roster"):
        imported = import_roster(visit.database, visit.caller, class_id, file.content, file.media_type)
        added, left_out = imported.added, imported.already_members
    else:
        raise InvalidInputError("paste some names, or choose a roster")
    told = f"Added {counted(len(added), 'learner')}."
    if left_out:
        told += f" In the class already: {left_out:,}. To add a namesake, give an initial too."
    return visit.go(url("classes", class_id, "members"), told)


@router.post("/classes/{class_id}/members/remove")
@refused_on(members_page)
def remove_from_class(class_id: str, visit: StaffVisit) -> Response:
    with visit.database.write() as connection:
        school_class = service.get_class(connection, visit.caller, class_id)
        service.remove_member(connection, visit.caller, school_class, visit.typed.get("learner", ""))
    return visit.go(url("classes", class_id, "members"), "The learner has left the class.")


@router.get("/classes/{class_id}/members/download")
def download_members(class_id: str, visit: StaffVisit) -> Response:
    with visit.database.read() as connection:
        school_class = service.get_class(connection, visit.caller, class_id)
        members = export_roster(connection, school_class)
    return download(members, Format.CSV, f"{school_class.name} learners")


@router.post("/classes/{class_id}/change")
@refused_on(members_page)
def edit_class(class_id: str, visit: StaffVisit) -> Response:
    teacher = {"teacher": visit.typed["teacher"] or None} if "teacher" in visit.typed else {}
    change = parse(ClassChange, teacher | {"name": visit.typed.get("name", "")})
    with visit.database.write() as connection:
        service.change_class(connection, visit.caller, class_id, change)
    return visit.go(url("classes", class_id, "members"), "Saved.")


@router.post("/classes/{class_id}/delete")
def discard_class(class_id: str, visit: StaffVisit) -> Response:
    with visit.database.write() as connection:
        service.delete_class(connection, visit.caller, class_id)
    return visit.go("/", "The class was deleted.")
