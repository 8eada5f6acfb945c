"""A bank's items and answers, as the learner-token models read them."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
import sqlalchemy as sa
from cachetools import LRUCache, cached

from lexigauge.db.statements import among
from lexigauge.db.tables.responses import responses, sittings
from lexigauge.features.banks.schemas import Bank
from lexigauge.features.responses.bulk import load_answers
from lexigauge.features.sessions.instruments import Instrument, load_instrument
from lexigauge.ml.learner_tokens.answers import Answers, Floats, Rows, Target, require_enough
from lexigauge.psychometrics.outcomes import Outcome

HALF_LIFE_DAYS = 180
"""An answer counts half when it is this much older than the learner's latest, since learners learn."""

_SURELY_ENOUGH = 20_000


@dataclass(frozen=True)
class Words:
    """The items that have a word and whose answers count, in order of pk."""

    bank: Bank
    item_pks: Rows
    targets: list[Target]
    chance: Floats
    """Of guessing right."""

    def rows(self, item_pks: Rows) -> Rows:
        return np.searchsorted(self.item_pks, item_pks)


def load_words(connection: sa.Connection, bank: Bank) -> Words:
    return words_of(load_instrument(connection, bank))


@cached(LRUCache(16), lock=threading.Lock())
def words_of(instrument: Instrument) -> Words:
    usable = [item for item, scored in zip(instrument.items, instrument.scale.scored, strict=True) if scored]
    items = sorted((item for item in usable if item.word), key=lambda item: item.pk)
    return Words(
        instrument.bank,
        np.array([item.pk for item in items], np.int64),
        [Target.locate(item.word or "", item.sentence, item.start) for item in items],
        np.array([1 / len(item.options) if item.options else 0.0 for item in items]),
    )


def require_enough_answers(connection: sa.Connection, bank: Bank) -> None:
    """Reads no more than it takes to tell; training makes the same check on everything."""
    words = load_words(connection, bank)
    query = _answers_to(connection, words).add_columns(responses.c.item_pk).limit(_SURELY_ENOUGH)
    found = connection.execute(query).all()
    if len(found) < _SURELY_ENOUGH:
        answered = {words.targets[row] for row in words.rows(np.unique([row.item_pk for row in found]))}
        sentences = {target.sentence for target in answered}
        require_enough(len({row.learner_pk for row in found}), len(answered), len(sentences), len(found))


def load_stamps(connection: sa.Connection, words: Words, learner_pks: Sequence[int] | None = None) -> dict[int, str]:
    """For each learner who has answered, a text that changes when an answer is added, removed or rescored."""
    checksum = (responses.c.item_pk * responses.c.item_pk + responses.c.sitting_pk) * (responses.c.outcome + 1) % 999983
    query = _answers_to(connection, words).add_columns(sa.func.count(), sa.func.sum(checksum))
    if learner_pks is not None:
        query = query.where(among(connection, sittings.c.learner_pk, learner_pks))
    return {pk: f"{count} {total}" for pk, count, total in connection.execute(query.group_by(sittings.c.learner_pk))}


def _answers_to(connection: sa.Connection, words: Words) -> sa.Select[int]:
    # With "+ 0" the items filter each sitting's answers, and are not looked up one by one in every sitting.
    has_word = among(connection, responses.c.item_pk + 0, words.item_pks.tolist())
    return sa.select(sittings.c.learner_pk).join(responses).where(sittings.c.bank_pk == words.bank.pk, has_word)


def load_rows(connection: sa.Connection, words: Words, learner_pks: Sequence[int] | None = None) -> pl.DataFrame:
    rows = load_answers(connection, words.bank.pk, learner_pks, ("started_at", "answered_at", "repeat"))
    return rows.filter(pl.col("item_pk").is_in(words.item_pks.tolist()))


def to_answers(rows: pl.DataFrame, words: Words, learner_pks: Rows) -> Answers:
    """Each learner's latest answer to each item. `learner_pks` is sorted, and numbers the learners."""
    rows = (
        rows.with_columns(at=pl.coalesce("answered_at", "started_at"))
        .sort("at", "sitting_pk", "repeat", "item_pk")
        .unique(["learner_pk", "item_pk"], keep="last", maintain_order=True)
    )
    learner, target = np.searchsorted(learner_pks, rows["learner_pk"]), words.rows(rows["item_pk"].to_numpy())
    outcome, chance = rows["outcome"].to_numpy(), words.chance[target]
    age = rows.select((pl.col("at").max().over("learner_pk") - pl.col("at")).dt.total_days()).to_series().to_numpy()

    # Whoever often says "I don't know" seldom guesses, so their right answers mean more.
    abstained = np.bincount(learner, (chance > 0) & (outcome > Outcome.RIGHT), len(learner_pks))
    guessed = np.bincount(learner, (chance > 0) * (outcome == Outcome.WRONG) / (1 - chance), len(learner_pks))
    guessing = chance * ((guessed + 1) / (guessed + abstained + 1))[learner]
    right, weight = outcome == Outcome.RIGHT, 0.5 ** (age / HALF_LIFE_DAYS)
    return Answers.of(words.targets, learner, target, right, guessing, weight, learners=len(learner_pks))
