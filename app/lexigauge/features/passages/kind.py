from typing import Annotated

import sqlalchemy as sa
from pydantic import Field

from lexigauge.db.tables.passages import passages
from lexigauge.features.banks.schemas import Bank
from lexigauge.features.common.schemas import MAX_INTEGER, Input, Language
from lexigauge.features.registry.kinds import ModelKind
from lexigauge.kit.errors import InvalidInputError

SCOPE = "ko"

_ModelName = Annotated[str, Field(min_length=1, max_length=500)]


class PassageOptions(Input):
    language: Language = SCOPE
    encoder: _ModelName | None = Field(None, description="Any encoder; by default, the installation's NLI model")
    folds: int = Field(5, ge=2, le=20)
    epochs: int = Field(2, ge=1, le=100)
    learning_rate: float = Field(1e-5, gt=0, le=0.1)
    batch_size: int = Field(16, ge=1, le=512)
    trained_layers: int | None = Field(None, ge=0, le=100, description="How many top layers learn; by default, all")
    augment: bool = Field(True, description="EDA, and round-trip translation if there are translators")
    hard_negatives: bool = Field(False, description="Also swap terms, use antonyms and reverse causes")
    translators: tuple[_ModelName, _ModelName] | None = Field(
        None, description="Sequence-to-sequence models from Korean, and back into it"
    )
    seed: int = Field(0, ge=0, le=MAX_INTEGER)


def _check(connection: sa.Connection, bank: Bank | None, options: PassageOptions) -> None:
    if options.language.split("-")[0] != SCOPE:
        raise InvalidInputError(f'options: language: passages are judged only in Korean ("{SCOPE}")')
    if options.translators and not options.augment:
        raise InvalidInputError("options: translators: translation is augmentation; set augment to true")
    if connection.execute(sa.select(sa.func.count()).select_from(passages)).scalar_one() < 2:
        raise InvalidInputError(
            "a passage job needs at least 2 passages; "
            "import some first (under Passages in the pages, or POST /v1/passages/import)"
        )


KIND = ModelKind(
    name="passage",
    tasks="lexigauge.features.passages.tasks",
    options=PassageOptions,
    scope=lambda connection, options: SCOPE,
    check=_check,
    has_shipped=lambda scope: True,
    must_beat_active=True,
)
