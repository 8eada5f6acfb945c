"""From scores to an order. P(a before b) = sigmoid(score of b - score of a) (Bradley and Terry 1952)."""

import numpy as np

from lexigauge.ml.essay_order.corpus import Floats


def order_probability(ascending: Floats) -> float:
    """The chance that this whole order is the true one (Plackett 1975): the latest is drawn first, and so on."""
    rivals = [np.exp(ascending[: place + 1] - score).sum() for place, score in enumerate(ascending)]
    return float(1 / np.prod(rivals))


def scores_from_logits(logits: Floats) -> Floats:
    """The scores, summing to zero, whose differences are nearest `logits[a, b]`, the log odds of a before b."""
    return np.asarray(logits.mean(axis=0))


def log_losses(margins: Floats) -> Floats:
    """The loss on each pair, given the log odds of its true order."""
    return np.asarray(np.logaddexp(0, -margins))


def hits(margins: Floats) -> Floats:
    """1 for a pair put in its true order, 0 for the reverse, and a half for a tie."""
    return np.asarray((np.sign(margins) + 1) / 2)
