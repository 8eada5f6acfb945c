"""How well the model in use is known to do."""

import json
from functools import cache
from typing import Any

from lexigauge.features.common.context import Context
from lexigauge.features.passages.kind import KIND, SCOPE
from lexigauge.features.passages.schemas import Accuracy, Figure
from lexigauge.features.registry.schemas import ModelVersion
from lexigauge.features.registry.service import active_version
from lexigauge.kit.default_models import DEFAULT_NLI_MODEL
from lexigauge.ml.passages.corpus import shipped_files

_NOTICE = "This is assistance, not an answer key: the model is often wrong, so read the evidence yourself."


def measured_accuracy(context: Context) -> Accuracy:
    with context.database.read() as connection:
        version = active_version(connection, KIND.name, SCOPE)
    if version:
        return _of_version(version)
    model = context.settings.nli_model
    measured = _shipped() if model == DEFAULT_NLI_MODEL else {"measured_on": None, "figures": []}
    return Accuracy(model=model, version=None, notice=_NOTICE, **measured)


@cache
def _shipped() -> Any:
    return json.loads((shipped_files() / "accuracy.json").read_text(encoding="utf-8"))


def _of_version(version: ModelVersion) -> Accuracy:
    measured_on, figures = None, []
    if held_out := version.metrics["held_out"]:
        scores = held_out["new"]
        low, high = scores["f1_interval"]
        measured_on = f"{scores['statements']} labelled statements about {held_out['passages']} held-out passages"
        figures = [Figure(name="F1", value=scores["f1"], low=low, high=high, baseline=scores["always_true_f1"])]
    model = version.details["encoder"]
    return Accuracy(model=model, version=version.id, measured_on=measured_on, figures=figures, notice=_NOTICE)
