"""Difficulties on the scale of `psychometrics.ranks`, from a word's text alone."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from lexigauge.features.word_prior.kind import KIND
from lexigauge.inference.client import InferenceClient
from lexigauge.kit.frequency import frequency_list_of
from lexigauge.kit.lemmas import word_ranks
from lexigauge.kit.words import WordInSentence, in_calls, pack_words
from lexigauge.psychometrics.ranks import difficulty_from_rank


def reads_senses(language: str) -> bool:
    return frequency_list_of(language) == "en"


def frequency_difficulty(language: str, words: Sequence[str]) -> NDArray[np.float64]:
    """From frequency, or from length where wordfreq lacks the language. Needs no worker, and sees no senses."""
    return difficulty_from_rank(word_ranks(words, language))


def prior_difficulty(
    inference: InferenceClient, language: str, targets: Sequence[WordInSentence]
) -> NDArray[np.float64]:
    """The best prior that the language has. English needs the worker, so call this outside any transaction."""
    if not (targets and reads_senses(language)):
        return frequency_difficulty(language, [target.word for target in targets])
    parts = [inference.call(KIND.name, "en", None, "difficulty", pack_words(part)) for part in in_calls(targets)]
    return np.concatenate(parts, dtype=np.float64)
