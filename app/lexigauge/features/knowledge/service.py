"""The probability that each of some learners knows each of some words in their sentences."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from lexigauge.db.database import Database
from lexigauge.features.access.caller import Caller
from lexigauge.features.banks.schemas import Bank
from lexigauge.features.banks.service import get_bank
from lexigauge.features.common.context import Context
from lexigauge.features.knowledge.evidence import words_of
from lexigauge.features.knowledge.fallback import prior_probabilities
from lexigauge.features.knowledge.model import active_model
from lexigauge.features.knowledge.schemas import MAX_CHARACTERS, MAX_PAIRS, PredictionRequest, Source
from lexigauge.features.knowledge.vectors import load_vectors
from lexigauge.features.learners.service import get_learners
from lexigauge.features.sessions.abilities import current_abilities
from lexigauge.features.sessions.instruments import load_instrument
from lexigauge.features.word_prior.service import prior_difficulty
from lexigauge.inference.client import InferenceClient
from lexigauge.kit.errors import InvalidInputError, TooLargeError
from lexigauge.ml.learner_tokens.answers import Floats, Target


@dataclass(frozen=True)
class Predictions:
    probabilities: Floats
    """Of knowing, not of guessing right: a row per learner, a column per target."""
    source: Source
    version_id: int | None


def predict(
    database: Database, inference: InferenceClient, bank: Bank, learner_pks: Sequence[int], targets: Sequence[Target]
) -> Predictions:
    """Folds in whoever needs it. It may call the worker, so no transaction may be open. Access is not checked here."""
    with database.read() as connection:
        instrument = load_instrument(connection, bank)
        model = active_model(connection, bank)
        if not (learner_pks and targets):
            nothing = np.empty((len(learner_pks), len(targets)))
            return Predictions(nothing, "model", model.version.id) if model else Predictions(nothing, "prior", None)
        if model:
            model.check_size(len(learner_pks), len(targets))
            loaded = load_vectors(connection, model, words_of(instrument), learner_pks)
        else:
            abilities = current_abilities(connection, instrument, learner_pks)
    if not model:
        difficulty = prior_difficulty(inference, bank.language, targets)
        known = prior_probabilities(instrument, [abilities[pk] for pk in learner_pks], targets, difficulty)
        return Predictions(known, "prior", None)
    found = loaded.refresh(database, inference)
    vectors = np.array([found.get(pk, model.space.mean) for pk in learner_pks])
    return Predictions(expit(model.logits(inference, vectors, targets)), "model", model.version.id)


def predict_request(context: Context, caller: Caller, bank_id: str, request: PredictionRequest) -> Predictions:
    with context.database.read() as connection:
        bank = get_bank(connection, caller, bank_id)
        learners = get_learners(connection, caller, request.learners)
    _check_size(request)
    targets = []
    for index, wanted in enumerate(request.targets):
        try:
            targets.append(Target.locate(wanted.word, wanted.sentence, wanted.start))
        except InvalidInputError as error:
            raise InvalidInputError(f"targets.{index}: {error}") from None
    return predict(context.database, context.inference, bank, [learner.pk for learner in learners], targets)


def _check_size(request: PredictionRequest) -> None:
    if len(request.learners) * len(request.targets) > MAX_PAIRS:
        raise TooLargeError(
            f"{len(request.learners):,} learners times {len(request.targets):,} targets is over the limit of "
            f"{MAX_PAIRS:,}; ask about fewer at a time"
        )
    if sum(map(len, {target.sentence or target.word for target in request.targets})) > MAX_CHARACTERS:
        raise TooLargeError(f"targets: the different sentences hold over {MAX_CHARACTERS:,} characters; send fewer")
