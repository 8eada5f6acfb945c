"""The `knowledge` kind of model: learner tokens for one bank."""

import sqlalchemy as sa
from pydantic import Field

from lexigauge.features.banks.schemas import Bank
from lexigauge.features.common.schemas import MAX_INTEGER, Input
from lexigauge.features.knowledge.evidence import require_enough_answers
from lexigauge.features.registry.kinds import ModelKind
from lexigauge.ml.learner_tokens.settings import Recipe, Settings


class KnowledgeOptions(Input):
    recipe: Recipe = Settings.recipe
    encoder: str = Field(Settings.encoder, min_length=1, max_length=500, description="A Hugging Face name or a folder")
    epochs: int | None = Field(None, ge=1, le=100, description="At most; 20 for `shared`, 3 for `paper`")
    learning_rate: float | None = Field(None, gt=0, le=1, description="0.03 for `shared`, 0.00005 for `paper`")
    seed: int = Field(0, ge=0, le=MAX_INTEGER)

    def settings(self, language: str) -> Settings:
        return Settings(language, self.encoder, self.recipe, self.epochs, self.learning_rate, self.seed)


def _check(connection: sa.Connection, bank: Bank | None, options: KnowledgeOptions) -> None:
    assert bank is not None
    require_enough_answers(connection, bank)


KIND = ModelKind(
    name="knowledge",
    tasks="lexigauge.features.knowledge.tasks",
    options=KnowledgeOptions,
    check=_check,
    has_fallback=True,
)
