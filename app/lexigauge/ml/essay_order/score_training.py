"""Training the `score` recipe. A fine-tuned encoder is used only if it beats the frozen one on unseen learners."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import safetensors.torch
import scipy.stats
import torch
from numpy.typing import NDArray

from lexigauge.kit.progress import Progress, no_progress, part_of
from lexigauge.ml.encoders import fast_dtype
from lexigauge.ml.essay_order import corpus
from lexigauge.ml.essay_order.backbone import Backbone
from lexigauge.ml.essay_order.corpus import Essay, Floats
from lexigauge.ml.essay_order.evaluation import learner_means
from lexigauge.ml.essay_order.features import Blocks, rows_of, text_blocks, with_states
from lexigauge.ml.essay_order.head_fitting import calibrate, fit_head
from lexigauge.ml.essay_order.ordering import log_losses
from lexigauge.ml.essay_order.scaling import Vector
from lexigauge.ml.essay_order.score_model import ScoreModel, frozen_backbone, read_states
from lexigauge.ml.essay_order.score_tuning import tune_backbone
from lexigauge.ml.essay_order.settings import SCORE_LAYERS, Settings
from lexigauge.ml.training import Checkpoints

_STATES_FILE = "states.safetensors"
_ESSAYS_PER_CHECKPOINT = 256


@dataclass(frozen=True)
class Candidate:
    model: ScoreModel
    losses: Floats
    """For each validation learner, under a head that was fitted without any of them."""


def train_score_model(
    essays: Sequence[Essay],
    settings: Settings,
    device: torch.device,
    progress: Progress = no_progress,
    checkpoints: Checkpoints | None = None,
) -> ScoreModel:
    if settings.fine_tune and _can_judge(essays, settings):
        return better_of(*frozen_and_tuned(essays, settings, device, progress, checkpoints))
    backbone, texts = frozen_backbone(settings, device), [essay.text for essay in essays]
    states = _read_resumably(backbone, texts, part_of(progress, 0, 0.9), checkpoints)
    head = fit_head(essays, with_states(states, text_blocks(texts, settings.language)), part_of(progress, 0.9, 1))
    notes = {"fine_tuning": "not run: too few essays to check it on unseen learners"} if settings.fine_tune else {}
    return ScoreModel(settings, backbone, head, notes=notes)


def frozen_and_tuned(
    essays: Sequence[Essay],
    settings: Settings,
    device: torch.device,
    progress: Progress = no_progress,
    checkpoints: Checkpoints | None = None,
) -> tuple[Candidate, Candidate]:
    """Both heads learn from all the essays; the tuned encoder, from all but the validation learners'."""
    texts, held = [essay.text for essay in essays], _validation_rows(essays, settings)
    blocks = text_blocks(texts, settings.language)

    def candidate(backbone: Backbone, states: Vector, part: Progress, *, tuned: bool) -> Candidate:
        features = with_states(states, blocks)
        losses, factor = _validate(essays, features, held, part_of(part, 0, 0.4))
        head = fit_head(essays, features, part_of(part, 0.4, 1))
        # A tuned encoder has learned its training essays by heart, so only other learners can say how sure to be.
        head = replace(head, scale=head.scale * min(factor, 1.0)) if tuned else head
        return Candidate(ScoreModel(settings, backbone, head, tuned), losses)

    backbone = frozen_backbone(settings, device)
    states = _read_resumably(backbone, texts, part_of(progress, 0, 0.1), checkpoints)
    frozen = candidate(backbone, states, part_of(progress, 0.1, 0.12), tuned=False)

    backbone = Backbone(settings.encoder, settings.layers or SCORE_LAYERS).to(device)
    training, validation = corpus.select(essays, ~held), corpus.select(essays, held)
    tune_backbone(backbone, training, validation, settings, part_of(progress, 0.12, 0.88), checkpoints)
    states = read_states(backbone.to(fast_dtype(device)), texts, part_of(progress, 0.88, 0.98))
    return frozen, candidate(backbone, states, part_of(progress, 0.98, 1), tuned=True)


def better_of(frozen: Candidate, tuned: Candidate) -> ScoreModel:
    """The one-standard-error rule: a smaller gain may be luck, as the same learners chose the best epoch."""
    gains = frozen.losses - tuned.losses
    gain, error = gains.mean(), scipy.stats.sem(gains)
    winner, verdict = (tuned, "used") if gain > error else (frozen, "not used, as it did not beat the frozen encoder")
    note = f"{verdict} (loss {-gain:+.4f}, standard error {error:.4f}, on {len(gains)} unseen learners)"
    return replace(winner.model, notes={"fine_tuning": note})


def _validation_rows(essays: Sequence[Essay], settings: Settings) -> NDArray[np.bool_]:
    return np.asarray(corpus.folds(essays, 5, f"tuning {settings.seed}") == 0)


def _can_judge(essays: Sequence[Essay], settings: Settings) -> bool:
    held = _validation_rows(essays, settings)
    return all(corpus.is_trainable(corpus.select(essays, side)) for side in (held, ~held))


def _validate(
    essays: Sequence[Essay], blocks: Blocks, held: NDArray[np.bool_], progress: Progress
) -> tuple[Floats, float]:
    """Each held learner's loss under a head fitted on the others, and the factor that calibrates its scores."""
    head = fit_head(corpus.select(essays, ~held), rows_of(blocks, np.flatnonzero(~held)), progress)
    validation, scores = corpus.select(essays, held), head.scores(rows_of(blocks, np.flatnonzero(held)))
    pairs = corpus.best_pairs(validation)
    margins = scores[pairs.later] - scores[pairs.earlier]
    (factor,) = calibrate(margins[:, None], len(validation))[1]
    return learner_means(validation, pairs, log_losses(factor * margins)), float(factor)


def _read_resumably(
    backbone: Backbone, texts: Sequence[str], progress: Progress, checkpoints: Checkpoints | None
) -> Vector:
    """Reading is nearly all of a frozen model's training, so it is what a checkpoint keeps."""
    if checkpoints is None:
        return read_states(backbone, texts, progress)
    file = checkpoints.folder / _STATES_FILE
    saved = safetensors.torch.load_file(file) if file.exists() else {}
    states = saved.get(checkpoints.fingerprint, torch.zeros(0, backbone.width)).clone()
    for start in range(len(states), len(texts), _ESSAYS_PER_CHECKPOINT):
        end = min(start + _ESSAYS_PER_CHECKPOINT, len(texts))
        read = read_states(backbone, texts[start:end], part_of(progress, start / len(texts), end / len(texts)))
        states = torch.cat([states, torch.from_numpy(read)])
        checkpoints.write(file, {checkpoints.fingerprint: states})
    return states.numpy()
