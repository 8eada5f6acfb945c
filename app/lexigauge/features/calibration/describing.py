"""A calibration's arrays as the documents that the API and the command line give."""

from typing import Any

import numpy as np

from lexigauge.features.calibration.schemas import CalibratedItem, Summary
from lexigauge.psychometrics.calibration import Calibration, CalibrationSettings, ResponseMatrix
from lexigauge.psychometrics.calibration.settings import ENOUGH_ANSWERS
from lexigauge.psychometrics.ranks import Floats

_ANSWERS_PER_POINT = 1


def summarize(answers: ResponseMatrix, result: Calibration, settings: CalibrationSettings, engine: str) -> Summary:
    return Summary(
        model=settings.model,
        prior=settings.prior,
        engine=engine,
        log_likelihood=result.log_likelihood,
        reliability=result.reliability,
        kr20=result.kr20,
        answers=len(answers),
        sittings=np.count_nonzero(answers.lengths),
        ability_mean=result.scale.population.mean,
        ability_sd=result.scale.population.sd,
        flagged_items=sum(any(flag.code != "few_answers" for flag in flags) for flags in result.flags),
        linked_items=result.linked_items,
        iterations=result.iterations,
        converged=result.converged,
    )


def describe_items(answers: ResponseMatrix, result: Calibration) -> list[CalibratedItem]:
    names = ("discrimination", "difficulty", "guessing", "intercept")
    values = _records(
        **{name: getattr(result.items, name) for name in names},
        **{f"{name}_se": getattr(result.errors, name) for name in names},
        answers=answers.item_answers,
        share_right=answers.item_right / answers.item_answers.clip(1),
        provisional=answers.item_answers < ENOUGH_ANSWERS,
    )
    fit = result.fit
    fits = _records(rmsd=fit.rmsd, p_value=fit.p_value, infit=fit.infit, correlation=result.key.correlation)
    return [
        CalibratedItem.model_validate({**of_item, "item": item, "fit": of_fit, "flags": flags})
        for item, of_item, of_fit, flags in zip(answers.item_ids, values, fits, result.flags, strict=True)
    ]


def analyses(result: Calibration) -> list[dict[str, Any]]:
    """For each item, its observed curve as (ability, share right, answers) and its options as (answers, ability)."""
    fit, options = result.fit, result.options
    points = np.stack([fit.ability, fit.share_right, fit.answers], axis=2).round(3).tolist()
    uses = [[]] * len(points) if options is None else _plain(np.stack([options.answers, options.ability], axis=2))
    return [
        {"observed": [point for point in observed if point[2] >= _ANSWERS_PER_POINT], "options": use}
        for observed, use in zip(points, uses, strict=True)
    ]


def _records(**vectors: Any) -> list[dict[str, Any]]:
    return [dict(zip(vectors, row, strict=True)) for row in zip(*map(_plain, vectors.values()), strict=True)]


def _plain(values: Floats) -> Any:
    """JSON has no NaN."""
    plain = values.astype(object)
    plain[~np.isfinite(values)] = None
    return plain.tolist()
