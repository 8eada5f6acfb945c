"""Which of a bank's words to teach next, and which known words hide a sense that is not known."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import polars as pl
from numpy.typing import NDArray

from lexigauge.features.access.caller import Caller
from lexigauge.features.banks.schemas import Item
from lexigauge.features.common.context import Context
from lexigauge.features.knowledge.evidence import words_of
from lexigauge.features.reading.audience import Readers, find_readers, predict_known
from lexigauge.features.reading.schemas import HiddenGap, Teaching, TeachingRequest, WordToTeach
from lexigauge.features.registry.service import active_version_id
from lexigauge.features.senses.pairs import latest_answers, sense_pairs
from lexigauge.features.sessions.abilities import current_abilities
from lexigauge.features.sessions.instruments import Instrument, load_instrument
from lexigauge.kit.errors import TooLargeError, UnavailableError
from lexigauge.kit.lemmas import word_ranks
from lexigauge.psychometrics.ranks import ATYPICAL_SHIFT, flattened
from lexigauge.psychometrics.response_model import sigmoid
from lexigauge.psychometrics.scoring import Ability

Known = NDArray[np.float32]
"""Learners by the instrument's items: the probability of knowing."""

SURELY_KNOWN = 0.7
PROBABLY_UNKNOWN = 0.5
_SLIP = 0.02


def teach_next(context: Context, caller: Caller, bank_id: str, request: TeachingRequest) -> Teaching:
    with context.database.read() as connection:
        readers = find_readers(connection, caller, bank_id, request).only_counted()
        instrument = load_instrument(connection, readers.bank)
        readers.check_size(len(instrument.items))
        abilities = current_abilities(connection, instrument, readers.pks)
        answers = latest_answers(connection, instrument, readers.pks)
        has_model = active_version_id(connection, "knowledge", readers.bank.id) is not None
    words = words_of(instrument)
    usable = instrument.positions(words.item_pks).tolist()
    known, source = _from_irt(instrument, [abilities[pk] for pk in readers.pks]), "irt"
    if has_model and usable:
        # IRT serves, and `source` says so, when the worker is down or the `paper` recipe would take too long.
        with suppress(UnavailableError, TooLargeError):
            known[:, usable], source = predict_known(context, readers, words.targets)
    _weigh_own_answers(known, readers, instrument, answers)

    gaps = _hidden_gaps(known, readers, instrument, set(usable))
    in_gaps = {gap.item for gap in gaps}
    others = [position for position in usable if instrument.items[position].id not in in_gaps]
    return Teaching(
        words=_most_useful(known, readers, instrument, others, request.limit),
        hidden_gaps=gaps[: request.limit],
        tested=bool(readers.tested.any()),
        source=source,
    )


def _from_irt(instrument: Instrument, abilities: Sequence[Ability]) -> Known:
    items = instrument.model.items
    theta, se = np.array([(ability.theta, ability.se) for ability in abilities]).T[:, :, None]
    return np.asarray(sigmoid(flattened(items.discrimination, se) * (theta - items.difficulty)), dtype=np.float32)


def _weigh_own_answers(known: Known, readers: Readers, instrument: Instrument, answers: pl.DataFrame) -> None:
    """Bayes' rule on a learner's latest answer to an item: a miss all but settles it, while a hit may be a guess."""
    rows = answers["learner_pk"].replace_strict(readers.pks, range(len(readers.pks))).to_numpy().astype(np.intp)
    columns, right = answers["position"].to_numpy(), answers["correct"].to_numpy()
    before = known[rows, columns].clip(0.05, 0.95)
    guess = np.maximum(instrument.model.chance[columns], _SLIP)
    if_known, if_unknown = np.where(right, 1 - _SLIP, _SLIP), np.where(right, guess, 1 - guess)
    after = before * if_known / (before * if_known + (1 - before) * if_unknown)
    known[rows, columns] = np.where(
        right, np.maximum(after, known[rows, columns]), np.minimum(after, known[rows, columns])
    )


def _most_useful(
    known: Known, readers: Readers, instrument: Instrument, positions: list[int], limit: int
) -> list[WordToTeach]:
    """By the coverage that learning each would add: the chance that it is unknown times its frequency (Zipf's law)."""
    mean = known.mean(axis=0)
    unknown = [position for position in positions if mean[position] < PROBABLY_UNKNOWN]
    items = [instrument.items[position] for position in unknown]
    listed = word_ranks([item.word or "" for item in items], readers.bank.language)
    ranks = [
        (item.rank or rank) * (np.exp(ATYPICAL_SHIFT) if item.sense == "atypical" else 1)
        for item, rank in zip(items, listed, strict=True)
    ]
    best = np.argsort((mean[unknown] - 1) / ranks, kind="stable")[:limit]
    return [
        _describe(items[index], known[:, unknown[index]], known[:, unknown[index]] < PROBABLY_UNKNOWN, readers)
        for index in best
    ]


def _hidden_gaps(known: Known, readers: Readers, instrument: Instrument, usable: set[int]) -> list[HiddenGap]:
    gaps = []
    for typical, atypical in sense_pairs(instrument.items, readers.bank.language):
        has_gap = (known[:, typical] >= SURELY_KNOWN) & (known[:, atypical] < PROBABLY_UNKNOWN)
        if {typical, atypical} <= usable and has_gap.any():
            gaps.append(
                HiddenGap(
                    **vars(_describe(instrument.items[atypical], known[:, atypical], has_gap, readers)),
                    typical_item=instrument.items[typical].id,
                    typical_sentence=instrument.items[typical].sentence,
                    typical_probability=round(float(known[:, typical].mean()), 4),
                )
            )
    return sorted(gaps, key=lambda gap: (-len(gap.learners), -gap.typical_probability * (1 - gap.probability)))


def _describe(item: Item, known: Known, concerns: NDArray[np.bool_], readers: Readers) -> WordToTeach:
    return WordToTeach(
        item=item.id,
        word=item.word or "",
        sentence=item.sentence,
        probability=round(float(known.mean()), 4),
        learners=[readers.learners[row].id for row in np.flatnonzero(concerns)],
    )
