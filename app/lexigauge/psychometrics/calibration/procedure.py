"""One whole calibration: fit, place on the scale, and judge the items."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from lexigauge.kit.errors import InvalidInputError
from lexigauge.kit.progress import Progress, no_progress, part_of
from lexigauge.psychometrics.calibration import diagnostics, em, uncertainty
from lexigauge.psychometrics.calibration.distractors import OptionChoices, option_choices
from lexigauge.psychometrics.calibration.expectation import Expectation, on_host
from lexigauge.psychometrics.calibration.flags import Flag, falls_significantly, flag_items
from lexigauge.psychometrics.calibration.linking import Anchor, MeasuredItems, find_drift
from lexigauge.psychometrics.calibration.maximization import typical_slope
from lexigauge.psychometrics.calibration.priors import Priors, StartLine, Starts
from lexigauge.psychometrics.calibration.responses import ResponseMatrix
from lexigauge.psychometrics.calibration.scales import Plan, Reference, Scale, make_plan
from lexigauge.psychometrics.calibration.settings import ENOUGH_ANSWERS, CalibrationSettings
from lexigauge.psychometrics.ranks import Floats
from lexigauge.psychometrics.response_model import Array, ItemParameters
from lexigauge.psychometrics.scoring import Mask

Engine = Callable[[ResponseMatrix, CalibrationSettings, Progress], ItemParameters]
"""Another way to estimate the items, on any scale."""


@dataclass(frozen=True)
class Calibration:
    """Vectors follow the order of the responses' `item_ids` and `sitting_ids`."""

    measured: MeasuredItems
    errors: uncertainty.StandardErrors
    fit: diagnostics.ItemFit
    key: diagnostics.KeyEvidence
    options: OptionChoices | None
    flags: list[list[Flag]]
    abilities: Floats
    ability_errors: Floats
    scale: Scale
    log_likelihood: float
    reliability: float
    kr20: float | None
    linked_items: int
    """How many common items tie it to the reference."""
    iterations: int
    converged: bool

    @property
    def items(self) -> ItemParameters:
        return self.measured.parameters

    @property
    def reference(self) -> Reference:
        """For a later calibration of the same items."""
        return Reference(self.scale, self.measured)


def calibrate(
    responses: ResponseMatrix,
    settings: CalibrationSettings | None = None,
    *,
    starts: Starts | None = None,
    reference: Reference | None = None,
    engine: Engine | None = None,
    like: Array = None,
    progress: Progress = no_progress,
) -> Calibration:
    """Estimate the items. With a `reference`, the result lies on its scale.

    The heavy steps run where the array `like` lives: give a torch tensor on a GPU to use that.
    """
    if not len(responses):
        raise InvalidInputError("there are no answers to calibrate")
    settings, starts = settings or CalibrationSettings(), starts or Starts.unknown(responses.shape[1])
    reference = None if reference and reference.is_trial else reference
    plan = make_plan(responses, settings, starts, reference)
    expectation = Expectation(responses, plan.priors.guessing, starts.chance, like)
    if engine:
        state = _adopted(expectation, plan, engine(responses, settings, part_of(progress, 0, 0.8)))
    else:
        state = _fitted(expectation, plan, progress)

    progress(0.9, "checking the items")
    drift, linked = np.zeros(responses.shape[1]), 0
    if reference and plan.link:
        link = plan.link.without(state.miskeyed)
        drift = find_drift(reference.items, state.measured, link, state.fit.estimate.population)
        if drift.any():
            state = _placed(expectation, state, plan.anchor.without(state.miskeyed | (drift != 0)))
        linked = link.without(drift != 0).items
    return _result(expectation, state, _scale_after(plan, state, starts, is_first=reference is None), drift, linked)


@dataclass(frozen=True)
class _State:
    fit: em.Fit
    priors: Priors
    measured: MeasuredItems
    key: diagnostics.KeyEvidence
    miskeyed: Mask
    abilities: Floats
    ability_errors: Floats


