import sqlalchemy as sa
from pydantic import Field

from lexigauge.features.banks.items import current_items
from lexigauge.features.banks.schemas import Bank
from lexigauge.features.knowledge.kind import KnowledgeOptions
from lexigauge.features.registry.kinds import ModelKind
from lexigauge.features.senses.pairs import sense_pairs
from lexigauge.kit.errors import InvalidInputError
from lexigauge.psychometrics.senses import PAPER_HELD_OUT_SHARE


class SenseOptions(KnowledgeOptions):
    held_out_share: float = Field(
        PAPER_HELD_OUT_SHARE, ge=0.05, le=0.8, description="Of the learners, whose atypical answers are predicted"
    )


def _require_pairs(connection: sa.Connection, bank: Bank | None, options: SenseOptions) -> None:
    if bank and not sense_pairs(current_items(connection, bank), bank.language):
        raise InvalidInputError(
            f'the bank "{bank.id}" has no paired senses; give two items the same word, one with the sense "typical" '
            'and one with "atypical"'
        )


KIND = ModelKind(name="senses", tasks="lexigauge.features.senses.tasks", options=SenseOptions, check=_require_pairs)
