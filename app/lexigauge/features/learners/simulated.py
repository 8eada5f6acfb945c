"""Simulated learners answer a bank of their own, so they never feed a real one's calibration, percentiles or models."""

import sqlalchemy as sa

from lexigauge.db.tables.learners import learners
from lexigauge.kit.errors import InvalidInputError

DEMO_BANK = "english-demo"


def refuse_simulated(connection: sa.Connection, bank_id: str, answering: sa.ColumnElement[bool]) -> None:
    """`answering` picks the learners whose answers the bank is about to take."""
    simulated = sa.select(learners.c.id).where(answering, learners.c.simulated).limit(1)
    if bank_id != DEMO_BANK and (learner_id := connection.scalar(simulated)):
        raise InvalidInputError(f'the learner "{learner_id}" is simulated, and may answer only the bank "{DEMO_BANK}"')
