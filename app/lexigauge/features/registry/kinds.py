"""What a kind of model supplies. Storing, promoting, rolling back and serving are the same for all.

A kind is a feature with two modules. `kind.py` holds `KIND`, and the API imports it. `tasks.py` holds
`train(run: TrainingRun) -> Trained` and `load(source: ModelSource) -> Predictor`, and only the worker imports it.
"""

import importlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any, Literal

import sqlalchemy as sa

from lexigauge.features.banks.schemas import Bank
from lexigauge.features.common.context import Context
from lexigauge.features.common.schemas import Input
from lexigauge.features.registry.promotion import Comparison
from lexigauge.features.registry.schemas import ModelVersion
from lexigauge.kit.discovery import import_matching
from lexigauge.kit.errors import InvalidInputError
from lexigauge.kit.progress import Progress

Queue = Literal["cpu", "gpu"]
Predictor = Mapping[str, Callable[[list[Any]], list[Any]]]
"""Operations by name. Each takes a batch of JSON payloads and gives a JSON result for each."""


@dataclass(frozen=True, kw_only=True)
class ModelKind:
    name: str
    tasks: str
    """The name of its tasks module."""
    options: type[Input] | None
    """A job's options, all with defaults. None for a model that is only served."""
    queue: Queue = "gpu"
    scope: Callable[[sa.Connection, Any], str] | None = None
    """The scope that a job's options name. None for a model of one bank."""
    check: Callable[[sa.Connection, Bank | None, Any], None] | None = None
    """Refuses, before it is queued, a job that cannot succeed."""
    has_shipped: Callable[[str], bool] = lambda scope: False
    """Whether a scope has a shipped default, which a trained version must beat."""
    has_fallback: bool = False
    """Whether predictions are served without any version. A first one must not be clearly worse than those."""
    must_beat_active: bool = False
    on_promotion: Callable[[sa.Connection, ModelVersion], None] | None = None
    """Runs in the transaction in which a job or an admin makes a version active."""

    def import_tasks(self) -> ModuleType:
        return importlib.import_module(self.tasks)


@dataclass(frozen=True, kw_only=True)
class ModelSource:
    context: Context
    scope: str
    version: ModelVersion | None
    """None for what the kind serves before any training."""
    folder: Path
    """The version's files, checked. They last only as long as the call, so read them whole."""


@dataclass(frozen=True, kw_only=True)
class TrainingRun:
    context: Context
    scope: str
    bank: Bank | None
    options: Any
    progress: Progress
    output: Path
    """What is written here becomes the version's files."""
    checkpoints: Path
    """Holds what an earlier attempt at this job last saved."""
    save_checkpoints: Callable[[], None]
    """Copies `checkpoints` to where another worker can find it."""
    active: ModelSource
    """The model that the new version would replace."""


@dataclass(frozen=True, kw_only=True)
class Trained:
    metrics: dict[str, Any]
    """Shown to admins. Plain JSON values; a number that is not finite is stored as null."""
    details: dict[str, Any] = field(default_factory=dict)
    """What the kind itself needs later, without a worker."""
    comparison: Comparison | None = None
    write_rows: Callable[[sa.Connection, int], None] | None = None
    """Stores the kind's own rows, given the version's id, in the transaction that stores the version."""


@cache
def all_kinds() -> dict[str, ModelKind]:
    return {module.KIND.name: module.KIND for module in import_matching("lexigauge.features.*.kind")}


def get_kind(name: str) -> ModelKind:
    if name not in all_kinds():
        trainable = ", ".join(kind.name for kind in all_kinds().values() if kind.options)
        raise InvalidInputError(f'kind: "{name}" is not a kind of model; use one of {trainable}')
    return all_kinds()[name]
