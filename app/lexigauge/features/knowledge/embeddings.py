"""Ability read from learner vectors, and what a model's principal components mean. Nothing here needs the worker."""

from collections.abc import Sequence

import numpy as np
import sqlalchemy as sa

from lexigauge.db.tables.learners import learners
from lexigauge.db.tables.responses import sittings
from lexigauge.features.access.caller import Caller
from lexigauge.features.banks.schemas import Bank
from lexigauge.features.banks.service import get_bank
from lexigauge.features.common.paging import PageRequest
from lexigauge.features.knowledge.evidence import load_words
from lexigauge.features.knowledge.kind import KIND
from lexigauge.features.knowledge.model import Model, active_model
from lexigauge.features.knowledge.schemas import MAX_POINTS, EmbeddingAnalysis, EmbeddingPoint
from lexigauge.features.knowledge.vectors import load_vectors
from lexigauge.features.learners.service import reachable_by
from lexigauge.features.registry.service import get_version, list_versions
from lexigauge.features.sessions.abilities import current_abilities
from lexigauge.features.sessions.instruments import load_instrument
from lexigauge.kit.errors import NotFoundError


def embedding_abilities(connection: sa.Connection, bank: Bank, learner_pks: Sequence[int]) -> dict[int, float]:
    """From all answers so far. Learners with none are left out, as are all without a model."""
    model = _embedding_model(connection, bank)
    return _first_component(connection, model, bank, learner_pks) if model else {}


def analyse_embeddings(
    connection: sa.Connection, caller: Caller, bank_id: str, version_id: int | None = None
) -> EmbeddingAnalysis:
    bank = get_bank(connection, caller, bank_id)
    model = _choose_model(connection, bank, version_id)
    tested = sa.select(sittings.c.learner_pk).where(sittings.c.bank_pk == bank.pk)
    query = sa.select(learners.c.pk, learners.c.id).where(learners.c.pk.in_(tested), reachable_by(caller))
    ids = dict(connection.execute(query.order_by(learners.c.pk.desc()).limit(MAX_POINTS)).all())
    scores = _first_component(connection, model, bank, list(ids))
    abilities = current_abilities(connection, load_instrument(connection, bank), scores)
    return EmbeddingAnalysis(
        version=model.version.id,
        irt_correlation=model.version.metrics["irt_correlation"],
        components=model.version.details["analysis"],
        points=[EmbeddingPoint(learner=ids[pk], score=scores[pk], theta=abilities[pk].theta) for pk in sorted(scores)],
    )


def _embedding_model(connection: sa.Connection, bank: Bank) -> Model | None:
    """A version that lost to the prior on unseen words has still placed the learners, which the prior cannot do."""
    if model := active_model(connection, bank):
        return model
    newest = list_versions(connection, PageRequest(limit=1), KIND.name, bank.id).items
    return Model.of(newest[0]) if newest and newest[0].details.get("lost_to_prior") else None


def _choose_model(connection: sa.Connection, bank: Bank, version_id: int | None) -> Model:
    if version_id is None:
        if model := _embedding_model(connection, bank):
            return model
        raise NotFoundError(f'the bank "{bank.id}" has no active knowledge model; run a `knowledge` job first')
    version = get_version(connection, version_id)
    if (version.kind, version.bank_pk) != (KIND.name, bank.pk):
        raise NotFoundError(f'version {version_id} is not a knowledge model of the bank "{bank.id}"')
    return Model.of(version)


def _first_component(connection: sa.Connection, model: Model, bank: Bank, pks: Sequence[int]) -> dict[int, float]:
    loaded = load_vectors(connection, model, load_words(connection, bank), pks)
    vectors = loaded.current | loaded.fold_in()
    if not vectors:
        return {}
    scores = model.components.scores(np.array(list(vectors.values())))[:, 0]
    return {pk: round(score, 4) for pk, score in zip(vectors, scores.tolist(), strict=True)}
