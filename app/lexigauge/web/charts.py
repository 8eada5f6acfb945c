"""Each chart of the pages, made from what a service gave."""

from collections.abc import Sequence
from datetime import datetime

from lexigauge.features.calibration.schemas import ItemAnalysis
from lexigauge.features.essays.schemas import WritingHistory
from lexigauge.features.knowledge.schemas import EmbeddingAnalysis
from lexigauge.features.reports.schemas import SittingReport, Standing
from lexigauge.features.senses.schemas import SensePair
from lexigauge.features.sessions.schemas import BandMastery
from lexigauge.web.plots import Axis, Plot, Point, date_axis, number_axis, share_axis, tight_axis
from lexigauge.web.rendering import number, percent, words

_Z_90 = 1.645
_SECONDS_A_DAY = 86_400


def result_of(tested: Standing | SittingReport) -> tuple[float, tuple[float, float]]:
    """Vocabulary size where the bank gives one, else ability, with its 90% interval."""
    if size := tested.vocabulary_size:
        return size.estimate, (size.low, size.high)
    theta, margin = tested.ability.theta, _Z_90 * tested.ability.se
    return theta, (theta - margin, theta + margin)


def result_axis(tested: Sequence[Standing | SittingReport]) -> Axis:
    ends = [end for one in tested for end in result_of(one)[1]]
    if tested[0].vocabulary_size:
        return number_axis("Words known", [0, *ends], words)
    return number_axis("Ability", ends)


def growth(history: Sequence[SittingReport]) -> Plot | None:
    if len(history) < 2:
        return None
    dots = []
    for sitting in history:
        value, interval = result_of(sitting)
        dots.append(Point(_ordinal(sitting.started_at), value, interval=interval))
    y = result_axis(history)
    told = f"{y.title} over {len(dots)} tests, from {y.spell(dots[0].y)} to {y.spell(dots[-1].y)}."
    return Plot(told, date_axis([dot.x for dot in dots]), y, dots, line=dots)


def _ordinal(time: datetime) -> float:
    return time.toordinal() + time.timestamp() % _SECONDS_A_DAY / _SECONDS_A_DAY


def bands(mastery: Sequence[BandMastery]) -> Plot | None:
    if not mastery:
        return None
    names = [f"{number(band.first_rank)} to {number(band.last_rank)}" for band in mastery]
    every = max(1, len(mastery) // 4)
    ticks = [(end, number(mastery[end - 1].last_rank)) for end in range(every, len(mastery) + 1, every)]
    x = Axis("Frequency rank, commonest first", 0, len(mastery), [(0, "1"), *ticks], lambda end: names[int(end) - 1])
    first, last = (percent(band.known) for band in (mastery[0], mastery[-1]))
    told = f"Words known by frequency band: {first} of the commonest, {last} of the rarest."
    bars = [Point(end, band.known) for end, band in enumerate(mastery, 1)]
    return Plot(told, x, share_axis("Share known"), bars=bars)


def writing(history: WritingHistory) -> Plot | None:
    dots = [Point(essay.written.toordinal(), essay.score) for essay in history.essays if essay.score is not None]
    if len(dots) < 2:
        return None
    y = number_axis("Writing score", (dot.y for dot in dots))
    told = f"Writing score over {len(dots)} essays, from {y.spell(dots[0].y)} to {y.spell(dots[-1].y)}."
    return Plot(told, date_axis([dot.x for dot in dots]), y, dots, line=dots)


def item_curve(item: ItemAnalysis) -> Plot:
    line = [Point(point.theta, point.probability) for point in item.curve]
    dots = [Point(point.theta, point.share_right, number(point.answers)) for point in item.observed]
    told = f"The chance of a right answer goes from {percent(line[0].y)} to {percent(line[-1].y)} as ability rises."
    x = tight_axis("Ability", [point.x for point in line + dots])
    return Plot(told, x, share_axis("Share right"), dots, line, names="Answers")


def senses(pairs: Sequence[SensePair], measure: str) -> Plot:
    """`measure` is difficulty or discrimination."""
    dots = [Point(getattr(pair.typical, measure), getattr(pair.atypical, measure), pair.word) for pair in pairs]
    values = [value for dot in dots for value in (dot.x, dot.y)]
    x, y = (number_axis(f"{sense} sense's {measure}", values) for sense in ("Typical", "Atypical"))
    told = f"The atypical sense has the higher {measure} in {sum(dot.y > dot.x for dot in dots)} of {len(dots)} words."
    return Plot(told, x, y, dots, guide=[Point(x.low, x.low), Point(x.high, x.high)], names="Word")


def embeddings(analysis: EmbeddingAnalysis) -> Plot | None:
    dots = [Point(point.theta, point.score, point.learner) for point in analysis.points]
    if not dots:
        return None
    x = number_axis("IRT ability", (dot.x for dot in dots))
    y = number_axis("Embedding ability", (dot.y for dot in dots))
    return Plot(f"Embedding ability against IRT ability for {len(dots)} learners.", x, y, dots, names="Learner")
