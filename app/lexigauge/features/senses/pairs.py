"""A bank's sense pairs, and the answers that are analysed."""

from collections.abc import Sequence

import polars as pl
import sqlalchemy as sa

from lexigauge.features.banks.schemas import Item
from lexigauge.features.responses.bulk import load_answers
from lexigauge.features.responses.sittings import has_repeats
from lexigauge.features.sessions.instruments import Instrument
from lexigauge.kit.lemmas import lemma
from lexigauge.psychometrics.outcomes import Outcome


def sense_pairs(items: Sequence[Item], language: str) -> list[tuple[int, int]]:
    """Positions of (typical, atypical) items. Each atypical item gets the first typical item of its word, or failing
    that of its lemma; an item with no sense label serves where none is labelled typical."""
    atypical = [(position, item.word) for position, item in enumerate(items) if item.word and item.sense == "atypical"]
    if not atypical:
        return []
    by_word: dict[str, int] = {}
    by_lemma: dict[str, int] = {}
    for position, item in sorted(enumerate(items), key=lambda entry: entry[1].sense is None):
        if item.word and item.sense != "atypical":
            by_word.setdefault(item.word.casefold(), position)
            by_lemma.setdefault(lemma(item.word, language), position)
    partners = [by_word.get(word.casefold(), by_lemma.get(lemma(word, language))) for _, word in atypical]
    return [
        (partner, position) for partner, (position, _) in zip(partners, atypical, strict=True) if partner is not None
    ]


def latest_answers(
    connection: sa.Connection, instrument: Instrument, learner_pks: list[int] | None = None
) -> pl.DataFrame:
    """Each learner's latest answer to each item that counts: `learner_pk`, `position` in the instrument, `correct`."""
    stored = load_answers(connection, instrument.bank.pk, learner_pks, extra=("started_at", "repeat"))
    positions = instrument.positions(stored["item_pk"].to_numpy())
    answers = stored.with_columns(position=pl.Series(positions), correct=pl.col("outcome") == Outcome.RIGHT)
    answers = answers.filter(pl.Series(instrument.counts(positions)))
    if has_repeats(answers, "learner_pk", "position"):
        answers = answers.sort("started_at", "sitting_pk", "repeat", maintain_order=True)
        answers = answers.unique(["learner_pk", "position"], keep="last", maintain_order=True)
    return answers.select("learner_pk", "position", "correct")
