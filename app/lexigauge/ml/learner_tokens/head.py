"""The trained part of the `shared` recipe: from a word's features to its terms, learned along with the learners."""

import numpy as np
import torch
from torch import nn

from lexigauge.kit.progress import Progress
from lexigauge.ml.learner_tokens.answers import Answers, Floats, Rows
from lexigauge.ml.learner_tokens.network import answer_loss
from lexigauge.ml.learner_tokens.settings import Settings
from lexigauge.ml.training import Checkpoints, History, Schedule, fine_tune

WIDTH = 16
_STEPS_PER_EPOCH = 16
_EPOCHS = 20
_LEARNING_RATE = 0.03

# Prior standard deviations of the weights: for a word's difficulty, for its slope on ability, and for other slopes.
_CONSTANT_SCATTER = (3.0, 1.0, 0.3)
_COMMONNESS_SCATTER = (0.2, 0.07, 0.07)
_FEATURE_SCATTER = (0.4, 0.15, 0.15)
_STATE_SCATTER = (0.8, 0.25, 0.25)
_SHARED_ERROR = 0.1
"""How alike two answers to one word are, given its text: a hundred of them are not worth a hundred words."""


class _Head(nn.Module):
    """Learners are Gaussians rather than points (variational inference), so few answers cannot inflate the slopes."""

    features: torch.Tensor
    scatter: torch.Tensor
    prior: torch.Tensor

    def __init__(self, words: Floats, states: Floats, learners: int) -> None:
        super().__init__()
        self.register_buffer("features", torch.from_numpy(np.hstack([words, states])))
        rows = [_CONSTANT_SCATTER, _COMMONNESS_SCATTER]
        rows += [_FEATURE_SCATTER] * (words.shape[1] - 2) + [_STATE_SCATTER] * states.shape[1]
        scatter = torch.tensor(rows)[:, [0, 1] + [2] * (WIDTH - 1)]
        self.register_buffer("scatter", scatter)
        # Before any data, commoner words are better known, and the first number of a vector is ability.
        self.register_buffer("prior", torch.zeros_like(scatter))
        self.prior[1, 0], self.prior[0, 1] = 0.7, 1.2
        self.change = nn.Parameter(0.1 * torch.randn_like(scatter) * (torch.arange(1 + WIDTH) > 1))
        self.mean = nn.Parameter(torch.zeros(learners, WIDTH))
        self.log_sd = nn.Parameter(torch.full((learners, WIDTH), -1.0))

    def weights(self) -> torch.Tensor:
        return self.prior + self.change * self.scatter

    def forward(self, answers: Answers) -> torch.Tensor:
        learner, target = (torch.as_tensor(rows, device=self.mean.device) for rows in (answers.learner, answers.target))
        with torch.autocast(self.mean.device.type, enabled=False):  # These products are small; precision matters more.
            terms = (self.features @ self.weights()).index_select(0, target)
        z = self.mean + self.log_sd.exp() * torch.randn_like(self.mean) if self.training else self.mean
        return terms[:, 0] + (terms[:, 1:] * z.index_select(0, learner)).sum(1)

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
    seen = states[np.unique(training.target)]
    centre, variance = seen.mean(axis=0), seen.var(axis=0)
    scale = np.sqrt((variance + 0.1 * variance.mean() + 1e-8) * len(centre))
    design_effect = 1 + _SHARED_ERROR * (len(training) / len(seen) - 1)
    torch.manual_seed(settings.seed)
    head = _Head(words, (states - centre) / scale, training.learners).to(device)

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
    weights = head.weights().detach().cpu().numpy()
    on_states = weights[words.shape[1] :]
    on_states /= scale[:, None]
    weights[0] -= centre @ on_states
    return weights, history


def epochs_to_repeat(history: History) -> int:
    """As many as were run before stopping: the rate now falls to zero within them, which halves the way travelled."""
    return history.steps // _STEPS_PER_EPOCH
