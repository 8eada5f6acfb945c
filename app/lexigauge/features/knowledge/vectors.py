"""Learner vectors: stored per version, and folded in again whenever a learner's answers have changed."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import sqlalchemy as sa

from lexigauge.db.database import Database
from lexigauge.db.statements import among, upsert
from lexigauge.db.tables.banks import items
from lexigauge.db.tables.knowledge import item_terms, learner_vectors
from lexigauge.db.tables.learners import learners
from lexigauge.features.knowledge.evidence import Words, load_rows, load_stamps, to_answers
from lexigauge.features.knowledge.model import Model
from lexigauge.inference.client import InferenceClient
from lexigauge.ml.learner_tokens.answers import Answers, Floats, Rows


@dataclass
class Vectors:
    """Some learners' vectors under one version, and what it takes to bring the stale ones up to date."""

    model: Model
    words: Words
    stamps: dict[int, str]
    current: dict[int, Floats]
    stale_pks: Rows
    answers: Answers | None = None
    """Of the stale learners."""
    terms: Floats | None = None
    """A row per word; NaN for an item that the network has not read yet."""

    def fold_in(self) -> dict[int, Floats]:
        """The stale learners' vectors, from their answers to items that the network has read."""
        if self.answers is None or self.terms is None:
            return {}
        answers = self.answers[~np.isnan(self.terms[self.answers.target, 0])]
        vectors = self.model.space.fold_in(answers, self.terms)
        return {int(self.stale_pks[row]): vectors[row] for row in np.unique(answers.learner)}

    def refresh(self, database: Database, inference: InferenceClient) -> dict[int, Floats]:
        """Fold in and store, asking the worker about items that are newer than the model. Outside any transaction."""
        if self.answers is None or self.terms is None:
            return self.current
        answered = np.unique(self.answers.target)
        unread = answered[np.isnan(self.terms[answered, 0])]
        if len(unread):
            self.terms[unread] = self.model.terms(inference, [self.words.targets[row] for row in unread])
        folded = self.fold_in()
        with database.write() as connection:
            store_terms(connection, self.model.version.id, self.words.item_pks[unread], self.terms[unread])
            store_vectors(connection, self.model.version.id, folded, self.stamps)
        return self.current | folded


def load_vectors(connection: sa.Connection, model: Model, words: Words, learner_pks: Sequence[int]) -> Vectors:
    """A fixed number of queries, however many learners. Those with no answers have no vector."""
    stamps = load_stamps(connection, words, learner_pks)
    query = sa.select(learner_vectors).where(
        learner_vectors.c.version_pk == model.version.id, among(connection, learner_vectors.c.learner_pk, stamps)
    )
    stored = connection.execute(query)
    current = {row.learner_pk: _unpack(row.vector) for row in stored if row.stamp == stamps[row.learner_pk]}
    stale = np.array(sorted(stamps.keys() - current.keys()), np.int64)
    if not len(stale):
        return Vectors(model, words, stamps, current, stale)
    answers = to_answers(load_rows(connection, words, stale.tolist()), words, stale)
    return Vectors(model, words, stamps, current, stale, answers, _load_terms(connection, model, words, answers))


def store_vectors(
    connection: sa.Connection, version_id: int, vectors: Mapping[int, Floats], stamps: Mapping[int, str]
) -> None:
    rows = [
        {"version_pk": version_id, "learner_pk": pk, "vector": _pack(vectors[pk]), "stamp": stamps.get(pk, "")}
        for pk in _remaining(connection, learners, vectors)
    ]
    if rows:
        insert = upsert(connection, learner_vectors)
        newer = {"vector": insert.excluded.vector, "stamp": insert.excluded.stamp}
        connection.execute(insert.on_conflict_do_update(index_elements=["version_pk", "learner_pk"], set_=newer), rows)


def store_terms(connection: sa.Connection, version_id: int, item_pks: Rows, terms: Floats) -> None:
    by_pk = dict(zip(item_pks.tolist(), terms, strict=True))
    rows = [
        {"version_pk": version_id, "item_pk": pk, "terms": _pack(by_pk[pk])}
        for pk in _remaining(connection, items, by_pk)
    ]
    if rows:
        connection.execute(upsert(connection, item_terms).on_conflict_do_nothing(), rows)


def _load_terms(connection: sa.Connection, model: Model, words: Words, answers: Answers) -> Floats:
    wanted = among(connection, item_terms.c.item_pk, words.item_pks[np.unique(answers.target)].tolist())
    rows = connection.execute(sa.select(item_terms).where(item_terms.c.version_pk == model.version.id, wanted)).all()
    terms = np.full((len(words.targets), 1 + len(model.space.basis)), np.nan, np.float32)
    found = _unpack(b"".join(row.terms for row in rows)).reshape(len(rows), terms.shape[1])
    terms[words.rows(np.array([row.item_pk for row in rows]))] = found
    return terms


def _remaining(connection: sa.Connection, table: sa.Table, pks: Iterable[int]) -> Sequence[int]:
    """Those that were not erased in the meantime, and now cannot be until this transaction ends."""
    query = sa.select(table.c.pk).where(among(connection, table.c.pk, pks)).order_by(table.c.pk)
    return connection.scalars(query.with_for_update(read=True, key_share=True)).all()


def _pack(values: Floats) -> bytes:
    return values.astype("<f4").tobytes()


def _unpack(data: bytes) -> Floats:
    return np.frombuffer(data, "<f4")
