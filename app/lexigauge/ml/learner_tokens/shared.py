"""The `shared` recipe. A word in its sentence gives a difficulty and 16 slopes; a learner is 16 numbers.

The logit of knowing is the first plus the dot product of the other two, so that a sentence is encoded once
however many words and learners are asked about.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
import torch

from lexigauge.kit.progress import Progress, no_progress, part_of
from lexigauge.ml.kept_encoders import keep_encoder, kept_encoder
from lexigauge.ml.learner_tokens.answers import Answers, Floats, Target
from lexigauge.ml.learner_tokens.fold_in import LearnerSpace, coordinates, pair_logits, with_constant
from lexigauge.ml.learner_tokens.head import WIDTH, epochs_to_repeat, fit_head
from lexigauge.ml.learner_tokens.memory import WordMemory, memorise
from lexigauge.ml.learner_tokens.network import Network, Run, Saved
from lexigauge.ml.learner_tokens.settings import Settings
from lexigauge.ml.learner_tokens.word_features import frequency_features
from lexigauge.ml.training import Checkpoints
from lexigauge.ml.word_states import WordReader

# Middle layers say most about how hard a word is; those above are tuned to the encoder's own task.
_DEPTHS = (1 / 2, 2 / 3)
# The network is fitted to a sample of a larger bank; everyone else is folded in.
_MOST_LEARNERS = 10_000
_MOST_ANSWERS = 1_000_000


@dataclass
class SharedNetwork(Network):
    settings: Settings
    space: LearnerSpace
    reader: WordReader
    weights: Floats
    """From a target's `_inputs` to its terms."""
    memory: WordMemory

    def terms(self, targets: Sequence[Target]) -> Floats:
        inputs = np.hstack(_inputs(self.reader, targets, self.settings.language))
        return self.memory.correct(inputs @ self.weights, targets, self.settings.language)

    def logits(self, vectors: Floats, targets: Sequence[Target]) -> Floats:
        return self.space.coordinates_of(vectors) @ self.terms(targets).T

    def answer_logits(self, vectors: Floats, answers: Answers) -> Floats:
        return pair_logits(self.space.coordinates_of(vectors), self.terms(answers.targets), answers)

    def save(self, folder: Path) -> None:
        arrays = {"weights": self.weights, "keys": self.memory.keys, "corrections": self.memory.corrections}
        self.write(folder, arrays)
        keep_encoder(self.settings.encoder, folder)


def open_reader(name: str, device: torch.device) -> WordReader:
    return WordReader(name, lambda depth: [max(1, round(depth * share)) for share in _DEPTHS], device)


_common_reader = lru_cache(maxsize=3)(open_reader)
"""Banks and versions that name the same encoder share its weights and its cache of sentences."""


def load(saved: Saved, device: torch.device) -> SharedNetwork:
    encoder = kept_encoder(saved.settings.encoder, saved.folder)
    reader = open_reader(encoder, device) if Path(encoder).is_dir() else _common_reader(encoder, device)
    memory = WordMemory(saved.arrays["keys"], saved.arrays["corrections"])
    return SharedNetwork(saved.settings, saved.space, reader, saved.arrays["weights"], memory)


def train(
    answers: Answers,
    held_out: np.typing.NDArray[np.bool_],
    settings: Settings,
    device: torch.device,
    progress: Progress,
    checkpoints: Checkpoints | None,
) -> Run:
    """Validate on the held-out sentences; then fit again on them all, for as long as proved best."""
    reader = open_reader(settings.encoder, device)
    words, states = _inputs(reader, answers.targets, settings.language, part_of(progress, 0, 0.4))
    sample = _sample(answers, settings.seed)
    training, validation = answers[~held_out], answers[held_out]

    def remembering(rows: Answers, weights: Floats) -> tuple[WordMemory, Floats]:
        terms = np.hstack([words, states]) @ weights
        memory = memorise(rows.of_learners(sample), terms, settings.language)
        return memory, memory.correct(terms, answers.targets, settings.language)

    fit = partial(fit_head, words, states, device=device)
    parts = training.of_learners(sample), validation.of_learners(sample)
    weights, history = fit(*parts, settings, progress=part_of(progress, 0.4, 0.65), checkpoints=checkpoints)
    _, terms = remembering(training, weights)
    validation_logits = pair_logits(with_constant(coordinates(training, terms)), terms, validation)

    # After a kill, this second fit starts again from the first one's checkpoint.
    again = replace(settings, epochs=epochs_to_repeat(history))
    weights, _ = fit(answers.of_learners(sample), None, again, progress=part_of(progress, 0.7, 0.9))
    progress(0.9, "fitting each word and learner")
    memory, terms = remembering(answers, weights)
    network = SharedNetwork(settings, _logit_space(terms[np.unique(answers.target)]), reader, weights, memory)
    return Run(network, network.space.fold_in(answers, terms), terms, validation_logits, history)


def _inputs(
    reader: WordReader, targets: Sequence[Target], language: str, progress: Progress = no_progress
) -> tuple[Floats, Floats]:
    return frequency_features([target.word for target in targets], language), reader.word_states(targets, progress)


def _sample(answers: Answers, seed: int) -> np.typing.NDArray[np.int64]:
    order = np.random.default_rng(seed).permutation(answers.learners)[:_MOST_LEARNERS]
    before = np.cumsum(np.bincount(answers.learner, minlength=answers.learners)[order])
    return np.sort(order[: np.searchsorted(before, _MOST_ANSWERS) + 1])


def _logit_space(terms: Floats) -> LearnerSpace:
    """Scale vectors so that the distance between two is the root mean square gap between their logits.

    Principal components then rank directions by how much they matter to predictions.
    """
    slopes = terms[:, 1:].astype(np.float64)
    basis = np.linalg.cholesky(slopes.T @ slopes / len(slopes) + 1e-4 * np.eye(WIDTH))
    return LearnerSpace(np.zeros(WIDTH, np.float32), basis.astype(np.float32))
