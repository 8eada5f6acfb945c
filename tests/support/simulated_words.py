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


class WordBank:
    """The simulated words and learners in a bank, through the API. Learner 3 is "s3", and word 3 is item "i3"."""

    path = "/v1/banks/words"

    def __init__(self, api, world, encoder):
        self.api, self.world, self.encoder = api, world, encoder

    def create(self, language="eu"):
        self.api.post("/v1/banks", {"id": "words", "language": language})
        self.add_items({f"i{n}": target for n, target in enumerate(self.world.targets)})
        return self

    def add_items(self, targets):
        lines = [f"{item},{target.word},{target.sentence}" for item, target in targets.items()]
        self.api.upload(f"{self.path}/items/import", "\n".join(["item,word,sentence", *lines]))

    def answer(self, learners, items):
        self.record((f"s{n}", f"i{item}", self.world.known[n, item]) for n in learners for item in items)

    def record(self, answers, date=None):
        lines = [f"{learner},{item},{int(right)}" for learner, item, right in answers]
        query = f"?date={date}" if date else ""
        self.api.upload(f"{self.path}/responses/import{query}", "\n".join(["learner,item,correct", *lines]))

    def train(self, expect="succeeded", **options):
        return self.api.train("knowledge", "words", expect, **{"encoder": self.encoder, "epochs": 8, **options})

    def ask(self, learners, words=range(60, 90), api=None, expect=None):
        targets = [{"word": self.world.targets[n].word, "sentence": self.world.targets[n].sentence} for n in words]
        return (api or self.api).post(f"{self.path}/predictions", {"learners": learners, "targets": targets}, expect)

    def predict(self, learners, words=range(60, 90)):
        return np.array(self.ask(learners, words)["probabilities"])

    def scores(self, api=None):
        return {
            point["learner"]: point["score"] for point in (api or self.api).get(f"{self.path}/embeddings")["points"]
        }
