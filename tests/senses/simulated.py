"""Simulated learners on a test shaped like the paper's: 70 typical items, 12 of them paired with an atypical one."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from lexigauge.psychometrics.calibration import ResponseMatrix


@dataclass
class SenseStudy:
    correct: np.ndarray
    pairs: np.ndarray

    @property
    def responses(self):
        return ResponseMatrix.from_table(self.correct)


def simulate_study(*, planted, seed, learners=235, typical=70, paired=12):
    """With nothing planted, an atypical item is an exact twin of its typical one."""
    random = np.random.default_rng(seed)
    difficulty, slope = random.normal(-0.8, 0.8, typical), random.lognormal(0.4, 0.2, typical)
    difficulty = np.append(difficulty, difficulty[:paired] + planted * random.normal(1.8, 0.4, paired))
    slope = np.append(slope, slope[:paired] * (0.55 if planted else 1))
    chance = expit(slope * (random.normal(size=(learners, 1)) - difficulty))
    pairs = np.column_stack([np.arange(paired), typical + np.arange(paired)])
    return SenseStudy((random.random(chance.shape) < chance).astype(int), pairs)
