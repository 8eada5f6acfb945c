"""Whether an option's length tells a guesser which one is right. Length is width in print, so 猫 counts two."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

from rich.cells import cell_len

from lexigauge.features.banks.check_schemas import LengthStrategy

_STRIKING_RATIO = 2
_STRIKING_GAP = 10
_STANDARD_ERRORS = 3
# In a large bank even a lean too slight to be of use to a guesser is significant.
_USEFUL_LEAN = 0.05


class Choices(NamedTuple):
    key: str
    distractors: list[str]


def striking_length(choices: Choices) -> Literal["longer", "shorter"] | None:
    """How the key stands out from every other option, if it does."""
    key, others = cell_len(choices.key), [cell_len(option) for option in choices.distractors]
    if _dwarfs(key, max(others)):
        return "longer"
    return "shorter" if _dwarfs(min(others), key) else None


def _dwarfs(long: int, short: int) -> bool:
    return long >= _STRIKING_RATIO * short and long - short >= _STRIKING_GAP


def length_strategies(bank: Sequence[Choices]) -> list[LengthStrategy]:
    return [_strategy(bank, "longest"), _strategy(bank, "shortest")] if bank else []


def _strategy(bank: Sequence[Choices], choice: Literal["longest", "shortest"]) -> LengthStrategy:
    score = chance = variance = 0.0
    for key, distractors in bank:
        lengths = [cell_len(option) for option in (key, *distractors)]
        chosen = max(lengths) if choice == "longest" else min(lengths)
        ties, options = lengths.count(chosen), len(lengths)
        score += (lengths[0] == chosen) / ties
        chance += 1 / options
        # A key placed at random earns 1 / ties with probability ties / options.
        variance += (options - ties) / (ties * options**2)
    count = len(bank)
    return LengthStrategy(
        choice=choice, score=score / count, chance=chance / count, standard_error=math.sqrt(variance) / count
    )


def departs_from_chance(strategy: LengthStrategy) -> bool:
    """In either direction: an option that is never right can be ruled out."""
    return abs(strategy.score - strategy.chance) > max(_STANDARD_ERRORS * strategy.standard_error, _USEFUL_LEAN)
