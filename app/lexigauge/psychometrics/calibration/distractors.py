"""Who chooses which option."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from lexigauge.psychometrics.calibration.responses import ResponseMatrix
from lexigauge.psychometrics.ranks import Floats
from lexigauge.psychometrics.response_model import ItemParameters
from lexigauge.psychometrics.scoring import Integers

_FEWEST_CHOOSERS = 3


@dataclass(frozen=True)
class OptionChoices:
    """Items by options, in each item's own order."""

    answers: Integers
    ability: Floats
    """The choosers' mean ability on the other items; NaN where nobody chose the option."""
    lead: Floats
    """How far a wrong option's choosers are ahead of the key's, in standard errors. 0 for the key."""
    key_answers: Integers
    """Per item."""


def option_choices(
    responses: ResponseMatrix, items: ItemParameters, abilities: Floats, errors: Floats
) -> OptionChoices | None:
    if responses.choice is None or not (chosen := responses.choice >= 0).any():
        return None
    item, sitting, right = responses.item[chosen], responses.sitting[chosen], responses.right[chosen]
    asked, theta = items[item], abilities[sitting]
    known = expit((asked.discrimination * (theta - asked.difficulty)).clip(-30, 30))
    if_right = (1 - known) * (1 - asked.guessing / (asked.guessing + (1 - asked.guessing) * known))
    # The answer's own pull on the ability is taken out, or the key's choosers would always look abler.
    elsewhere = theta - errors[sitting] ** 2 * asked.discrimination * np.where(right, if_right, -known)

    width = int(responses.choice.max()) + 1
    cell = item * width + responses.choice[chosen]
    answers, correct, total, squares = (
        np.bincount(cell, weights, len(items) * width).reshape(-1, width)
        for weights in (None, right, elsewhere, elsewhere**2)
    )
    mean, is_key = total / answers.clip(1), correct > 0
    within = (squares - total * mean).sum(axis=1) / (answers.sum(axis=1) - (answers > 0).sum(axis=1)).clip(1)
    key_answers = (answers * is_key).sum(axis=1)
    key_mean = (total * is_key).sum(axis=1) / key_answers.clip(1)
    error = np.sqrt(within.clip(1e-3)[:, None] * (1 / answers.clip(1) + 1 / key_answers.clip(1)[:, None]))
    comparable = ~is_key & (answers >= _FEWEST_CHOOSERS) & (key_answers >= _FEWEST_CHOOSERS)[:, None]
    lead = np.where(comparable, (mean - key_mean[:, None]) / error, 0.0)
    return OptionChoices(answers, np.where(answers > 0, mean, np.nan), lead, key_answers)
