"""What the models learn from: words in sentences, and which learner knew which. Needs no torch."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lexigauge.kit.errors import InvalidInputError
from lexigauge.kit.words import locate_word

Floats = NDArray[np.floating[Any]]
Rows = NDArray[np.integer[Any]]

FEWEST_LEARNERS = 5
FEWEST_WORDS = 10
FEWEST_SENTENCES = 3
FEWEST_ANSWERS = 100
_VALIDATION_SHARE = 0.1


class Target(NamedTuple):
    """One use of a word: `word == sentence[start:end]`."""

    word: str
    sentence: str
    start: int
    end: int

    @classmethod
    def locate(cls, word: str, sentence: str | None, start: int | None = None) -> Self:
        """A word with no sentence stands alone."""
        if not sentence:
            sentence, start = word.strip(), None
        span = locate_word(word, sentence, start)
        return cls(span.text, sentence, span.start, span.end)


@dataclass(frozen=True)
class Answers:
    """One entry per answer in each array but `shifts`; `learner` and `target` are row numbers."""

    targets: Sequence[Target]
    learners: int
    learner: Rows
    target: Rows
    correct: Floats
    guessing: Floats
    """The chance of a right answer without knowing the word."""
    weight: Floats
    shifts: Floats
    """For each target, what is known of its logit that its text need not explain, such as a sense chosen as rare."""

    @classmethod
    def of(
        cls,
        targets: Sequence[Target],
        learner: ArrayLike,
        target: ArrayLike,
        correct: ArrayLike,
        guessing: ArrayLike = 0.0,
        weight: ArrayLike = 1.0,
        learners: int = 0,
    ) -> Self:
        who, what = np.asarray(learner, np.int64), np.asarray(target, np.int64)
        correct, guessing, weight = (
            np.broadcast_to(column, who.shape).astype(np.float32) for column in (correct, guessing, weight)
        )
        learners = max(learners, int(who.max(initial=-1)) + 1)
        return cls(targets, learners, who, what, correct, guessing, weight, np.zeros(len(targets), np.float32))

    def __len__(self) -> int:
        return len(self.learner)

    def __getitem__(self, rows: Any) -> Self:
        """Some of the answers, with learners and targets numbered as before."""
        columns = ("learner", "target", "correct", "guessing", "weight")
        return replace(self, **{name: getattr(self, name)[rows] for name in columns})

    def of_learners(self, learners: Rows) -> Self:
        """The answers of some learners, who are numbered anew in the order given."""
        number = np.full(self.learners, -1)
        number[learners] = np.arange(len(learners))
        kept = self[number[self.learner] >= 0]
        return replace(kept, learners=len(learners), learner=number[kept.learner])

    def sentence_numbers(self) -> Rows:
        """For each answer, a number that stands for its sentence."""
        numbers: dict[str, int] = {}
        of_target = [numbers.setdefault(target.sentence, len(numbers)) for target in self.targets]
        return np.array(of_target, np.int64)[self.target]

    def chance_correct(self, known: Floats) -> Floats:
        """Turn each answer's probability of knowing the word into that of answering right."""
        return known + (1 - known) * self.guessing

    def fingerprint(self) -> str:
        digest = hashlib.sha256(repr(list(self.targets)).encode())
        for column in (self.learner, self.target, self.correct, self.guessing, self.weight, self.shifts):
            digest.update(column.tobytes())
        return digest.hexdigest()


def require_enough(learners: int, words: int, sentences: int, answers: int) -> None:
    if learners < FEWEST_LEARNERS or words < FEWEST_WORDS or sentences < FEWEST_SENTENCES or answers < FEWEST_ANSWERS:
        raise InvalidInputError(
            f"too little data to train on: {answers} answers from {learners} learners to {words} items that have a "
            f"word, in {sentences} sentences; it takes at least {FEWEST_ANSWERS} answers, {FEWEST_LEARNERS} learners, "
            f"{FEWEST_WORDS} such items and {FEWEST_SENTENCES} sentences, so import more answers or the items' words"
        )


def require_trainable(answers: Answers) -> None:
    learners, words, sentences = (
        len(np.unique(column)) for column in (answers.learner, answers.target, answers.sentence_numbers())
    )
    require_enough(learners, words, sentences, len(answers))
    if answers.correct.min() == answers.correct.max():
        raise InvalidInputError("every answer has the same outcome; training needs both right and wrong answers")


def validation_rows(answers: Answers, seed: int) -> NDArray[np.bool_]:
    """Hold out a tenth of the sentences, with all their words and all the answers to them."""
    sentence = answers.sentence_numbers()
    answered = np.random.default_rng(seed).permutation(np.unique(sentence))
    return np.isin(sentence, answered[: int(np.ceil(len(answered) * _VALIDATION_SHARE))])
