"""Fine-tuning the encoder for the `score` recipe, on pairs and levels together."""

from collections.abc import Sequence

import numpy as np
import torch

from lexigauge.kit.progress import Progress
from lexigauge.ml.essay_order import corpus
from lexigauge.ml.essay_order.backbone import Backbone
from lexigauge.ml.essay_order.corpus import Essay, Rows
from lexigauge.ml.essay_order.settings import Settings
from lexigauge.ml.training import Checkpoints, Schedule, fine_tune

_EPOCHS = 3
_HEAD_RATE = 2e-3
_OFFSET_RATE = 2e-2
# These two bound a step's memory, whatever a learner has written.
_MOST_ESSAYS_PER_LEARNER = 6
_MOST_TOKENS = 1020


class _Tuner(torch.nn.Module):
    """The encoder under a passing head with two outputs, time and level, each with an offset per prompt."""

    def __init__(self, backbone: Backbone, essays: Sequence[Essay]) -> None:
        super().__init__()
        self.backbone = backbone
        self._tokens = backbone.tokens([essay.text for essay in essays])
        self._prompts = corpus.codes([essay.prompt for essay in essays])
        self._authors = corpus.codes([essay.author for essay in essays])
        self._steps = corpus.time_steps(essays)
        self._levels = corpus.standard_levels(essays)
        self.head = torch.nn.Linear(backbone.width, 2)
        self.offsets = torch.nn.Parameter(torch.zeros(int(self._prompts.max()) + 1, 2))

    def by_author(self, rows: Rows) -> list[Rows]:
        """Those of the essays that have an order or a level to teach, a learner at a time."""
        rows = rows[~(np.isnan(self._steps[rows]) & np.isnan(self._levels[rows]))]
        rows = rows[np.argsort(self._authors[rows], kind="stable")]
        return np.split(rows, np.flatnonzero(np.diff(self._authors[rows])) + 1)

    def forward(self, rows: Rows) -> torch.Tensor:
        """The loss on whole learners: each essay is encoded once, however many pairs it is in."""
        states = torch.stack([self.backbone.read(self._stretch(row)) for row in rows])
        time, level = (self.head(states).float() + self.offsets[self._prompts[rows]]).unbind(-1)
        authors, steps = self._authors[rows], self._steps[rows]
        earlier, later = np.nonzero((authors[:, None] == authors) & (steps[:, None] < steps))
        levels = level.new_tensor(self._levels[rows])
        errors = (level - levels.nan_to_num())[~levels.isnan()]
        losses = torch.cat([torch.nn.functional.softplus(time[earlier] - time[later]), errors.square()])
        return losses.sum() / len(rows)

    def _stretch(self, row: int) -> Sequence[int]:
        spare = max(len(self._tokens[row]) - _MOST_TOKENS, 0)
        start = int(torch.randint(spare + 1, ())) if self.training else 0
        return self._tokens[row][start : start + _MOST_TOKENS]


def tune_backbone(
    backbone: Backbone,
    training: Sequence[Essay],
    validation: Sequence[Essay],
    settings: Settings,
    progress: Progress,
    checkpoints: Checkpoints | None,
) -> None:
    torch.manual_seed(settings.seed)
    tuner = _Tuner(backbone, [*training, *validation]).to(backbone.device)
    rows = np.arange(len(training) + len(validation))

    def batches(part: Rows, random: np.random.Generator) -> list[Rows]:
        learners = [random.permutation(own)[:_MOST_ESSAYS_PER_LEARNER] for own in tuner.by_author(part)]
        learners = [learners[number] for number in random.permutation(len(learners))]
        size = settings.batch_size
        return [np.concatenate(learners[start : start + size]) for start in range(0, len(learners), size)]

    def validate() -> float:
        return sum(float(tuner(batch)) for batch in batches(rows[len(training) :], np.random.default_rng(0)))

    epochs = settings.epochs or _EPOCHS
    rates = {"head.": _HEAD_RATE, "offsets": _OFFSET_RATE}
    fine_tune(
        tuner,
        lambda random: batches(rows[: len(training)], random),
        tuner,
        validate if epochs > 1 else None,
        Schedule(epochs, settings.learning_rate, rates, seed=settings.seed),
        progress,
        checkpoints,
    )