def _fitted(expectation: Expectation, plan: Plan, progress: Progress) -> _State:
    """Fit, and once more if items turn out miskeyed: they need another prior, and must not anchor the scale.

    A ranked bank is always fitted again, averaging over its items' errors. Treating a thousand barely measured items
    as known flattens their curves, which inflates every beginner's vocabulary size.
    """

    def run(start: em.Estimate, miskeyed: Mask, progress: Progress, covariance: Floats | None = None) -> _State:
        priors, anchor = plan.priors.reversed_for(miskeyed), plan.anchor.without(miskeyed)
        return _examined(expectation, em.fit(expectation, start, priors, anchor, progress, covariance), priors)

    suspects = plan.start.items.discrimination < 0
    first = run(plan.start, suspects, part_of(progress, 0, 0.6))
    if np.array_equal(first.miskeyed, suspects) and not plan.averages_errors:
        return first
    covariance = first.measured.covariance if plan.averages_errors else None
    second = run(first.fit.estimate, first.miskeyed, part_of(progress, 0.6, 0.9), covariance)
    return replace(second, fit=replace(second.fit, iterations=first.fit.iterations + second.fit.iterations))


def _adopted(expectation: Expectation, plan: Plan, items: ItemParameters) -> _State:
    """Another engine's items: roughly moved to the scale, and then exactly, as their population is estimated."""
    ours = plan.start.items
    stretch = typical_slope(items) / typical_slope(ours)
    items = items.rescaled(stretch, float(np.median(ours.difficulty - stretch * items.difficulty)))
    return _examined(expectation, em.fit(expectation, plan.start._replace(items=items), None, plan.anchor), plan.priors)


def _placed(expectation: Expectation, state: _State, anchor: Anchor) -> _State:
    estimate = state.fit.estimate.rescaled(*anchor.transformation(*state.fit.estimate))
    moved = replace(state.fit, estimate=estimate, posterior=expectation.posterior(*estimate))
    return _examined(expectation, moved, state.priors)


def _examined(expectation: Expectation, fit: em.Fit, priors: Priors) -> _State:
    items, posterior, responses = fit.estimate.items, fit.posterior, expectation.responses
    abilities, errors = expectation.abilities(posterior)
    variance_counts = expectation.weighted_counts(posterior, errors**2)
    information = uncertainty.observed_information(posterior, variance_counts, items, priors)
    covariance = uncertainty.item_covariances(information, items, priors)
    answers = responses.item_answers.astype(float)
    measured = MeasuredItems(items, answers, *diagnostics.respondent_abilities(posterior), covariance)
    key = diagnostics.key_evidence(posterior, variance_counts, items)
    return _State(fit, priors, measured, key, falls_significantly(responses, key), abilities, errors)


def _scale_after(plan: Plan, state: _State, starts: Starts, *, is_first: bool) -> Scale:
    items, population = state.fit.estimate
    scale = replace(plan.scale, population=population)
    if is_first and scale.origin == "population":
        scale = replace(scale, scoring_prior=population)
    if scale.origin == "ranks":
        return scale
    known = starts.informed & (state.measured.answers >= ENOUGH_ANSWERS) & ~state.miskeyed
    return replace(scale, start_line=StartLine.through(starts.difficulty[known], items.difficulty[known]))


def _result(expectation: Expectation, state: _State, scale: Scale, drift: Floats, linked: int) -> Calibration:
    responses, fit, covariance = expectation.responses, state.fit, state.measured.covariance
    if scale.origin == "population":
        covariance = uncertainty.with_scale_uncertainty(expectation, fit.estimate, state.priors, covariance)
    item_fit, answered = diagnostics.item_fit(fit.posterior), responses.lengths > 0
    options = option_choices(responses, fit.estimate.items, state.abilities, state.ability_errors)
    return Calibration(
        measured=state.measured,
        errors=uncertainty.standard_errors(fit.posterior, fit.estimate.items, state.priors, covariance),
        fit=item_fit,
        key=state.key,
        options=options,
        flags=flag_items(responses, fit.estimate.items.discrimination, state.key, options, item_fit, drift),
        abilities=state.abilities,
        ability_errors=state.ability_errors,
        scale=scale,
        log_likelihood=float(on_host(fit.posterior.log_likelihoods).sum()),
        reliability=diagnostics.marginal_reliability(state.abilities[answered], state.ability_errors[answered]),
        kr20=diagnostics.kr20(responses),
        linked_items=linked,
        iterations=fit.iterations,
        converged=fit.converged,
    )
