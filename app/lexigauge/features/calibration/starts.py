"""Where each item starts before anyone has answered it."""

from collections.abc import Mapping, Sequence

import numpy as np

from lexigauge.features.banks.schemas import Item
from lexigauge.features.word_prior.service import frequency_difficulty, prior_difficulty, reads_senses
from lexigauge.inference.client import InferenceClient
from lexigauge.kit.errors import LexigaugeError
from lexigauge.ml.learner_tokens.answers import Target
from lexigauge.psychometrics import ranks
from lexigauge.psychometrics.calibration.priors import VAGUE_SD, Starts

_GIVEN_SD = 0.5
_TEXT_SD = 0.8
# "The" is no easier to a test than any other word that everybody knows.
_TEXT_RANGE = 3.0


def starts_of(items: Sequence[Item], language: str, predicted: Mapping[int, float]) -> Starts:
    """From the given difficulty, else the rank, else what was `predicted` from the text, else the word's frequency."""
    unplaced = [item for item in items if _has_only_text(item) and item.pk not in predicted]
    by_frequency = frequency_difficulty(language, [item.word or "" for item in unplaced]) if unplaced else np.empty(0)
    frequency = dict(zip((item.pk for item in unplaced), by_frequency, strict=True))
    placed = [_start(item, predicted.get(item.pk), frequency.get(item.pk)) for item in items]
    difficulty, spread = np.array(placed, dtype=np.float64).reshape(-1, 2).T
    on_line = [item.rank is not None and item.sense != "atypical" for item in items]
    return Starts(difficulty, spread, chances([item.options for item in items]), np.array(on_line, dtype=bool))


def chances(options: Sequence[Sequence[str]]) -> ranks.Floats:
    return np.array([1 / len(choices) if len(choices) > 1 else 0.0 for choices in options])


def predict_from_text(inference: InferenceClient, language: str, items: Sequence[Item]) -> dict[int, float]:
    """Difficulties read from the word in its sentence. Without a model or a worker there are none."""
    readable = {
        item.pk: Target.locate(item.word, item.sentence, item.start)
        for item in items
        if item.word and item.sentence and _has_only_text(item)
    }
    if not readable or not reads_senses(language):
        return {}
    try:
        return dict(zip(readable, prior_difficulty(inference, language, list(readable.values())).tolist(), strict=True))
    except LexigaugeError:
        return {}


def _has_only_text(item: Item) -> bool:
    return item.difficulty is None and item.rank is None and bool(item.word)


def _start(item: Item, predicted: float | None, by_frequency: float | None) -> tuple[float, float]:
    if item.difficulty is not None:
        return item.difficulty, _GIVEN_SD
    if item.rank is not None:
        difficulty, spread = float(ranks.difficulty_from_rank(item.rank)), ranks.SCATTER
    elif (by_text := by_frequency if predicted is None else predicted) is not None:
        difficulty, spread = min(max(by_text, -_TEXT_RANGE), _TEXT_RANGE), _TEXT_SD
    else:
        return 0.0, VAGUE_SD
    if item.sense == "atypical":
        return difficulty + ranks.ATYPICAL_SHIFT, ranks.ATYPICAL_SCATTER
    return difficulty, spread
