"""The expected number of lemmas known, from the posterior over ability and the bank's curve of knowing by rank."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.polynomial.hermite_e import hermegauss

from lexigauge.psychometrics.ranks import Floats, RankCurve
from lexigauge.psychometrics.scoring import Mask, ScoringModel
from lexigauge.psychometrics.sittings import Answers

BAND_WIDTH = 1000
INTERVAL = 0.9
_RANKS_PER_BAND = 25
_SLOPE_NODES, _SLOPE_WEIGHTS = hermegauss(5)
# A curve flatter than assumed misleads more than a steeper one, so the nodes lean that way.
_SLOPE_LEAN = -0.35
_BEGINNERS_WIDTH = 2.5
# Smaller log weights would be subnormal numbers, which are slow.
_NEGLIGIBLE = -60.0

# Milton and Alexiou (2009), "Vocabulary size and the Common European Framework of Reference for Languages": the lowest
# X-Lex score of each level, for English. X-Lex counts the lemmas known among the 5,000 commonest, and so do we here.
_CEFR_FLOORS = {"A1": 0, "A2": 1500, "B1": 2750, "B2": 3250, "C1": 3750, "C2": 4500}
_CEFR_BANDS = 5


@dataclass(frozen=True)
class Size:
    estimate: int
    low: int
    high: int
    mastery: Floats
    """The share known of each band of 1,000 lemmas."""

    @property
    def english_cefr_level(self) -> str | None:
        if len(self.mastery) < _CEFR_BANDS:
            return None
        known = self.mastery[:_CEFR_BANDS].sum() * BAND_WIDTH
        return [level for level, floor in _CEFR_FLOORS.items() if known >= floor][-1]


@dataclass(frozen=True, eq=False)
class SizeModel:
    scoring: ScoringModel
    curve: RankCurve
    counts: Mask
    """The items that speak to size. An atypical sense does not: missing it says little about the lemma."""

    @cached_property
    def _slopes(self) -> Floats:
        """How much steeper than assumed the curve may be. The answers weigh these along with ability."""
        return np.asarray(np.exp(self.curve.slope_uncertainty * (_SLOPE_NODES + _SLOPE_LEAN)))

    @cached_property
    def _mastery(self) -> Floats:
        """Pairs of slope and ability, by bands."""
        step = BAND_WIDTH / _RANKS_PER_BAND
        ranks = np.arange(step / 2, self.curve.lemmas, step)
        curves = [replace(self.curve, slope=self.curve.slope * slope) for slope in self._slopes]
        known = np.concatenate([curve.probability_known(self.scoring.grid, ranks) for curve in curves])
        return np.asarray(known.reshape(len(known), -1, _RANKS_PER_BAND).mean(axis=2))

    @cached_property
    def _ladder(self) -> tuple[Floats, Floats]:
        """Rising sizes, and for each pair of slope and ability the share of its grid cell that lies below each.

        Taken as points, the pairs would make sizes jump by a tenth from one node to the next and stand still between.
        """
        lemmas = self._mastery.sum(axis=1).reshape(len(self._slopes), -1) * BAND_WIDTH
        nodes = np.arange(lemmas.shape[1])
        rungs = np.interp(np.arange(0, nodes[-1] + 0.5, 0.5), nodes, lemmas[len(lemmas) // 2])
        shares = [(np.interp(rungs, of_slope, nodes) - nodes[:, None] + 0.5).clip(0, 1) for of_slope in lemmas]
        # Sheppard's correction takes back the variance that spreading each node over its cell adds.
        bends = np.diff(np.pad(shares, ((0, 0), (1, 1), (0, 0)), mode="edge"), 2, axis=1)
        return rungs, np.concatenate(shares - bends / 24)

    def _wider_for_beginners(self, log_prior: Floats) -> Floats:
        """Where the prior is the population's, and not a link to an earlier sitting, widen its lower half.

        Few items are easy enough for beginners, and a guess says less than "I don't know". So the full pull of that
        prior would lift a beginner who guesses well above one who abstains.
        """
        model = self.scoring
        is_first = (log_prior == model.log_prior).all(axis=(-2, -1), keepdims=True)
        below = np.minimum(model.grid - model.prior_mean, 0) / model.prior_sd
        return np.asarray(log_prior + is_first * (1 - _BEGINNERS_WIDTH**-2) * below**2 / 2)

    def sizes(self, answers: Answers, log_prior: Floats) -> list[Size]:
        """A size for each sitting, given each one's prior over tendencies and abilities."""
        counted = answers.where(self.counts[answers.position])
        log_prior = self._wider_for_beginners(log_prior)
        # Single precision is twice as fast, and its error is under a lemma in a test of usual length.
        joint = np.stack([counted.log_likelihood(self.scoring, slope, np.float32) for slope in self._slopes], axis=1)
        joint += log_prior[..., None, :, :].astype(np.float32)
        joint -= joint.max(axis=(1, 2, 3), keepdims=True)
        np.exp(joint.clip(min=_NEGLIGIBLE, out=joint), out=joint)
        weights = joint.sum(axis=2) * _SLOPE_WEIGHTS[:, None]
        weights = weights.reshape(answers.sittings, len(self._mastery))
        weights /= weights.sum(axis=1, keepdims=True)

        rungs, share_below = self._ladder
        sizes = []
        for mastery, cumulative in zip(weights @ self._mastery, weights @ share_below, strict=True):
            # The median, since the mean of so skewed a posterior would reward a beginner for guessing.
            quantiles = np.interp([0.5, (1 - INTERVAL) / 2, (1 + INTERVAL) / 2], cumulative, rungs)
            estimate, low, high = map(round, quantiles)
            sizes.append(Size(estimate, low, high, mastery))
        return sizes
