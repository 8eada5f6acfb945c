"""Predictions while no model is active: IRT ability against the difficulty that a word's text suggests."""

import threading
from collections.abc import Sequence

import numpy as np
from cachetools import LRUCache, cached
from scipy.special import expit

from lexigauge.features.knowledge.evidence import words_of
from lexigauge.features.sessions.instruments import Instrument
from lexigauge.kit.lemmas import word_ranks
from lexigauge.ml.learner_tokens.answers import Floats, Target
from lexigauge.psychometrics.ranks import MIDDLE_RANK, RankCurve, fit_rank_curve, flattened
from lexigauge.psychometrics.scoring import Ability

_FARTHEST = 6
"""In standard deviations of ability. An item that tells learners apart poorly has a wild difficulty."""


def prior_probabilities(
    instrument: Instrument, abilities: Sequence[Ability], targets: Sequence[Target], difficulty: Floats
) -> Floats:
    """`difficulty` is the word prior's. A target that is a calibrated item of the bank has that item's own curve."""
    curve, position_of = _curve_and_items(instrument)
    theta, se = np.array([(ability.theta, ability.se) for ability in abilities]).T
    known = curve.probability_known(theta, MIDDLE_RANK * np.exp(difficulty), se)
    if columns := [column for column, target in enumerate(targets) if target in position_of]:
        items = instrument.model.items[np.array([position_of[targets[column]] for column in columns])]
        known[:, columns] = expit(flattened(items.discrimination, se[:, None]) * (theta[:, None] - items.difficulty))
    return known


@cached(LRUCache(16), lock=threading.Lock())
def _curve_and_items(instrument: Instrument) -> tuple[RankCurve, dict[Target, int]]:
    """A bank without ranks gets its curve from its own words' frequencies, which puts the prior on its scale."""
    scale, words = instrument.scale, words_of(instrument)
    positions = instrument.positions(words.item_pks)
    calibrated = scale.calibrated[positions]
    position_of = {words.targets[row]: int(positions[row]) for row in np.flatnonzero(calibrated)}
    if instrument.rank_curve or not len(positions):
        return instrument.rank_curve or RankCurve(), position_of
    rows = np.flatnonzero(calibrated | ~calibrated.any())
    items, reach = scale.items[positions[rows]], _FARTHEST * scale.prior_sd
    curve = fit_rank_curve(
        word_ranks([words.targets[row].word for row in rows], instrument.bank.language),
        items.discrimination,
        items.difficulty.clip(scale.prior_mean - reach, scale.prior_mean + reach),
        scale.difficulty_se[positions[rows]].clip(max=scale.prior_sd),
    )
    return curve, position_of
