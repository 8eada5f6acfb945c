"""Judging a model on learners that it has not seen."""

from collections.abc import Sequence, Set
from typing import Any

import numpy as np

from lexigauge.kit.metrics import group_means, group_sums, resampled_interval
from lexigauge.ml.essay_order import corpus
from lexigauge.ml.essay_order.corpus import Essay, Floats, Pairs
from lexigauge.ml.essay_order.ordering import hits, log_losses

MOST_TRAINING_ESSAYS = 10_000
"""The head's memory grows with the square of this: about 3 GB at the limit."""

_HELD_OUT_ONE_IN = 5


def hold_out(essays: Sequence[Essay]) -> tuple[list[Essay], list[Essay]]:
    """Training essays and held-out ones. A learner's side depends on their name alone, so it is the same for
    every version, and an old version can be compared with a new one. Too few essays to split all go to training.
    """
    held = np.array([corpus.fingerprint(essay.author) % _HELD_OUT_ONE_IN == 0 for essay in essays], dtype=bool)
    training, unseen = corpus.select(essays, ~held), corpus.select(essays, held)
    if not corpus.is_trainable(training):
        training, unseen = list(essays), []
    training = _at_most(training, MOST_TRAINING_ESSAYS)
    seen = {corpus.fingerprint(essay.text) for essay in training}
    return training, _at_most(unseen_by(unseen, seen), MOST_TRAINING_ESSAYS // 4)


def unseen_by(essays: Sequence[Essay], seen: Set[int]) -> list[Essay]:
    """The essays of those learners of whom a model has seen no essay."""
    known = {essay.author for essay in essays if corpus.fingerprint(essay.text) in seen}
    return [essay for essay in essays if essay.author not in known]


def learner_means(essays: Sequence[Essay], pairs: Pairs, values: Floats) -> Floats:
    """The mean of a value per pair for each learner, since one learner's pairs are not independent."""
    return group_means([essays[row].author for row in pairs.earlier], values)


def summarise(essays: Sequence[Essay], pairs: Pairs, margins: Floats) -> dict[str, Any]:
    """Accuracy with its 95% interval by learner, beside the guess that the longer essay is the later."""
    lengths = np.array([len(essay.text.split()) for essay in essays], dtype=np.float64)
    counts = group_sums([essays[row].author for row in pairs.earlier], hits(margins), 1)
    return {
        "held_out_pairs": len(pairs),
        "held_out_learners": len(counts),
        "accuracy": float(hits(margins).mean()),
        "accuracy_interval": resampled_interval(counts, np.divide),
        "longer_is_later_accuracy": float(hits(lengths[pairs.later] - lengths[pairs.earlier]).mean()),
        "log_loss": float(log_losses(margins).mean()),
    }


def _at_most(essays: list[Essay], count: int) -> list[Essay]:
    """A sample that keeps each learner's essays together."""
    if len(essays) <= count:
        return essays
    return sorted(essays, key=lambda essay: corpus.fingerprint(f"sample {essay.author}"))[:count]
