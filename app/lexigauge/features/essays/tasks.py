"""What the worker does for `essay_order`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from lexigauge.features.essays.service import training_essays
from lexigauge.features.registry.kinds import ModelSource, Predictor, Trained, TrainingRun
from lexigauge.features.registry.promotion import Comparison
from lexigauge.kit.errors import InvalidInputError
from lexigauge.kit.progress import Progress, part_of
from lexigauge.ml.encoders import best_device
from lexigauge.ml.essay_order import corpus, evaluation, recipes
from lexigauge.ml.essay_order.corpus import Essay, Floats, Pairs
from lexigauge.ml.essay_order.description import describe, seen_fingerprints, shipped_models
from lexigauge.ml.essay_order.ordering import log_losses
from lexigauge.ml.essay_order.score_model import ScoreModel
from lexigauge.ml.essay_order.settings import Settings
from lexigauge.ml.kept_encoders import keep_encoder
from lexigauge.ml.training import Checkpoints

_MOST_JUDGED_PAIRS = 1000


def train(run: TrainingRun) -> Trained:
    with run.context.database.read() as connection:
        stored = training_essays(connection, run.scope)
    training, held_out = evaluation.hold_out(stored)
    settings = Settings(**run.options.model_dump() | {"language": run.scope})
    data = str(corpus.fingerprint(repr((settings, training))))
    checkpoints = Checkpoints(run.checkpoints, run.save_checkpoints, data)
    model = recipes.train(training, settings, best_device(), part_of(run.progress, 0, 0.8), checkpoints)
    model.save(run.output)
    keep_encoder(settings.encoder, run.output)
    description = describe(run.output, settings, training)

    pairs = _judged_pairs(held_out)
    margins = _margins(model, held_out, pairs, part_of(run.progress, 0.8, 0.9))
    metrics = _training_metrics(stored, training)
    if isinstance(model, ScoreModel):
        metrics |= model.notes
    if len(pairs):
        metrics |= evaluation.summarise(held_out, pairs, margins)
    return Trained(
        metrics=metrics,
        details={"learned": description.learned, "pairwise": settings.recipe != "score"},
        comparison=_compare(run, held_out, pairs, margins),
    )


def load(source: ModelSource) -> Predictor:
    folder = _folder_of(source)
    assert folder is not None  # the API refuses a language that has no model
    model = recipes.load(folder, best_device())
    if isinstance(model, ScoreModel):
        return {"score": lambda requests: [model.scores(texts).tolist() for texts in requests]}
    one_pair = Pairs.of([(0, 1)], "time")
    return {"compare": lambda requests: [float(model.margins(texts, one_pair)[0]) for texts in requests]}


def _folder_of(source: ModelSource) -> Path | None:
    return source.folder if source.version else shipped_models().get(source.scope)


def _training_metrics(stored: Sequence[Essay], training: Sequence[Essay]) -> dict[str, Any]:
    pairs = corpus.best_pairs(training)
    metrics: dict[str, Any] = {
        "stored_essays": len(stored),
        "training_essays": len(training),
        "training_pairs": len(pairs),
        "learned": pairs.evidence,
    }
    if pairs.evidence == "time" and not corpus.same_prompt(training, pairs).all():
        metrics["warning"] = "few learners wrote on one prompt twice, so the accuracy may reflect topic, not growth"
    return metrics


def _judged_pairs(held_out: Sequence[Essay]) -> Pairs:
    """Pairs of levels use each essay once, so that they are independent of one another."""
    pairs = corpus.best_pairs(held_out, level_rounds=1)
    return pairs.where(np.random.default_rng(0).permutation(len(pairs)) < _MOST_JUDGED_PAIRS)


def _margins(model: recipes.Model, essays: Sequence[Essay], pairs: Pairs, progress: Progress) -> Floats:
    return model.margins([essay.text for essay in essays], pairs, progress) if len(pairs) else np.zeros(0)


def _compare(run: TrainingRun, held_out: Sequence[Essay], pairs: Pairs, margins: Floats) -> Comparison | None:
    """Each learner's loss under both models, leaving out any whom the active model was trained on."""
    folder = _folder_of(run.active)
    if folder is None:
        return None
    unseen = {essay.author for essay in evaluation.unseen_by(held_out, seen_fingerprints(folder))}
    is_unseen = np.array([essay.author in unseen for essay in held_out], dtype=bool)
    fair = is_unseen[pairs.earlier] & is_unseen[pairs.later]
    if not fair.any():
        return None
    try:
        rival = recipes.load(folder, best_device())
    except InvalidInputError:  # Its encoder cannot be had, which is no reason to lose the new model.
        return None
    pairs = pairs.where(fair)
    active = _margins(rival, held_out, pairs, part_of(run.progress, 0.9, 1))
    return Comparison(*(evaluation.learner_means(held_out, pairs, log_losses(one)) for one in (margins[fair], active)))
