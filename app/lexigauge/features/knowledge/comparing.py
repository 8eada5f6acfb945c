"""A newly trained model against what it would replace: the active version, or else the prior."""

from dataclasses import replace

import numpy as np
from scipy.special import expit

from lexigauge.features.knowledge.fallback import prior_probabilities
from lexigauge.features.knowledge.training_data import TrainingData
from lexigauge.features.registry.kinds import ModelSource
from lexigauge.features.registry.promotion import Comparison
from lexigauge.features.sessions.abilities import current_abilities
from lexigauge.features.sessions.instruments import load_instrument
from lexigauge.features.word_prior.service import frequency_difficulty, reads_senses
from lexigauge.kit.errors import InvalidInputError
from lexigauge.kit.metrics import group_means, log_losses
from lexigauge.ml.encoders import best_device
from lexigauge.ml.learner_tokens import recipes
from lexigauge.ml.learner_tokens.answers import Answers, Floats, Rows, Target
from lexigauge.ml.word_prior.prior import WordPrior

_MOST_ANSWERS = 10_000
_MOST_LEARNERS = 2_000
_MOST_WORDS = 2_000


def compare(fitted: recipes.Fitted, in_use: ModelSource, data: TrainingData) -> Comparison | None:
    try:
        return (_with_version if in_use.version else _with_prior)(fitted, in_use, data)
    except InvalidInputError:  # The encoder of the model in use can no longer be had, so anything is better.
        return None


def _with_version(fitted: recipes.Fitted, active: ModelSource, data: TrainingData) -> Comparison | None:
    """Each learner's mean loss on the answers that both versions kept back, with vectors from their other answers."""
    if not (active.version and active.version.details["keeps_back"] and data.kept_back.any()):
        return None
    unseen = data.answers[data.kept_back]
    unseen = unseen[:: 1 + len(unseen) // _MOST_ANSWERS]
    learners = np.unique(unseen.learner)
    unseen = unseen.of_learners(learners)
    rival = recipes.load(active.folder, best_device())
    rival_vectors = rival.space.fold_in(fitted.answers.of_learners(learners), rival.terms(data.words.targets))
    new, old = (
        fitted.network.answer_logits(fitted.vectors[learners], unseen),
        rival.answer_logits(rival_vectors, unseen),
    )
    return _by(unseen.learner, unseen, expit(new), expit(old))


def _with_prior(fitted: recipes.Fitted, prior: ModelSource, data: TrainingData) -> Comparison | None:
    """Each word's mean loss in the held-out sentences. A class shares a word's error, so learners are no units here."""
    held_out = fitted.validation
    # An item with an offset was given away to the model, which is told no such thing of a word in a text.
    rows = np.flatnonzero(held_out.shifts[held_out.target] == 0)
    for column, most in ((held_out.learner, _MOST_LEARNERS), (held_out.target, _MOST_WORDS)):
        rows = rows[np.isin(column[rows], np.unique(column[rows])[-most:])]
    if not len(rows):
        return None
    unseen, bank = held_out[rows], data.words.bank
    learners, learner = np.unique(unseen.learner, return_inverse=True)
    words, word = np.unique(unseen.target, return_inverse=True)
    learner_pks, targets = data.learner_pks[learners].tolist(), [unseen.targets[row] for row in words]
    with prior.context.database.read() as connection:
        instrument = load_instrument(connection, bank)
        # The prior, too, does without the held-out items: they move no ability, and lend it no calibrated curve.
        is_hidden = np.isin(instrument.scale.item_pks, data.words.item_pks[held_out.target])
        instrument = replace(instrument, scale=replace(instrument.scale, scored=instrument.scale.scored & ~is_hidden))
        abilities = current_abilities(connection, instrument, learner_pks)
    difficulty = _prior_difficulty(bank.language, targets)
    known = prior_probabilities(instrument, [abilities[pk] for pk in learner_pks], targets, difficulty)
    return _by(word, unseen, expit(fitted.validation_logits[rows]), known[learner, word])


def _prior_difficulty(language: str, targets: list[Target]) -> Floats:
    if reads_senses(language):
        return WordPrior.load(best_device()).difficulty(targets)
    return frequency_difficulty(language, [target.word for target in targets])


def _by(unit: Rows, answers: Answers, *known: Floats) -> Comparison:
    return Comparison(*(group_means(unit, log_losses(answers.correct, answers.chance_correct(each))) for each in known))
