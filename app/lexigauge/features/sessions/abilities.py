"""Learners' abilities, sitting by sitting, worked out from their stored answers whenever they are asked for.

So new answers, a corrected key and a new calibration all count at once. Two queries serve any number of learners.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise
from typing import Literal

import numpy as np
import sqlalchemy as sa

from lexigauge.db.statements import among
from lexigauge.db.tables.responses import sittings
from lexigauge.db.tables.sessions import sessions
from lexigauge.features.banks.schemas import Bank
from lexigauge.features.responses.bulk import load_answers
from lexigauge.features.sessions.instruments import Instrument
from lexigauge.psychometrics.person_fit import Doubt, find_doubts
from lexigauge.psychometrics.ranks import Floats
from lexigauge.psychometrics.scoring import Ability, Integers, Mask
from lexigauge.psychometrics.sittings import Answers, score_sittings
from lexigauge.psychometrics.stopping import Stop
from lexigauge.psychometrics.vocabulary_size import Size

Detail = Literal["none", "latest", "all"]
"""Which sittings get a size, which costs several times what ability does. With "none", doubts are not sought either."""

_ENOUGH_UNFINISHED = 20
_CHUNK_COST = 25_000
_SITTING_COST = 12
"""In answers: learners are scored in chunks, so that memory does not grow with their number."""


@dataclass(frozen=True)
class History:
    """Sittings in order of learner and time, and their answers in that same order."""

    learner_pks: Integers
    started_at: list[datetime]
    unfinished: Mask
    sitting: Integers
    item_pks: Integers
    outcomes: Integers
    seconds: Floats

    def answers_of_learners(self) -> dict[int, int]:
        learner_pks, counts = np.unique(self.learner_pks[self.sitting], return_counts=True)
        return dict(zip(learner_pks.tolist(), counts.tolist(), strict=True))

    def items_since(self, time: datetime) -> Integers:
        recent = np.array([started_at >= time for started_at in self.started_at], dtype=bool)
        return np.unique(self.item_pks[recent[self.sitting]])


@dataclass(eq=False)
class ScoredSitting:
    started_at: datetime
    answers: int
    ability: Ability
    alone: Ability
    """Without the link to the sitting before."""
    provisional: bool
    set_aside: bool
    """An unfinished test that is too short to stand for the learner."""
    size: Size | None = None
    doubts: tuple[Doubt, ...] = ()


def results(scored: Iterable[ScoredSitting]) -> list[ScoredSitting]:
    """The sittings that stand for a learner. Whoever has a sitting has one of these."""
    return [sitting for sitting in scored if not sitting.set_aside]


def current_abilities(
    connection: sa.Connection, instrument: Instrument, learner_pks: Iterable[int]
) -> dict[int, Ability]:
    """From each learner's latest result. A learner with no answers that count gets the bank's prior."""
    wanted = list(learner_pks)
    scored = score_history(instrument, load_history(connection, instrument.bank, wanted))
    prior = Ability(instrument.model.prior_mean, instrument.model.prior_sd)
    return {pk: results(scored[pk])[-1].ability if pk in scored else prior for pk in wanted}


def load_history(connection: sa.Connection, bank: Bank, learner_pks: list[int]) -> History:
    answers = load_answers(connection, bank.pk, learner_pks, ("started_at", "duration_ms"))
    answers = answers.sort("learner_pk", "started_at", "sitting_pk", maintain_order=True)
    sitting_pks = answers["sitting_pk"].to_numpy()
    is_first = np.diff(sitting_pks, prepend=-1) != 0
    theirs = sittings.c.bank_pk == bank.pk, among(connection, sittings.c.learner_pk, learner_pks)
    unfinished = sa.select(sittings.c.pk).join(sessions).where(*theirs, sessions.c.stop == Stop.NOT_YET.value)
    return History(
        learner_pks=answers["learner_pk"].to_numpy()[is_first],
        started_at=answers["started_at"].filter(is_first).to_list(),
        unfinished=np.isin(sitting_pks[is_first], connection.scalars(unfinished).all()),
        sitting=is_first.cumsum() - 1,
        item_pks=answers["item_pk"].to_numpy(),
        outcomes=answers["outcome"].to_numpy().astype(np.int64),
        seconds=answers["duration_ms"].to_numpy() / 1000,
    )


def score_history(instrument: Instrument, history: History, detail: Detail = "none") -> dict[int, list[ScoredSitting]]:
    """Each learner's sittings, earliest first. Those with no answer that counts are left out."""
    positions = instrument.positions(history.item_pks)
    counts = instrument.counts(positions)
    held, sitting, lengths = np.unique(history.sitting[counts], return_inverse=True, return_counts=True)
    positions, outcomes, seconds = positions[counts], history.outcomes[counts], history.seconds[counts]
    set_aside = history.unfinished[held] & _too_short(history.learner_pks[held], lengths)
    scored: dict[int, list[ScoredSitting]] = defaultdict(list)
    for first, end in _chunks(history.learner_pks[held], lengths):
        rows = slice(*sitting.searchsorted([first, end]))
        answers = Answers(sitting[rows] - first, positions[rows], outcomes[rows], end - first)
        learners = history.learner_pks[held[first:end]]
        times = [history.started_at[index] for index in held[first:end]]
        chunk = _score_chunk(instrument, answers, seconds[rows], learners, times, set_aside[first:end], detail)
        for learner_pk, scored_sitting in zip(learners.tolist(), chunk, strict=True):
            scored[learner_pk].append(scored_sitting)
    return dict(scored)


