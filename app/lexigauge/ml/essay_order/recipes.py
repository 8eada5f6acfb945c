"""Training and loading by recipe."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import torch

from lexigauge.kit.progress import Progress, no_progress
from lexigauge.ml.essay_order.corpus import Essay, require_trainable
from lexigauge.ml.essay_order.description import Description
from lexigauge.ml.essay_order.pair_model import PairModel, train_pair_model
from lexigauge.ml.essay_order.score_model import ScoreModel
from lexigauge.ml.essay_order.score_training import train_score_model
from lexigauge.ml.essay_order.settings import Settings
from lexigauge.ml.kept_encoders import kept_encoder
from lexigauge.ml.training import Checkpoints

Model = ScoreModel | PairModel


def train(
    essays: Sequence[Essay],
    settings: Settings,
    device: torch.device,
    progress: Progress = no_progress,
    checkpoints: Checkpoints | None = None,
) -> Model:
    require_trainable(essays)
    recipe = train_score_model if settings.recipe == "score" else train_pair_model
    return recipe(essays, settings, device, progress, checkpoints)


def load(folder: Path, device: torch.device) -> Model:
    """From a folder that holds a saved model and its description."""
    settings = Description.load(folder).settings
    settings = replace(settings, encoder=kept_encoder(settings.encoder, folder))
    return (ScoreModel if settings.recipe == "score" else PairModel).load(folder, settings, device)
