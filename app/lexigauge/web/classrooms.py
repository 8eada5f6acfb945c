"""A class together with the bank that its pages are about."""

from dataclasses import dataclass

import sqlalchemy as sa

from lexigauge.db.tables.learners import class_members
from lexigauge.db.tables.responses import sittings
from lexigauge.db.tables.sessions import personal_links as links
from lexigauge.features.access.caller import Caller
from lexigauge.features.banks.schemas import Bank
from lexigauge.features.banks.service import list_banks
from lexigauge.features.classes.schemas import SchoolClass
from lexigauge.features.classes.service import get_class
from lexigauge.features.common.paging import every_page
from lexigauge.features.learners.simulated import DEMO_BANK
from lexigauge.kit.errors import NotFoundError
from lexigauge.web.rendering import url
from lexigauge.web.visits import Visit


@dataclass(frozen=True)
class Classroom:
    school_class: SchoolClass
    bank: Bank
    banks: list[Bank]
    """All that it could be."""

    def url(self, *segments: str, **query: str) -> str:
        return url("classes", self.school_class.id, *segments, bank=self.bank.id, **query)


def open_classroom(connection: sa.Connection, visit: Visit, class_id: str) -> Classroom:
    """With the bank that the address names, or else the one that the class used last."""
    school_class = get_class(connection, visit.caller, class_id)
    # Simulated and real answers must never meet in one bank's calibration.
    banks = [bank for bank in all_banks(connection, visit.caller) if (bank.id == DEMO_BANK) == school_class.simulated]
    if named := visit.request.query_params.get("bank"):
        chosen = [bank for bank in banks if bank.id == named]
    else:
        last_used = _last_bank_pk(connection, school_class)
        chosen = [bank for bank in banks if bank.pk == last_used] or banks
    if not chosen:
        raise NotFoundError(f'this class has no bank "{named}"' if named else "there is no bank to test with yet")
    return Classroom(school_class, chosen[0], banks)


def all_banks(connection: sa.Connection, caller: Caller) -> list[Bank]:
    return list(every_page(lambda page: list_banks(connection, caller, page)))


def _last_bank_pk(connection: sa.Connection, school_class: SchoolClass) -> int | None:
    linked = sa.select(links.c.bank_pk).where(links.c.class_pk == school_class.pk).order_by(links.c.pk.desc())
    members = sa.select(class_members.c.learner_pk).where(class_members.c.class_pk == school_class.pk)
    tested = sa.select(sittings.c.bank_pk).where(sittings.c.learner_pk.in_(members)).order_by(sittings.c.pk.desc())
    bank_pk: int | None = connection.scalar(linked.limit(1)) or connection.scalar(tested.limit(1))
    return bank_pk