def _too_short(learners: Integers, lengths: Integers) -> Mask:
    """A learner's longest sitting never is, so an unfinished test counts where there is nothing better."""
    _, firsts, learner = np.unique(learners, return_index=True, return_inverse=True)
    return np.asarray(lengths < np.minimum(np.maximum.reduceat(lengths, firsts)[learner], _ENOUGH_UNFINISHED))


def _chunks(learners: Integers, lengths: Integers) -> Iterator[tuple[int, int]]:
    """Ranges of sittings that never part a learner's."""
    firsts = np.unique(learners, return_index=True)[1]
    chunk_of_learner = (lengths + _SITTING_COST).cumsum()[firsts] // _CHUNK_COST
    return pairwise([*firsts[np.unique(chunk_of_learner, return_index=True)[1]].tolist(), len(learners)])


def _score_chunk(
    instrument: Instrument,
    answers: Answers,
    seconds: Floats,
    learners: Integers,
    times: list[datetime],
    set_aside: Mask,
    detail: Detail,
) -> list[ScoredSitting]:
    log_likelihood = answers.log_likelihood(instrument.model)
    scores = score_sittings(instrument.model, log_likelihood, learners)
    linked = map(Ability, scores.theta.tolist(), scores.se.tolist())
    alone = map(Ability, scores.theta_alone.tolist(), scores.se_alone.tolist())
    lengths, provisional = answers.total().astype(int).tolist(), instrument.provisional(answers).tolist()
    chunk = list(map(ScoredSitting, times, lengths, linked, alone, provisional, set_aside.tolist()))
    if detail == "none":
        return chunk
    for doubt, raised in find_doubts(instrument.model, answers, log_likelihood, scores.theta, seconds).items():
        for index in raised.nonzero()[0]:
            chunk[index].doubts += (doubt,)
    if instrument.size_model:
        standing = np.flatnonzero(~set_aside)
        latest = standing[np.append(np.diff(learners[standing]) != 0, True)]
        sized = np.arange(len(chunk)) if detail == "all" else latest
        sizes = instrument.size_model.sizes(answers.of_sittings(sized), scores.log_prior[sized])
        for index, size in zip(sized, sizes, strict=True):
            chunk[index].size = size
    return chunk
