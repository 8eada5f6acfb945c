"""The `essay_order` kind of model: one for each language."""

from typing import Self

import sqlalchemy as sa
from pydantic import Field, model_validator

from lexigauge.features.common.schemas import MAX_INTEGER, Input
from lexigauge.features.essays.schemas import EssayLanguage
from lexigauge.features.essays.service import stored_languages, training_essays
from lexigauge.features.registry.kinds import ModelKind
from lexigauge.kit.errors import InvalidInputError
from lexigauge.ml.essay_order.corpus import require_trainable
from lexigauge.ml.essay_order.description import shipped_models
from lexigauge.ml.essay_order.settings import SCORE_LAYERS, Recipe, Settings


class EssayOrderOptions(Input):
    language: EssayLanguage | None = Field(None, description="May be left out while all stored essays share one")
    recipe: Recipe = Settings.recipe
    encoder: str = Field(Settings.encoder, min_length=1, max_length=500, description="A Hugging Face name or a folder")
    layers: int | None = Field(
        None, ge=1, le=48, description=f"Encoder layers that run: {SCORE_LAYERS} for `score`, all for the others"
    )
    fine_tune: bool = Field(False, description="`score`: also train the encoder, and use it if that helps")
    ensemble: bool = Field(False, description="`siam`, `pair` and `fusion`: the mean of five folds")
    epochs: int | None = Field(None, ge=1, le=100, description="At most; 3 for `score`, 10 for the others")
    learning_rate: float = Field(Settings.learning_rate, gt=0, le=0.1)
    batch_size: int = Field(Settings.batch_size, ge=1, le=64, description="Pairs in a step; for `score`, learners")
    seed: int = Field(0, ge=0, le=MAX_INTEGER)

    @model_validator(mode="after")
    def _fits_the_recipe(self) -> Self:
        if self.ensemble and self.recipe == "score":
            raise ValueError("ensemble is for the recipes siam, pair and fusion; score has no use for it")
        return self


def _language(connection: sa.Connection, options: EssayOrderOptions) -> str:
    if options.language:
        return options.language
    stored = stored_languages(connection)
    if not stored:
        raise InvalidInputError(
            "no essays are stored; import some first (under Essays in the pages, or POST /v1/essays/import)"
        )
    if len(stored) > 1:
        raise InvalidInputError(f"options: language: essays are stored in {', '.join(stored)}; name one")
    return stored[0]


def _check(connection: sa.Connection, bank: object, options: EssayOrderOptions) -> None:
    require_trainable(training_essays(connection, _language(connection, options), with_text=False))


KIND = ModelKind(
    name="essay_order",
    tasks="lexigauge.features.essays.tasks",
    options=EssayOrderOptions,
    scope=_language,
    check=_check,
    has_shipped=lambda language: language in shipped_models(),
)
