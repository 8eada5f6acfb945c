"""Train either recipe, measure it beside the baselines, and load it again."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from scipy.special import expit

from lexigauge.kit.progress import Progress, no_progress, part_of
from lexigauge.ml.learner_tokens import paper, shared
from lexigauge.ml.learner_tokens.answers import Answers, Floats, Target, require_trainable, validation_rows
from lexigauge.ml.learner_tokens.components import Components, principal_components
from lexigauge.ml.learner_tokens.metrics import baselines, scores
from lexigauge.ml.learner_tokens.network import Network, Saved
from lexigauge.ml.learner_tokens.settings import Settings
from lexigauge.ml.training import Checkpoints

_MOST_LOADINGS = {"shared": 5_000, "paper": 200}


@dataclass(frozen=True)
class Fitted:
    network: Network
    answers: Answers
    vectors: Floats
    """A row per learner."""
    terms: Floats
    """A row per target."""
    components: Components
    loadings: dict[Target, Floats]
    """Of the most answered words, on each component."""
    metrics: dict[str, Any]
    validation: Answers
    validation_logits: Floats
    """From weights that had not seen those sentences."""

    def probabilities(self, learner: ArrayLike, target: ArrayLike) -> Floats:
        """Of knowing, for pairs of a learner's row and a target's row, answered or not."""
        pairs = Answers.of(self.answers.targets, learner, target, 0)
        return np.asarray(expit(self.network.answer_logits(self.vectors, pairs)))


def train(
    answers: Answers,
    settings: Settings,
    device: torch.device,
    progress: Progress = no_progress,
    checkpoints: Checkpoints | None = None,
) -> Fitted:
    require_trainable(answers)
    held_out = validation_rows(answers, settings.seed)
    if checkpoints:
        checkpoints = replace(checkpoints, fingerprint=f"{settings} {answers.fingerprint()}")
    recipe = paper.train if settings.recipe == "paper" else shared.train
    run = recipe(answers, held_out, settings, device, part_of(progress, 0, 0.95), checkpoints)

    progress(0.95, "measuring")
    asked = np.bincount(answers.target)
    most = np.argsort(-asked, kind="stable")[: min(np.count_nonzero(asked), _MOST_LOADINGS[settings.recipe])]
    words = [answers.targets[row] for row in most]
    components, loadings = principal_components(run.vectors, lambda vectors: run.network.logits(vectors, words))
    validation = answers[held_out]
    chances = baselines(answers[~held_out], validation, settings.language)
    metrics = {
        "recipe": settings.recipe,
        "encoder": settings.encoder,
        "learners": answers.learners,
        "answers": len(answers),
        "validation_answers": len(validation),
        "validation_sentences": len(np.unique(validation.sentence_numbers())),
        **scores(validation.correct, validation.chance_correct(expit(run.validation_logits))),
        "baselines": {name: scores(validation.correct, chance) for name, chance in chances.items()},
        "steps": run.history.steps,
        "best_step": run.history.best_step,
        "resumed_from_step": run.history.resumed_from,
    }
    by_word = dict(zip(words, loadings.T, strict=True))
    return Fitted(
        run.network, answers, run.vectors, run.terms, components, by_word, metrics, validation, run.validation_logits
    )


def load(folder: Path, device: torch.device) -> Network:
    saved = Saved.read(folder)
    return paper.load(saved, device) if saved.settings.recipe == "paper" else shared.load(saved, device)
