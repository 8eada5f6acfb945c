"""How a bank would do as an adaptive test, tried on simulated learners before any real one takes it."""

import numpy as np
from pydantic import Field

from lexigauge.features.common.schemas import Output
from lexigauge.features.sessions.instruments import Instrument
from lexigauge.features.sessions.rules import adaptive_test, settle_rules
from lexigauge.features.sessions.schemas import SessionOptions
from lexigauge.kit.progress import Progress, no_progress
from lexigauge.psychometrics.adaptive import AdaptiveTest
from lexigauge.psychometrics.ranks import Floats
from lexigauge.psychometrics.response_model import ItemParameters, information
from lexigauge.psychometrics.scoring import Mask
from lexigauge.psychometrics.simulation import Simulation, model_responder, simulate
from lexigauge.psychometrics.stopping import Stop

_GROUP_EDGES = np.array([-np.inf, -2, -1.25, -0.5, 0.5, 1.25, 2, np.inf])
"""In standard deviations of the scoring prior."""
_SUITED_SHARE = 0.5


class Accuracy(Output):
    learners: int
    theta: float = Field(description="Their mean true ability")
    mean_items: float
    mean_se: float
    rms_error: float
    bias: float
    coverage: float = Field(description="The share of 95% intervals that hold the true ability")


class AbilityGroup(Accuracy):
    suited_items: int = Field(description="Items that give at least half of their peak information here")
    lacks_items: bool = Field(description="Whether they are fewer than a test takes, or too few to share out")


class Preview(Output):
    bank: str
    provisional: bool
    overall: Accuracy
    by_ability: list[AbilityGroup]
    stop_reasons: dict[str, int]
    items: int
    items_used: int
    exposure_cap: float
    highest_exposure: float
    most_shown: dict[str, float]


def preview_bank(
    instrument: Instrument,
    options: SessionOptions,
    learners: int,
    random: np.random.Generator,
    progress: Progress = no_progress,
) -> Preview:
    """The items' true difficulties are drawn within their errors, so that a provisional bank is not flattered."""
    test, scale = adaptive_test(instrument, settle_rules(instrument, options)), instrument.scale
    difficulty = random.normal(scale.items.difficulty, np.where(scale.selectable, scale.difficulty_se, 0))
    truth = ItemParameters(scale.items.discrimination, difficulty, scale.items.guessing)
    standard = random.normal(size=learners)
    theta = scale.prior_mean + scale.prior_sd * standard
    result = simulate(test, learners, model_responder(theta, truth, random), random, progress)

    group = np.digitize(standard, _GROUP_EDGES)
    rates = result.exposure_rates(len(instrument.items))
    reasons, counts = np.unique(result.stop, return_counts=True)
    return Preview(
        bank=instrument.bank.id,
        provisional=scale.provisional,
        overall=_accuracy(theta, result, np.ones(learners, dtype=bool)),
        by_ability=[_ability_group(test, theta, result, group == number) for number in np.unique(group)],
        stop_reasons={Stop(reason).name.lower(): count for reason, count in zip(reasons, counts, strict=True)},
        items=test.pool.size,
        items_used=int(np.count_nonzero(rates)),
        exposure_cap=test.cap,
        highest_exposure=rates.max(),
        most_shown={instrument.items[index].id: rates[index] for index in np.argsort(-rates)[:5] if rates[index]},
    )


def _accuracy(theta: Floats, result: Simulation, chosen: Mask) -> Accuracy:
    error, se = (result.theta - theta)[chosen], result.se[chosen]
    return Accuracy(
        learners=len(error),
        theta=theta[chosen].mean(),
        mean_items=result.lengths[chosen].mean(),
        mean_se=se.mean(),
        rms_error=np.sqrt(np.mean(error**2)),
        bias=error.mean(),
        coverage=float(np.mean(np.abs(error) <= 1.96 * se)),
    )


def _ability_group(test: AdaptiveTest, theta: Floats, result: Simulation, chosen: Mask) -> AbilityGroup:
    accuracy, model = _accuracy(theta, result, chosen), test.pool.model
    curves = information(np.append(accuracy.theta, model.grid), model.items[test.pool.selectable])
    suited = int(np.sum(curves[:, 0] >= _SUITED_SHARE * curves.max(axis=1)))
    needed = accuracy.mean_items * max(1, chosen.mean() / test.cap)
    return AbilityGroup(**dict(accuracy), suited_items=suited, lacks_items=suited < needed)
