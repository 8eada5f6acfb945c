"""The trained part of the `shared` recipe: from a word's features to its terms, learned along with the learners."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import nn

from lexigauge.kit.progress import Progress
from lexigauge.ml.learner_tokens.answers import Answers, Floats, Rows
from lexigauge.ml.learner_tokens.fold_in import coordinates, shifted
from lexigauge.ml.learner_tokens.network import answer_loss
from lexigauge.ml.learner_tokens.settings import Settings
from lexigauge.ml.training import Checkpoints, History, Schedule, fine_tune

WIDTH = 16
_STEPS_PER_EPOCH = 16
_EPOCHS = 20
_LEARNING_RATE = 0.03

# Prior standard deviations of the weights: for a word's difficulty, for its slope on ability, and for other slopes.
_CONSTANT_SCATTER = (3.0, 1.0, 0.3)
_COMMONNESS_SCATTER = (0.07, 0.07)  # The first is a setting.
_FEATURE_SCATTER = (0.4, 0.15, 0.15)
_STATE_SCATTER = (0.8, 0.25, 0.25)
_ABILITY_SPREAD = 1.5
"""How far learners are expected to differ, in log frequency rank."""
_TYPICAL_INFORMATION = 0.15
"""Of one answer, about a logit."""
_SHARED_ERROR = 0.1
"""How alike two answers to one word are, given its text: a hundred of them are not worth a hundred words."""
_TREND_RIDGE = 30.0


@dataclass(frozen=True)
class _Detrended:
    """Inputs with what commonness predicts of them taken out, so that its prior cannot be undone through them."""

    trend: Floats
    """Of each other input on the first two: the constant and commonness."""
    scale: Floats

    @classmethod
    def fit(cls, words: Floats, states: Floats) -> Self:
        base, others = words[:, :2], np.hstack([words[:, 2:], states])
        trend = np.linalg.solve(base.T @ base + np.diag([0, _TREND_RIDGE]), base.T @ others).astype(np.float32)
        variance = states.var(axis=0)
        state_scale = np.sqrt((variance + 0.1 * variance.mean() + 1e-8) * len(variance))
        return cls(trend, np.concatenate([np.ones(words.shape[1] - 2, np.float32), state_scale]))

    def inputs(self, words: Floats, states: Floats) -> Floats:
        base, others = words[:, :2], np.hstack([words[:, 2:], states])
        return np.hstack([base, (others - base @ self.trend) / self.scale])

    def plain_weights(self, weights: Floats) -> Floats:
        """The same model, on inputs as they come."""
        others = weights[2:] / self.scale[:, None]
        return np.vstack([weights[:2] - self.trend @ others, others])


class _Head(nn.Module):
    """Learners are Gaussians rather than points (variational inference), so few answers cannot inflate the slopes."""

    inputs: torch.Tensor
    scatter: torch.Tensor
    prior: torch.Tensor
    shifts: torch.Tensor

    def __init__(self, inputs: Floats, word_columns: int, training: Answers, settings: Settings) -> None:
        super().__init__()
        self.register_buffer("inputs", torch.from_numpy(inputs))
        self.register_buffer("shifts", torch.from_numpy(training.shifts))
        rows = [_CONSTANT_SCATTER, (settings.rank_slope_sd, *_COMMONNESS_SCATTER)]
        rows += [_FEATURE_SCATTER] * (word_columns - 2) + [_STATE_SCATTER] * (inputs.shape[1] - word_columns)
        self.register_buffer("scatter", torch.tensor(rows)[:, [0, 1] + [2] * (WIDTH - 1)])
        # Before any data, commoner words are better known, and the first number of a vector is ability.
        self.register_buffer("prior", torch.zeros_like(self.scatter))
        self.prior[1, 0], self.prior[0, 1] = settings.rank_slope, settings.rank_slope * _ABILITY_SPREAD
        self.change = nn.Parameter(0.1 * torch.randn_like(self.scatter) * (torch.arange(1 + WIDTH) > 1))
        # Learners start where that puts them. Adaptive tests give everyone the same share right, so from a common
        # start the descent would settle on "all learners are alike, and so are all words".
        start = coordinates(training, shifted(inputs @ self.prior.numpy(), training.shifts))
        self.mean = nn.Parameter(torch.tensor(start, dtype=torch.float32))
        self.log_sd = nn.Parameter(torch.full((training.learners, WIDTH), -1.0))
        asked = torch.from_numpy(np.bincount(training.learner, minlength=training.learners))
        self.log_sd.data[:, 0] = -torch.log1p(_TYPICAL_INFORMATION * asked * self.prior[0, 1] ** 2) / 2

    def weights(self) -> torch.Tensor:
        return self.prior + self.change * self.scatter

    def forward(self, answers: Answers) -> torch.Tensor:
        learner, target = (torch.as_tensor(rows, device=self.mean.device) for rows in (answers.learner, answers.target))
        with torch.autocast(self.mean.device.type, enabled=False):  # These products are small; precision matters more.
            terms = (self.inputs @ self.weights()).index_select(0, target)
        z = self.mean + self.log_sd.exp() * torch.randn_like(self.mean) if self.training else self.mean
        return terms[:, 0] + self.shifts[target] + (terms[:, 1:] * z.index_select(0, learner)).sum(1)

    def penalty(self, design_effect: float) -> torch.Tensor:
        learners = self.mean.square() + (2 * self.log_sd).exp() - 2 * self.log_sd
        return (design_effect * self.change.square().sum() + learners.sum()) / 2


def fit_head(
    words: Floats,
    states: Floats,
    training: Answers,
    validation: Answers | None,
    settings: Settings,
    device: torch.device,
    progress: Progress,
    checkpoints: Checkpoints | None = None,
) -> tuple[Floats, History]:
    """Weights from `words` beside `states` to terms. The first columns of `words` are a constant and commonness."""
    seen = np.unique(training.target)
    detrended = _Detrended.fit(words[seen], states[seen])
    design_effect = 1 + _SHARED_ERROR * (len(training) / len(seen) - 1)
    torch.manual_seed(settings.seed)
    head = _Head(detrended.inputs(words, states), words.shape[1], training, settings).to(device)

    def loss(rows: Rows) -> torch.Tensor:
        batch = training[rows]
        return answer_loss(head(batch), batch) + head.penalty(design_effect) / len(training)

    def batches(random: np.random.Generator) -> list[Rows]:
        # A small bank is dealt several times over, so that no step rests on a handful of answers.
        return np.array_split(np.resize(random.permutation(len(training)), max(len(training), 4096)), _STEPS_PER_EPOCH)

    validate = (lambda: float(answer_loss(head(validation), validation))) if validation else None
    rate = settings.learning_rate or _LEARNING_RATE
    schedule = Schedule(settings.epochs or _EPOCHS, rate, weight_decay=0, patience=6, seed=settings.seed)
    history = fine_tune(head, batches, loss, validate, schedule, progress, checkpoints)
    return detrended.plain_weights(head.weights().detach().cpu().numpy()), history


def epochs_to_repeat(history: History) -> int:
    """As many as were run before stopping: the rate now falls to zero within them, which halves the way travelled."""
    return history.steps // _STEPS_PER_EPOCH
