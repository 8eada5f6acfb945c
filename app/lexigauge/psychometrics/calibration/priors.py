"""What is believed of items before their answers are read."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from lexigauge.psychometrics import ranks
from lexigauge.psychometrics.calibration.responses import ResponseMatrix
from lexigauge.psychometrics.calibration.settings import ENOUGH_ANSWERS, CalibrationSettings
from lexigauge.psychometrics.ranks import Floats
from lexigauge.psychometrics.scoring import Mask

VAGUE_SD = 3.0
"""Spread of a difficulty about which nothing is known."""
GUESSING_SD = 0.5
"""Spread of the logit of an estimated lower asymptote."""

_USUAL_GUESSING = 0.2
_LEAST_SPREAD = 0.4
_RASCH_SPREAD = 2.0
_SLOPE_SPREAD = 0.45
_RANKED_SLOPE_SPREAD = 0.3
# Not infinite: an item that separates the learners perfectly still gets a finite estimate.
_NO_PRIOR = 100.0
# A line through a handful of items says little: the identity weighs as much as this many.
_ASSUMED_ITEMS = 5.0


@dataclass(frozen=True, eq=False)
class Starts:
    """What a bank says of each item without any answers."""

    difficulty: Floats
    difficulty_sd: Floats
    chance: Floats
    """One over the number of options; 0 where there are none."""
    on_rank_line: Mask
    """Items whose difficulty is, on average, what their frequency rank says. They anchor a ranked bank."""

    @classmethod
    def unknown(cls, items: int) -> Self:
        return cls(np.zeros(items), np.full(items, VAGUE_SD), np.zeros(items), np.zeros(items, bool))

    @property
    def informed(self) -> Mask:
        return self.difficulty_sd < VAGUE_SD


class StartLine(NamedTuple):
    """Where starting difficulties have turned out to lie on a bank's scale."""

    intercept: float = 0.0
    steepness: float = 1.0
    scatter: float = 0.0

    @classmethod
    def through(cls, start: Floats, calibrated: Floats) -> "StartLine":
        if not len(start):
            return cls()
        centred, bounded = start - start.mean(), calibrated.clip(-2 * VAGUE_SD, 2 * VAGUE_SD)
        steepness = max(float((centred @ bounded + _ASSUMED_ITEMS) / (centred @ centred + _ASSUMED_ITEMS)), 0.0)
        intercept = float((bounded - steepness * start).sum() / (len(start) + 1))
        return cls(intercept, steepness, float(np.std(bounded - steepness * start)))

    def place(self, starts: Starts) -> Starts:
        difficulty = np.where(starts.informed, self.intercept + self.steepness * starts.difficulty, starts.difficulty)
        return replace(starts, difficulty=difficulty, difficulty_sd=np.maximum(starts.difficulty_sd, self.scatter))


@dataclass(frozen=True, eq=False)
class Priors:
    """Slopes scatter round a typical slope that is itself estimated. Their spreads are shares of it."""

    typical_slope: float
    typical_slope_sd: float
    """0 fixes it, as in the Rasch model."""
    slope_sd: Floats
    """0 gives all items one slope."""
    sign: Floats
    difficulty: Floats
    difficulty_sd: Floats
    guessing: Floats
    estimates_guessing: Mask
    least_spread: float
    """Of the population, in logits of a typical item. Near zero, every difficulty would be boundless."""

    @property
    def common_slope(self) -> bool:
        return not self.slope_sd.any()

    def likeliest_spread(self, seen: float, sittings: int, slope: float) -> float:
        """The population's, given that of its posteriors.

        Elsewhere the prior on the typical slope keeps it finite. The Rasch model has none, so there it has a
        half-normal prior of its own: answers that never contradict each other would drive it to infinity.
        """
        if self.typical_slope_sd == 0:
            scale = _RASCH_SPREAD if self.least_spread else _NO_PRIOR
            seen *= float(np.sqrt(2 / (1 + np.sqrt(1 + 4 * (seen / scale) ** 2 / sittings))))
        return max(seen, self.least_spread / slope)

    def reversed_for(self, miskeyed: Mask) -> Self:
        """Expect a falling curve of these items, so that the prior does not hide what their answers show."""
        if self.common_slope:
            return self
        informative = miskeyed & (self.slope_sd < _NO_PRIOR)
        return replace(
            self,
            sign=np.where(informative, -1.0, self.sign),
            difficulty_sd=np.where(informative, VAGUE_SD, self.difficulty_sd),
            guessing=np.where(informative, 0.0, self.guessing),
            estimates_guessing=self.estimates_guessing & ~informative,
        )


def choose_priors(
    responses: ResponseMatrix, settings: CalibrationSettings, starts: Starts, *, ranked: bool, unit_slope: bool
) -> Priors:
    # Answers that are all alike have no finite maximum, so such an item keeps its prior whatever the settings say.
    constant = (responses.item_right == 0) | (responses.item_right == responses.item_answers)
    free = ~constant & (settings.prior == "none")
    spread = _RANKED_SLOPE_SPREAD if ranked else _SLOPE_SPREAD
    guessing = starting_guessing(settings, starts.chance, ranked=ranked)
    estimated = settings.model == "3pl" and settings.guessing is None and settings.prior == "weak" and not ranked
    return Priors(
        typical_slope=ranks.DISCRIMINATION if ranked else 1.0,
        typical_slope_sd=0.0
        if unit_slope
        else _NO_PRIOR
        if free.any()
        else spread * (_density(responses) if ranked else 1),
        slope_sd=np.where(free, _NO_PRIOR, spread) * (settings.model in ("2pl", "3pl")),
        sign=np.ones(len(free)),
        difficulty=starts.difficulty,
        difficulty_sd=np.where(free, _NO_PRIOR, starts.difficulty_sd),
        guessing=guessing,
        estimates_guessing=np.full(len(free), estimated),
        least_spread=_LEAST_SPREAD * (settings.prior == "weak"),
    )


def _density(responses: ResponseMatrix) -> float:
    """From 0 to 1. A few answers to each of many items understate the slope, and every size would be off with it."""
    per_item = responses.item_answers @ responses.item_answers / len(responses)
    return min(float(per_item) / (2 * ENOUGH_ANSWERS), 1.0)


def starting_guessing(settings: CalibrationSettings, chance: Floats, *, ranked: bool) -> Floats:
    if settings.guessing is not None:
        return np.full(len(chance), float(settings.guessing))
    if ranked:  # Vocabulary size counts knowing, so under every model a ranked bank keeps luck out of its curves.
        return chance
    return np.where(chance > 0, chance, _USUAL_GUESSING) * (settings.model == "3pl")
