"""Whether a bank's items work alike for the groups that an admin names."""

from collections import Counter

import numpy as np
import sqlalchemy as sa

from lexigauge.db.statements import among
from lexigauge.db.tables.learners import learners
from lexigauge.features.banks.items import current_items
from lexigauge.features.banks.schemas import Bank
from lexigauge.features.calibration.answers import stored_answers
from lexigauge.features.calibration.scale import load_scale
from lexigauge.features.calibration.schemas import (
    MOST_GROUPS,
    DifferentialFunctioning,
    GroupChoice,
    GroupFunctioning,
    ItemDifference,
)
from lexigauge.features.calibration.service import require_version
from lexigauge.kit.errors import InvalidInputError
from lexigauge.psychometrics.calibration.dif import GroupDifferences, compare_groups
from lexigauge.psychometrics.calibration.em import Estimate
from lexigauge.psychometrics.calibration.expectation import Population
from lexigauge.psychometrics.calibration.settings import ENOUGH_ANSWERS


def differential_functioning(connection: sa.Connection, bank: Bank, choice: GroupChoice) -> DifferentialFunctioning:
    """Each group against the others together, on all stored answers, under the active calibration."""
    version = require_version(connection, bank)
    scale = load_scale(connection, bank, version.id)
    items = [item for item in current_items(connection, bank) if item.pk in scale.position]
    answers, learner_pks = stored_answers(connection, bank, items)
    query = sa.select(learners.c.pk, learners.c.groups).where(
        among(connection, learners.c.pk, set(learner_pks.tolist()))
    )
    group_of = {pk: groups.get(choice.by) for pk, groups in connection.execute(query)}
    labels = [group_of.get(pk) for pk in learner_pks.tolist()]
    sizes = Counter(label for label in labels if label is not None)
    named = sorted(set(choice.groups) or sizes)
    compared = [name for name in named if sizes[name] >= ENOUGH_ANSWERS]
    if not 2 <= len(compared) <= MOST_GROUPS:
        raise InvalidInputError(
            f'by: {len(compared)} groups of "{choice.by}" have {ENOUGH_ANSWERS} or more sittings in this bank, and a '
            f"comparison takes 2 to {MOST_GROUPS}; set the learners' `groups`, or name the groups to compare"
        )
    number = {name: index for index, name in enumerate(compared)}
    positions = np.array([scale.position[item.pk] for item in items])
    estimate = Estimate(scale.items[positions], Population(scale.population_mean, scale.population_sd))
    group = np.array([number.get(label, -1) if label else -1 for label in labels])
    found = compare_groups(answers, group, estimate, scale.chance[positions])
    return DifferentialFunctioning(
        by=choice.by,
        version=version.id,
        groups=[
            _describe(name, sizes[name], list(answers.item_ids), differences)
            for name, differences in zip(compared, found, strict=True)
        ],
        too_small=[name for name in named if name not in number],
    )


def _describe(name: str, sittings: int, item_ids: list[str], found: GroupDifferences) -> GroupFunctioning:
    flagged = found.flagged
    items = [
        ItemDifference(
            item=item_ids[j],
            answers=found.answers[j],
            harder_by=found.harder_by[j],
            se=found.error[j],
            p_value=found.p_value[j],
            flagged=bool(flagged[j]),
        )
        for j in np.flatnonzero(np.isfinite(found.p_value))
    ]
    items.sort(key=lambda item: (not item.flagged, item.p_value))
    mean, sd = found.population
    return GroupFunctioning(group=name, sittings=sittings, ability_mean=mean, ability_sd=sd, items=items)
