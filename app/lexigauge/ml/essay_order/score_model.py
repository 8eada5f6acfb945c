"""The `score` recipe: one number per essay, so that n essays cost n passes and a swap cannot change a verdict."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import safetensors.torch
import torch

from lexigauge.kit.progress import Progress, no_progress
from lexigauge.ml.encoders import fast_dtype
from lexigauge.ml.essay_order.backbone import Backbone, trained_weights
from lexigauge.ml.essay_order.corpus import Floats, Pairs
from lexigauge.ml.essay_order.features import text_blocks, with_states
from lexigauge.ml.essay_order.head import Head
from lexigauge.ml.essay_order.scaling import Vector
from lexigauge.ml.essay_order.settings import SCORE_LAYERS, Settings

_ENCODER_FILE = "encoder.safetensors"


@dataclass(frozen=True)
class ScoreModel:
    settings: Settings
    backbone: Backbone
    head: Head
    tuned: bool = False
    """Whether the encoder's weights differ from the pretrained ones."""
    notes: Mapping[str, str] = field(default_factory=dict)
    """What training found, for the version's metrics."""

    def scores(self, texts: Sequence[str], progress: Progress = no_progress) -> Floats:
        """In log odds, with 0 at an average training essay."""
        states = read_states(self.backbone, texts, progress)
        # One at a time, because a matrix product rounds a row differently by where it stands.
        blocks = (
            with_states(states[[row]], text_blocks([text], self.settings.language)) for row, text in enumerate(texts)
        )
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
            safetensors.torch.save_file(trained_weights(self.backbone) if self.tuned else {}, folder / _ENCODER_FILE)

    @classmethod
    def load(cls, folder: Path, settings: Settings, device: torch.device) -> "ScoreModel":
        backbone = frozen_backbone(settings, device)
        changed = safetensors.torch.load_file(folder / _ENCODER_FILE) if settings.fine_tune else {}
        backbone.load_state_dict(changed, strict=False)
        return cls(settings, backbone, Head.load(folder), tuned=bool(changed))


def frozen_backbone(settings: Settings, device: torch.device) -> Backbone:
    return Backbone(settings.encoder, settings.layers or SCORE_LAYERS, fast_dtype(device)).to(device)


@torch.no_grad()
def read_states(backbone: Backbone, texts: Sequence[str], progress: Progress = no_progress) -> Vector:
    states = []
    for number, text in enumerate(texts):
        progress(number / len(texts), "reading essays")
        states.append(backbone.read(backbone.tokens([text])[0]))
    return torch.stack(states).cpu().numpy()
