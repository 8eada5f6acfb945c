"""A version's scores, and the simple models that a network must beat."""

import numpy as np
from scipy.special import logit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from lexigauge.kit.frequency import word_features
from lexigauge.kit.metrics import calibration_error, log_losses
from lexigauge.ml.learner_tokens.answers import Answers, Floats


def scores(correct: Floats, chance: Floats) -> dict[str, float | None]:
    return {
        "auc": float(roc_auc_score(correct, chance)) if correct.min() < correct.max() else None,
        "log_loss": float(log_losses(correct, chance).mean()),
        "calibration_error": calibration_error(correct, chance),
        "accuracy": float(((chance > 0.5) == correct).mean()),
    }


def baselines(training: Answers, unseen: Answers, language: str) -> dict[str, Floats]:
    """Each baseline's chance of a right answer for `unseen`. Ability is the logit of a learner's share correct."""
    right = np.bincount(training.learner, training.correct, training.learners)
    asked = np.bincount(training.learner, minlength=training.learners)
    overall = (right.sum() + 1) / (asked.sum() + 2)
    words = word_features([target.word for target in training.targets], language)

    def chance(features: Floats) -> Floats:
        if training.correct.min() == training.correct.max():
            return np.full(len(unseen), overall)
        # An answer is left out of the ability that predicts it, as it is for the unseen ones.
        others = (right[training.learner] - training.correct + 2 * overall) / (asked[training.learner] + 1)
        model = LogisticRegression().fit(np.c_[logit(others), features[training.target]], training.correct)
        ability = logit((right + 2 * overall) / (asked + 2))[unseen.learner]
        return np.asarray(model.predict_proba(np.c_[ability, features[unseen.target]])[:, 1])

    return {"ability": chance(words[:, :0]), "ability_frequency_length": chance(words)}
