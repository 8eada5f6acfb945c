"""Which scale a calibration is placed on, and what it starts from."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from lexigauge.psychometrics import ranks
from lexigauge.psychometrics.calibration.em import Estimate
from lexigauge.psychometrics.calibration.expectation import Population
from lexigauge.psychometrics.calibration.first_guess import resumed, rough_items
from lexigauge.psychometrics.calibration.linking import Anchor, MeasuredItems
from lexigauge.psychometrics.calibration.priors import Priors, StartLine, Starts, choose_priors
from lexigauge.psychometrics.calibration.responses import ResponseMatrix
from lexigauge.psychometrics.calibration.settings import ENOUGH_ANSWERS, CalibrationSettings
from lexigauge.psychometrics.response_model import ItemParameters
from lexigauge.psychometrics.scoring import Mask

Origin = Literal["population", "starts", "ranks"]
"""What defined a scale: its first learners as N(0, 1), its items' starting difficulties, or their frequency ranks."""

_FEWEST_RANKED = 5
_FEWEST_FOR_A_SCALE = 8


@dataclass(frozen=True)
class Scale:
    """What a bank keeps from its first calibration on, and where its learners and new items lie now."""

    origin: Origin
    scoring_prior: Population
    population: Population
    unit_slope: bool
    """Whether the unit is the Rasch model's logit."""
    start_line: StartLine


@dataclass(frozen=True)
class Reference:
    """The calibration in use, item for item beside the new answers. An item that it did not see has no answers."""

    scale: Scale
    items: MeasuredItems

    @property
    def is_trial(self) -> bool:
        """A scale that a handful of people defined can be three times too wide, and is not worth keeping."""
        return self.scale.origin == "population" and bool(0 < self.items.answers.max(initial=0) < _FEWEST_FOR_A_SCALE)


@dataclass(frozen=True)
class Plan:
    scale: Scale
    anchor: Anchor
    link: Anchor | None
    """To the calibration in use. It is the anchor too, unless a ranked bank is still settling."""
    priors: Priors
    start: Estimate
    averages_errors: bool


def is_ranked(starts: Starts) -> bool:
    return bool(starts.on_rank_line.sum() >= np.clip(len(starts.on_rank_line) / 3, _FEWEST_RANKED, ranks.ENOUGH_RANKS))


def provisional_scale(starts: Starts) -> Scale:
    prior = Population(0.0, ranks.PRIOR_SD if is_ranked(starts) else 1.0)
    return Scale("ranks" if is_ranked(starts) else "starts", prior, prior, False, StartLine())


def make_plan(
    responses: ResponseMatrix, settings: CalibrationSettings, starts: Starts, reference: Reference | None
) -> Plan:
    scale = reference.scale if reference else _first_scale(responses, settings, starts)
    # On a scale with another unit, the Rasch model's one slope is whatever that unit makes it.
    scale = replace(scale, unit_slope=scale.unit_slope and settings.model == "rasch")
    expected = _expected_difficulties(responses, starts, scale, is_first=reference is None)
    priors = choose_priors(responses, settings, expected, ranked=scale.origin == "ranks", unit_slope=scale.unit_slope)
    by_population = Anchor(scale.population, slope=1.0 if scale.unit_slope else None)
    start = rough_items(responses, priors, None if scale.origin == "ranks" else scale.population)

    link = None
    if reference:
        old = reference.items
        usable = (responses.item_answers > 0) & (old.parameters.discrimination > 0)
        link = replace(by_population, targets=old.parameters, abilities=old.respondents, weights=old.answers * usable)
        start = resumed(start, old, priors)
    anchor = link or by_population
    if scale.origin == "ranks" and not _is_settled(starts, reference):
        by_ranks = _to_starts(responses, starts, priors, by_population, starts.on_rank_line)
        anchor = by_ranks if by_ranks.items else anchor
    elif scale.origin == "starts" and not reference:
        anchor = _to_starts(responses, starts, priors, replace(by_population, slope=1.0), starts.informed)
    return Plan(
        scale,
        anchor,
        link,
        priors,
        Estimate(start, scale.population),
        scale.origin == "ranks" and settings.prior == "weak",
    )


def _first_scale(responses: ResponseMatrix, settings: CalibrationSettings, starts: Starts) -> Scale:
    scale = provisional_scale(starts)
    if scale.origin == "ranks":
        return scale
    # A few answers to each of many items cannot place them, so they stay on the scale on which they started.
    answers = responses.item_answers
    sparse = np.median(answers[answers > 0]) < ENOUGH_ANSWERS and starts.informed[answers > 0].mean() > 0.5
    origin: Origin = "starts" if sparse and settings.prior == "weak" else "population"
    return replace(scale, origin=origin, unit_slope=settings.model == "rasch")


def _expected_difficulties(responses: ResponseMatrix, starts: Starts, scale: Scale, *, is_first: bool) -> Starts:
    """Off the rank scale, starting difficulties guide only items with few answers, and only once they are placed."""
    if scale.origin == "ranks":
        return starts
    placed, vague = scale.start_line.place(starts), Starts.unknown(len(starts.difficulty))
    guided = (responses.item_answers < ENOUGH_ANSWERS) & (scale.origin == "starts" or not is_first)
    return replace(
        starts,
        difficulty=np.where(guided, placed.difficulty, vague.difficulty),
        difficulty_sd=np.where(guided, placed.difficulty_sd, vague.difficulty_sd),
    )


def _is_settled(starts: Starts, reference: Reference | None) -> bool:
    """Until half of its ranked items are calibrated, a bank's ranks say more of the scale than its last version."""
    if reference is None:
        return False
    return bool(2 * (reference.items.answers[starts.on_rank_line] >= ENOUGH_ANSWERS).sum() >= starts.on_rank_line.sum())


def _to_starts(responses: ResponseMatrix, starts: Starts, priors: Priors, base: Anchor, used: Mask) -> Anchor:
    """On average, a learner whose ability is an item's starting difficulty has an even chance of knowing it."""
    targets = ItemParameters(np.full(len(used), priors.typical_slope), starts.difficulty, priors.guessing)
    weights = (used & (responses.item_answers > 0)).astype(float)
    return replace(base, targets=targets, abilities=starts.difficulty[:, None], weights=weights)
