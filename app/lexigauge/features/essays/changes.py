"""What differs between two essays, in words that a teacher can pass on."""

from typing import Literal, NamedTuple

from lexigauge.features.essays.schemas import Change
from lexigauge.ml.essay_order.style import Profile


class _Wording(NamedTuple):
    measure: Literal["length", "word_variety", "word_rarity", "sentence_length"]
    up: str
    down: str
    same: str
    figures: str
    noticeable: float
    """The smallest change worth naming, as a share of the larger value."""


_WORDINGS = (
    _Wording("length", "Longer", "Shorter", "About as long", "from {:.0f} to {:.0f} words", 0.1),
    _Wording(
        "word_variety",
        "More varied words",
        "Less varied words",
        "Words about as varied",
        "from {:.0%} to {:.0%} distinct",
        0.03,
    ),
    _Wording(
        "word_rarity", "More rare words", "Fewer rare words", "About as many rare words", "from {:.0%} to {:.0%}", 0.15
    ),
    _Wording(
        "sentence_length",
        "Longer sentences",
        "Shorter sentences",
        "Sentences about as long",
        "from {:.1f} to {:.1f} words",
        0.1,
    ),
)


def changes_between(earlier: Profile, later: Profile) -> list[Change]:
    changes = []
    for wording in _WORDINGS:
        before, after = getattr(earlier, wording.measure), getattr(later, wording.measure)
        if before is None or after is None:
            continue
        direction: Literal["up", "down", "same"] = "up" if after > before else "down"
        if abs(after - before) <= wording.noticeable * max(before, after):
            direction = "same"
        text = f"{getattr(wording, direction)}: {wording.figures.format(before, after)}."
        changes.append(
            Change(measure=wording.measure, before=before, after=after, direction=direction, description=text)
        )
    return changes
