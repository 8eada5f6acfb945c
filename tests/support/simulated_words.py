"""Simulated learners who answer made-up words, whose difficulty a tiny encoder can read from their ending."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from lexigauge.ml.learner_tokens.answers import Answers, Target

_ENDINGS = {"a": -2.0, "o": 0.0, "u": 2.0}
_FRAMES = ("We saw the {} today .", "A {} is here .", "She likes that {} very much .")


@dataclass
class SimulatedWords:
    targets: list
    ability: np.ndarray
    difficulty: np.ndarray
    known: np.ndarray
    """Learners by targets."""

    def answers(self):
        learner, target = np.indices(self.known.shape).reshape(2, -1)
        return Answers.of(self.targets, learner, target, self.known.ravel())

    def sentences(self):
        return [target.sentence for target in self.targets]


def simulate_words(learners=12, words=60, seed=0):
    random = np.random.default_rng(seed)
    targets, difficulty = [], []
    for number in range(words):
        ending = list(_ENDINGS)[number % 3]
        word = "".join(random.choice(list("bdgklmnprstvz"), 3)) + "-" + ending
        targets.append(Target.locate(word, random.choice(_FRAMES).format(word)))
        difficulty.append(_ENDINGS[ending] + random.normal(0, 0.5))
    ability = random.permutation(np.linspace(-2.5, 2.5, learners))
    known = random.random((learners, words)) < expit(ability[:, None] - np.array(difficulty))
    return SimulatedWords(targets, ability, np.array(difficulty), known)
