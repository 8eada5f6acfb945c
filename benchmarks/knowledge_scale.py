"""Time and memory of the `shared` recipe as simulated learners grow in number. A tiny encoder stands in for a real one.

python -m benchmarks.knowledge_scale [LEARNERS ...]
"""

import resource
import sys
import tempfile
import time

import numpy as np
from scipy.special import expit

from benchmarks.common import print_table
from lexigauge.ml.encoders import best_device
from lexigauge.ml.learner_tokens import recipes
from lexigauge.ml.learner_tokens.answers import Answers
from lexigauge.ml.learner_tokens.settings import Settings
from tests.support.simulated_words import simulate_words
from tests.support.tiny_models import save_tiny_encoder

ANSWERS = 10


def measure(world, encoder, count):
    random = np.random.default_rng(0)
    ability, learner = random.normal(0, 1.5, count), np.repeat(np.arange(count), ANSWERS)
    target = random.integers(len(world.targets), size=len(learner))
    right = random.random(len(learner)) < expit(ability[learner] - world.difficulty[target])
    started = time.process_time()
    fitted = recipes.train(Answers.of(world.targets, learner, target, right), Settings("eu", encoder), best_device())
    seconds = time.process_time() - started
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    correlation = np.corrcoef(fitted.components.scores(fitted.vectors)[:, 0], ability)[0, 1]
    return [f"{count:,}", f"{seconds:.0f}", f"{peak:.1f}", fitted.vectors.nbytes // count, f"{correlation:.2f}"]


def main():
    world = simulate_words(words=300)
    with tempfile.TemporaryDirectory() as folder:
        encoder = save_tiny_encoder(folder, world.sentences())
        rows = [measure(world, encoder, int(count)) for count in sys.argv[1:] or [100_000, 1_000_000]]
    print_table(["Learners", "CPU seconds", "Peak GiB", "Bytes a learner", "First component with true ability"], rows)


if __name__ == "__main__":
    main()
