"""What to fit."""

from dataclasses import dataclass
from typing import Literal, get_args

from lexigauge.kit.errors import InvalidInputError

Model = Literal["rasch", "1pl", "2pl", "3pl"]
Prior = Literal["weak", "none"]

ENOUGH_ANSWERS = 20
"""With fewer an item stays provisional, and no test of it can put it in quarantine."""
MOST_GUESSING = 0.6


@dataclass(frozen=True)
class CalibrationSettings:
    model: Model = "2pl"
    prior: Prior = "weak"
    guessing: float | None = None
    """Fixes the 3PL's lower asymptote. Otherwise it starts at one over the number of options, or 0.2."""

    def __post_init__(self) -> None:
        for name, value, allowed in (("model", self.model, get_args(Model)), ("prior", self.prior, get_args(Prior))):
            if value not in allowed:
                raise InvalidInputError(f'{name}: "{value}" is not known; use one of {", ".join(allowed)}')
        if self.guessing is not None and not 0 <= self.guessing <= MOST_GUESSING:
            raise InvalidInputError(f"guessing: {self.guessing} is not between 0 and {MOST_GUESSING}")
        if self.guessing and self.model != "3pl":
            raise InvalidInputError(f"guessing: the {self.model} model has none; use the model 3pl")
