"""What the prior sees of a word in a sentence."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray

from lexigauge.kit.frequency import zipf
from lexigauge.kit.lemmas import form_rank, word_ranks
from lexigauge.kit.words import WordInSentence
from lexigauge.ml.learner_tokens.answers import Target
from lexigauge.ml.word_states import WordReader

ENCODER = "sentence-transformers/all-mpnet-base-v2"
LAYERS = (4, 6)

Floats = NDArray[np.float32]

_CACHE_BYTES = 48 * 2**20
# Frequency does not act in a straight line, so it enters with a bend at each of these.
_ZIPF_BENDS = (2, 3, 4, 5)
_LOG_RANK_BENDS = (6, 7, 8, 9, 10)


@dataclass(frozen=True)
class Inputs:
    """`ranks`, `surface` and `alone` have a row per distinct form; `form` and `in_context` a row per target."""

    ranks: NDArray[np.float64]
    """Midway between the lemma's and the form's own, since "elder" is no easy word for being a form of "old"."""
    surface: Floats
    alone: Floats
    form: NDArray[np.intp]
    in_context: Floats

    def select(self, rows: NDArray[np.intp]) -> "Inputs":
        kept, form = np.unique(self.form[rows], return_inverse=True)
        return Inputs(self.ranks[kept], self.surface[kept], self.alone[kept], form, self.in_context[rows])


def open_reader(device: torch.device) -> WordReader:
    return WordReader(ENCODER, lambda _: LAYERS, device, _CACHE_BYTES)


def read_inputs(reader: WordReader, targets: Sequence[WordInSentence]) -> Inputs:
    index: dict[str, int] = {}
    form = np.array([index.setdefault(_form(target), len(index)) for target in targets], dtype=np.intp)
    ranks, surface, alone = read_forms(reader, list(index))
    # Most of a new text's words were in the last ones, so the cache is left to them.
    return Inputs(ranks, surface, alone, form, reader.word_states(targets, remember=False))


def read_forms(reader: WordReader, forms: Sequence[str]) -> tuple[NDArray[np.float64], Floats, Floats]:
    """Ranks, surface features and states of words with no sentence."""
    ranks = word_ranks(forms, "en")
    surface = np.array([_surface(form, rank) for form, rank in zip(forms, ranks, strict=True)], dtype=np.float32)
    between = np.sqrt(ranks * [form_rank(form, "en") for form in forms])
    return between, surface, reader.word_states([Target(form, form, 0, len(form)) for form in forms])


def _form(target: WordInSentence) -> str:
    """The capital that opens a sentence says nothing about the word."""
    written = target.sentence[target.start : target.end]
    opens = target.start < 3 and not any(letter.isalpha() for letter in target.sentence[: target.start])
    return written.lower() if opens and written.istitle() else written


def _surface(form: str, rank: float) -> list[float]:
    frequency, log_rank = zipf(form, "en"), math.log(rank)
    return [
        frequency,
        log_rank,
        *(max(frequency - bend, 0) for bend in _ZIPF_BENDS),
        *(max(log_rank - bend, 0) for bend in _LOG_RANK_BENDS),
        math.log(len(form)),
        min(len(re.findall("[aeiouy]+", form.lower())), 8),
        form.isupper() and len(form) > 1,
        form.istitle(),
    ]
