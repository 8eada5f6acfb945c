from typing import Any

import numpy as np
import sqlalchemy as sa

from lexigauge.db.tables.banks import banks
from lexigauge.db.tables.essays import essays
from lexigauge.db.tables.knowledge import learner_vectors
from lexigauge.db.tables.learners import class_members, classes
from lexigauge.db.tables.models import model_versions
from lexigauge.db.tables.responses import sittings
from lexigauge.db.tables.sessions import personal_links, sessions
from lexigauge.features.access.caller import Caller
from lexigauge.features.banks.schemas import Bank
from lexigauge.features.learners.service import get_learner
from lexigauge.features.privacy.schemas import LearnerData
from lexigauge.features.responses.exporting import export_responses


def export_learner(connection: sa.Connection, caller: Caller, learner_id: str) -> LearnerData:
    learner = get_learner(connection, caller, learner_id)

    def theirs(owned: sa.Table, query: sa.Select[Any]) -> list[Any]:
        return list(connection.execute(query.where(owned.c.learner_pk == learner.pk)))

    bank_id = banks.c.id.label("bank")
    tested_on = [Bank.model_validate(row) for row in theirs(sittings, sa.select(banks).join(sittings).distinct())]
    started = sa.select(sessions.c.id, bank_id, sessions.c.created_at).select_from(sessions.join(banks))
    links = sa.select(classes.c.id.label("class_id"), bank_id, personal_links.c.expires_at)
    vectors = sa.select(learner_vectors, model_versions.c.scope).join(model_versions).order_by(model_versions.c.pk)
    return LearnerData(
        learner=learner,
        classes=theirs(class_members, sa.select(classes).join(class_members).order_by(classes.c.pk)),
        responses={bank.id: export_responses(connection, caller, bank, learner.id).to_dicts() for bank in tested_on},
        sessions=theirs(
            sittings, started.join(sittings, sittings.c.pk == sessions.c.sitting_pk).order_by(sessions.c.pk)
        ),
        links=theirs(personal_links, links.select_from(personal_links.join(classes).join(banks))),
        essays=theirs(essays, sa.select(essays, sa.literal(learner.id).label("learner")).order_by(essays.c.pk)),
        vectors=[
            {"version": row.version_pk, "bank": row.scope, "vector": np.frombuffer(row.vector, "<f4").tolist()}
            for row in theirs(learner_vectors, vectors)
        ],
    )
