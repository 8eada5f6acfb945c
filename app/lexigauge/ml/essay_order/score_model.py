"""The `score` recipe: one number per essay, so that n essays cost n passes and a swap cannot change a verdict."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import safetensors.torch
import torch

from lexigauge.kit.progress import Progress, no_progress, part_of
from lexigauge.ml.encoders import fast_dtype
from lexigauge.ml.essay_order import corpus
from lexigauge.ml.essay_order.backbone import Backbone, trained_weights
from lexigauge.ml.essay_order.corpus import Essay, Floats, Pairs
from lexigauge.ml.essay_order.features import Blocks, text_blocks
from lexigauge.ml.essay_order.head import Head
from lexigauge.ml.essay_order.head_fitting import calibrate, fit_head
from lexigauge.ml.essay_order.scaling import Vector
from lexigauge.ml.essay_order.score_tuning import tune_backbone
from lexigauge.ml.essay_order.settings import SCORE_LAYERS, Settings
from lexigauge.ml.training import Checkpoints

_ENCODER_FILE = "encoder.safetensors"
_STATES_FILE = "states.safetensors"
_ESSAYS_PER_CHECKPOINT = 256


@dataclass(frozen=True)
class ScoreModel:
    settings: Settings
    backbone: Backbone
    head: Head

    def scores(self, texts: Sequence[str], progress: Progress = no_progress) -> Floats:
        """In log odds, with 0 at an average training essay."""
        states = read_states(self.backbone, texts, progress)
        # One at a time, because a matrix product rounds a row differently by where it stands.
        blocks = (_blocks([text], state[None], self.settings) for text, state in zip(texts, states, strict=True))
        return np.concatenate([self.head.scores(block) for block in blocks])

    def margins(self, texts: Sequence[str], pairs: Pairs, progress: Progress = no_progress) -> Floats:
        """The log odds of each pair's listed order."""
        needed = np.union1d(pairs.earlier, pairs.later)
        scores = np.zeros(len(texts))
        scores[needed] = self.scores([texts[row] for row in needed], progress)
        return np.asarray(scores[pairs.later] - scores[pairs.earlier])

    def save(self, folder: Path) -> None:
        self.head.save(folder)
        if self.settings.fine_tune:
            safetensors.torch.save_file(trained_weights(self.backbone), folder / _ENCODER_FILE)

    @classmethod
    def load(cls, folder: Path, settings: Settings, device: torch.device) -> "ScoreModel":
        backbone = frozen_backbone(settings, device)
        if settings.fine_tune:
            backbone.load_state_dict(safetensors.torch.load_file(folder / _ENCODER_FILE), strict=False)
        return cls(settings, backbone, Head.load(folder))


def frozen_backbone(settings: Settings, device: torch.device) -> Backbone:
    return Backbone(settings.encoder, settings.layers or SCORE_LAYERS, fast_dtype(device)).to(device)


@torch.no_grad()
def read_states(backbone: Backbone, texts: Sequence[str], progress: Progress = no_progress) -> Vector:
    states = []
    for number, text in enumerate(texts):
        progress(number / len(texts), "reading essays")
        states.append(backbone.read(backbone.tokens([text])[0]))
    return torch.stack(states).cpu().numpy()


def train_score_model(
    essays: Sequence[Essay],
    settings: Settings,
    device: torch.device,
    progress: Progress = no_progress,
    checkpoints: Checkpoints | None = None,
) -> ScoreModel:
    if settings.fine_tune:
        return _train_with_encoder(essays, settings, device, progress, checkpoints)
    return _fit(essays, frozen_backbone(settings, device), settings, progress, checkpoints)


def _train_with_encoder(
    essays: Sequence[Essay],
    settings: Settings,
    device: torch.device,
    progress: Progress,
    checkpoints: Checkpoints | None,
) -> ScoreModel:
    """A tuned encoder has learned its training essays by heart, so only other learners can say how sure to be."""
    held = corpus.folds(essays, 5, f"tuning {settings.seed}") == 0
    training, validation = corpus.select(essays, ~held), corpus.select(essays, held)
    pairs = corpus.best_pairs(validation)
    if not len(pairs) or not corpus.is_trainable(training):
        training, validation, pairs = list(essays), [], Pairs.of([], "time")
    backbone = Backbone(settings.encoder, settings.layers or SCORE_LAYERS).to(device)
    tune_backbone(backbone, training, validation, settings, part_of(progress, 0, 0.75), checkpoints)
    model = _fit(training, backbone.to(fast_dtype(device)), settings, part_of(progress, 0.75, 0.97), None)
    if not len(pairs):
        return model
    margins = model.margins([essay.text for essay in validation], pairs, part_of(progress, 0.97, 1))
    (factor,) = calibrate(margins[:, None], len(validation))[1]
    return replace(model, head=replace(model.head, scale=model.head.scale * factor))


def _fit(
    essays: Sequence[Essay], backbone: Backbone, settings: Settings, progress: Progress, checkpoints: Checkpoints | None
) -> ScoreModel:
    texts = [essay.text for essay in essays]
    states = _read_resumably(backbone, texts, part_of(progress, 0, 0.9), checkpoints)
    return ScoreModel(settings, backbone, fit_head(essays, _blocks(texts, states, settings), part_of(progress, 0.9, 1)))


def _blocks(texts: Sequence[str], states: Vector, settings: Settings) -> Blocks:
    return {"states": states, **text_blocks(texts, settings.language)}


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
