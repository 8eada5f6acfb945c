"""The calibration job."""

from collections.abc import Callable
from functools import partial

import numpy as np

from lexigauge.features.banks.items import current_items
from lexigauge.features.calibration import queries
from lexigauge.features.calibration.answers import stored_answers
from lexigauge.features.calibration.describing import summarize
from lexigauge.features.calibration.engines import array_on_gpu, load_engine
from lexigauge.features.calibration.quarantine import quarantine_details
from lexigauge.features.calibration.scale import build_scale
from lexigauge.features.calibration.schemas import CalibrationOptions
from lexigauge.features.calibration.starts import predict_from_text, starts_of
from lexigauge.features.registry.kinds import ModelSource, Predictor, Trained, TrainingRun
from lexigauge.features.registry.promotion import FEWEST_UNITS, Comparison
from lexigauge.kit.errors import InvalidInputError
from lexigauge.kit.progress import part_of
from lexigauge.psychometrics.calibration import Calibration, CalibrationSettings, ResponseMatrix, calibrate
from lexigauge.psychometrics.calibration.expectation import Population
from lexigauge.psychometrics.calibration.holdout import hold_out, losses
from lexigauge.psychometrics.calibration.screening import without_blank_sittings
from lexigauge.psychometrics.calibration.settings import ENOUGH_ANSWERS
from lexigauge.psychometrics.ranks import items_for_size
from lexigauge.psychometrics.response_model import ItemParameters


def train(run: TrainingRun) -> Trained:
    bank, version, options = run.bank, run.active.version, run.options
    assert bank is not None
    run.progress(0, "reading the answers")
    with run.context.database.read() as connection:
        items = current_items(connection, bank)
        active = queries.read_calibration(connection, version, items) if version else None
        answers, _ = stored_answers(connection, bank, items, with_choices=any(item.options for item in items))

    run.progress(0.3, "reading the items")
    predicted = active.predicted if active else {}
    rare = (item for item, count in zip(items, answers.item_answers, strict=True) if count < ENOUGH_ANSWERS)
    unread = [item for item in rare if item.pk not in predicted]
    predicted = predicted | predict_from_text(run.context.inference, bank.language, unread)
    starts = starts_of(items, bank.language, predicted)
    in_use = build_scale(items, starts, version, active)
    typical = np.array([item.sense != "atypical" for item in items], dtype=bool)
    gives_sizes = in_use.rank_anchored or items_for_size(in_use.ranks, typical).any()
    counts_guessing = bool(gives_sizes and starts.chance.any())
    # A bank that got its ranks late must not inherit a model without guessing.
    outgrown = counts_guessing and not in_use.rank_anchored and not in_use.items.guessing.any()
    settings = _settings(options, None if outgrown else active, counts_guessing=counts_guessing)
    if in_use.rank_anchored and len(answers):
        answers = without_blank_sittings(answers, in_use.items, Population(in_use.prior_mean, in_use.prior_sd))
    fit = partial(
        calibrate,
        settings=settings,
        starts=starts,
        reference=active.reference if active else None,
        engine=load_engine(options.engine),
        like=array_on_gpu(len(answers)),
    )
    result = fit(answers, progress=part_of(run.progress, 0.35, 0.7))
    comparison = None
    if active:
        refit = partial(fit, progress=part_of(run.progress, 0.7, 0.95))
        comparison = _compare(answers, active.last_sitting, refit, in_use.items)

    rows = queries.estimate_rows(items, answers, result, predicted)
    details = queries.version_details(result, settings, max(answers.sitting_ids))
    return Trained(
        metrics=summarize(answers, result, settings, options.engine).model_dump(),
        details=details | quarantine_details(items, result.flags),
        comparison=comparison,
        write_rows=partial(queries.store_estimates, rows=rows),
    )


def load(source: ModelSource) -> Predictor:
    """The API scores from the stored rows, so the worker has nothing to serve."""
    return {}


def _settings(
    options: CalibrationOptions, active: queries.StoredCalibration | None, *, counts_guessing: bool
) -> CalibrationSettings:
    if counts_guessing and options.engine == "py-irt":
        raise InvalidInputError("engine: py-irt cannot keep lucky guesses out of a ranked bank's sizes; use em")
    if options.model or options.guessing is not None:
        return CalibrationSettings(options.model or "3pl", options.prior, options.guessing)
    if active and options.engine == "em":
        return CalibrationSettings(active.settings.model, options.prior, active.settings.guessing)
    return CalibrationSettings("3pl" if counts_guessing else "2pl", options.prior)


def _compare(
    answers: ResponseMatrix, last_seen: int, fit: Callable[[ResponseMatrix], Calibration], rival: ItemParameters
) -> Comparison | None:
    """The stored version uses every answer, so a twin that is fitted without some new sittings stands in for it."""
    held = hold_out(np.asarray(answers.sitting_ids) > last_seen)
    if held.sum() < FEWEST_UNITS:
        return None
    twin, unseen = fit(answers.of_sittings(~held)), answers.of_sittings(held)
    return Comparison(*(losses(unseen, items, twin.scale.population) for items in (twin.items, rival)))
