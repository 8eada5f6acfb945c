"""Essays to learn from, the ordered pairs among them, and splits that keep a learner on one side."""

import hashlib
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import combinations
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from lexigauge.kit.errors import InvalidInputError

Rows = NDArray[np.int64]
Floats = NDArray[np.float64]
Evidence = Literal["time", "level"]

FEWEST_PAIRS = 10
"""Fewer ordered pairs than this can neither train a model nor say how sure it may be."""

_ENOUGH_SAME_PROMPT_PAIRS = 100
_MOST_PAIRS_PER_LEARNER = 200


@dataclass(frozen=True)
class Essay:
    text: str
    learner: str | None = None
    written: date | None = None
    prompt: str | None = None
    level: float | None = None
    level_scale: str = ""
    """Levels compare only within a scale: a course number says nothing about a CEFR level."""

    @cached_property
    def author(self) -> str:
        """The unit of every split. An essay by nobody known is its own unit."""
        return f"learner {self.learner}" if self.learner is not None else f"text {fingerprint(self.text)}"


@dataclass(frozen=True)
class Pairs:
    """Rows of essays whose order is known: by their dates, or else by their levels."""

    earlier: Rows
    later: Rows
    evidence: Evidence

    def __len__(self) -> int:
        return len(self.earlier)

    @classmethod
    def of(cls, pairs: Sequence[Sequence[int]], evidence: Evidence) -> "Pairs":
        rows = np.array(pairs, dtype=np.int64).reshape(-1, 2)
        return cls(rows[:, 0], rows[:, 1], evidence)

    def where(self, keep: NDArray[np.bool_]) -> "Pairs":
        return Pairs(self.earlier[keep], self.later[keep], self.evidence)


def tidy(text: str) -> str:
    """What every model reads, so that an editor's line breaks and encoding of accents change no score."""
    return " ".join(unicodedata.normalize("NFC", text).replace("\u00ad", "").replace("\ufeff", "").split())


def fingerprint(text: str) -> int:
    """A 63-bit hash, by which a model can tell an essay that it was trained on without holding it."""
    return int.from_bytes(hashlib.blake2b(tidy(text).encode(), digest_size=8).digest()) >> 1


def codes(values: Sequence[object]) -> Rows:
    """Number the distinct values from 0, in order of appearance."""
    numbers: dict[object, int] = {}
    return np.array([numbers.setdefault(value, len(numbers)) for value in values], dtype=np.int64)


def folds(essays: Sequence[Essay], count: int, salt: str) -> Rows:
    """Deal authors evenly into folds, in an order that depends on their names and the salt alone."""
    authors = sorted({essay.author for essay in essays}, key=lambda author: fingerprint(salt + author))
    fold_of = {author: place % count for place, author in enumerate(authors)}
    return np.array([fold_of[essay.author] for essay in essays], dtype=np.int64)


def select(essays: Sequence[Essay], keep: NDArray[np.bool_]) -> list[Essay]:
    return [essays[row] for row in np.flatnonzero(keep).tolist()]


def dated_rows(essays: Sequence[Essay]) -> list[list[tuple[date, int]]]:
    """The dates and rows of each learner who wrote on more than one day, earliest first."""
    by_learner = defaultdict(list)
    for row, essay in enumerate(essays):
        if essay.learner is not None and essay.written is not None:
            by_learner[essay.learner].append((essay.written, row))
    return [sorted(dated) for dated in by_learner.values() if min(dated)[0] != max(dated)[0]]


def time_steps(essays: Sequence[Essay]) -> Floats:
    """How many writing days an essay lies from its learner's middle one; NaN where there is no order."""
    steps = np.full(len(essays), np.nan)
    for dated in dated_rows(essays):
        days, rows = zip(*dated, strict=True)
        places = np.unique(days, return_inverse=True)[1]
        # A daily diarist has not grown a hundred times as much as someone who wrote in four terms.
        steps[list(rows)] = (places - places.mean()) * min(1.0, 4 / places.max())
    return steps


def standard_levels(essays: Sequence[Essay]) -> Floats:
    """Levels in standard deviations of their own scale; NaN where there is none, or only one."""
    levels = np.array([np.nan if essay.level is None else essay.level for essay in essays], dtype=np.float64)
    scales = codes([essay.level_scale for essay in essays])
    for scale in np.unique(scales[~np.isnan(levels)]):
        rows = (scales == scale) & ~np.isnan(levels)
        levels[rows] = (levels[rows] - levels[rows].mean()) / levels[rows].std() if np.ptp(levels[rows]) else np.nan
    return levels


def time_pairs(essays: Sequence[Essay]) -> Pairs:
    """Two essays of one learner from different days: neighbours, and all that follow by transitivity."""
    random = np.random.default_rng(0)
    pairs = []
    for dated in dated_rows(essays):
        count = len(dated)
        places = (
            combinations(range(count), 2)
            if count * (count - 1) <= 2 * _MOST_PAIRS_PER_LEARNER
            else np.unique(np.sort(random.integers(count, size=(_MOST_PAIRS_PER_LEARNER, 2))), axis=0).tolist()
        )
        pairs += [(dated[a][1], dated[b][1]) for a, b in places if dated[a][0] < dated[b][0]]
    return Pairs.of(pairs, "time")


def level_pairs(essays: Sequence[Essay], rounds: int = 8) -> Pairs:
    """Random pairs of different level, the lower first. A round uses each essay at most once."""
    levels = standard_levels(essays)
    scales = codes([essay.level_scale for essay in essays])
    rows = np.flatnonzero(~np.isnan(levels))
    random = np.random.default_rng(0)
    a, b = np.concatenate([random.permutation(rows)[: len(rows) // 2 * 2] for _ in range(rounds)]).reshape(-1, 2).T
    pairs = Pairs.of(np.where(levels[a] < levels[b], [a, b], [b, a]).T.tolist(), "level")
    return pairs.where((levels[a] != levels[b]) & (scales[a] == scales[b]))


def same_prompt(essays: Sequence[Essay], pairs: Pairs) -> NDArray[np.bool_]:
    prompts = codes([essay.prompt for essay in essays])
    return np.asarray(prompts[pairs.earlier] == prompts[pairs.later])


def best_pairs(essays: Sequence[Essay], level_rounds: int = 8) -> Pairs:
    """The cleanest evidence of growth that there is enough of: one prompt, any prompt, or else levels."""
    dated = time_pairs(essays)
    on_one_prompt = dated.where(same_prompt(essays, dated))
    if len(on_one_prompt) >= min(_ENOUGH_SAME_PROMPT_PAIRS, max(len(dated) // 4, FEWEST_PAIRS)):
        return on_one_prompt
    if len(dated) >= FEWEST_PAIRS:
        return dated
    return max(dated, level_pairs(essays, level_rounds), key=len)


def is_trainable(essays: Sequence[Essay]) -> bool:
    pairs = best_pairs(essays)
    authors = {essays[row].author for row in (*pairs.earlier, *pairs.later)}
    return len(pairs) >= FEWEST_PAIRS and len(authors) >= (FEWEST_PAIRS if pairs.evidence == "level" else 3)


def require_trainable(essays: Sequence[Essay]) -> None:
    if not is_trainable(essays):
        raise InvalidInputError(
            f"{len(essays)} essays with {len(time_pairs(essays))} dated pairs are too few to train on; store "
            f"{FEWEST_PAIRS} or more pairs of essays that one learner wrote on different days, from 3 or more "
            f"learners, or essays of at least two levels by {FEWEST_PAIRS} or more writers"
        )
