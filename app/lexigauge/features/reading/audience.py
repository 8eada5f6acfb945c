"""Whom a request is about, and what they are predicted to know."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from lexigauge.db.statements import among
from lexigauge.db.tables.responses import responses, sittings
from lexigauge.features.access.caller import Caller
from lexigauge.features.banks.schemas import Bank
from lexigauge.features.banks.service import get_bank
from lexigauge.features.classes.service import get_class, members_of
from lexigauge.features.common.context import Context
from lexigauge.features.knowledge.service import predict
from lexigauge.features.learners.schemas import Learner
from lexigauge.features.learners.service import get_learner
from lexigauge.features.reading.schemas import Audience
from lexigauge.kit.errors import InvalidInputError, TooLargeError
from lexigauge.ml.learner_tokens.answers import Target

MAX_PAIRS = 10_000_000
"""Learners times words in one request."""


@dataclass(frozen=True)
class Readers:
    bank: Bank
    learners: list[Learner]
    tested: NDArray[np.bool_]

    @property
    def counted(self) -> NDArray[np.bool_]:
        """Who stands for the group: nothing is known of the untested, so they do only if all are."""
        return self.tested if self.tested.any() else ~self.tested

    @property
    def pks(self) -> list[int]:
        return [learner.pk for learner in self.learners]

    def only_counted(self) -> "Readers":
        kept = np.flatnonzero(self.counted)
        return Readers(self.bank, [self.learners[row] for row in kept], self.tested[kept])

    def check_size(self, words: int) -> None:
        if len(self.learners) * words > MAX_PAIRS:
            raise TooLargeError(
                f"{len(self.learners):,} learners times {words:,} words is over the limit of {MAX_PAIRS:,}; "
                "ask about fewer learners or words at a time"
            )


def find_readers(connection: sa.Connection, caller: Caller, bank_id: str, audience: Audience) -> Readers:
    bank = get_bank(connection, caller, bank_id)
    if audience.class_id is None:
        learners = [get_learner(connection, caller, audience.learner or "")]
    else:
        learners = members_of(connection, get_class(connection, caller, audience.class_id))
    if not learners:
        raise InvalidInputError(f'class_id: the class "{audience.class_id}" has no learners yet')
    answered = sa.select(sittings.c.learner_pk).where(
        sittings.c.bank_pk == bank.pk,
        among(connection, sittings.c.learner_pk, [learner.pk for learner in learners]),
        sa.exists().where(responses.c.sitting_pk == sittings.c.pk),
    )
    tested = set(connection.scalars(answered))
    return Readers(bank, learners, np.array([learner.pk in tested for learner in learners]))


def predict_known(context: Context, readers: Readers, targets: Sequence[Target]) -> tuple[NDArray[np.float32], str]:
    """Learners by targets, and the source of the predictions. It may call the worker."""
    readers.check_size(len(targets))
    columns: dict[Target, int] = {}
    column_of = [columns.setdefault(target, len(columns)) for target in targets]
    predicted = predict(context.database, context.inference, readers.bank, readers.pks, list(columns))
    return predicted.probabilities.astype(np.float32)[:, column_of], predicted.source
