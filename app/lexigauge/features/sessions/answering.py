"""Recording answers. Those that arrive together share one transaction, and none is acknowledged before it commits."""

import asyncio
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from typing import Any

import numpy as np
import sqlalchemy as sa

from lexigauge.db.database import Database
from lexigauge.db.tables.responses import responses
from lexigauge.features.banks.schemas import Item
from lexigauge.features.common.schemas import MAX_INTEGER
from lexigauge.features.sessions.exposure import current_exposure
from lexigauge.features.sessions.live import Given, LiveSession
from lexigauge.features.sessions.queries import load_sessions, save_progress
from lexigauge.features.sessions.schemas import Answer, SessionState
from lexigauge.features.sessions.takers import Takers, is_token
from lexigauge.features.sessions.views import state_of
from lexigauge.inference.batcher import Batcher
from lexigauge.kit.clock import now
from lexigauge.kit.errors import ConflictError, ForbiddenError, InvalidInputError, LexigaugeError, UnavailableError
from lexigauge.psychometrics.outcomes import Outcome

_GRACE_SECONDS = 2
"""Added to a time limit for the network's delay."""
_INSERT = responses.insert()


@dataclass(frozen=True)
class Submission:
    secret: str
    """An API key or the session's token."""
    session_id: str
    answer: Answer
    received_at: datetime = field(default_factory=now)


async def record_answer(database: Database, submission: Submission) -> SessionState:
    """Queue one answer and wait for its commit."""
    result: SessionState | LexigaugeError = await asyncio.wrap_future(_batcher().submit(database, submission))
    if isinstance(result, LexigaugeError):
        raise result
    return result


@cache
def _batcher() -> Batcher[Database]:
    return Batcher(_commit_answers, max_batch=64, max_waiting=10_000)


def _commit_answers(database: Database, submissions: list[Submission]) -> list[SessionState | LexigaugeError]:
    try:
        with database.write() as connection:
            return record_answers(connection, submissions, np.random.default_rng())
    except UnavailableError as error:
        # Raising would make the batcher wait for the database once more for each answer.
        return [type(error)(str(error)) for _ in submissions]


def record_answers(
    connection: sa.Connection, submissions: list[Submission], random: np.random.Generator
) -> list[SessionState | LexigaugeError]:
    """The new state for each submission, or why it was refused. The sessions stay locked until the commit."""
    found = load_sessions(connection, {submission.session_id for submission in submissions}, lock=True)
    time = now()
    takers = Takers(connection, time)
    results: list[SessionState | LexigaugeError] = []
    new_rows, stepped = [], {}
    for submission in submissions:
        try:
            session = takers.admit(submission.secret, submission.session_id, found.get(submission.session_id))
            row = _accept(session, submission)
        except LexigaugeError as error:
            results.append(error)
            continue
        if row is None:
            ability = session.ability()
        else:
            ability = session.advance(current_exposure(connection, session.instrument, time), random, time)
            new_rows.append(row)
            stepped[session.id] = session
        results.append(state_of(session, ability, with_meanings=not is_token(submission.secret)))
    if new_rows:
        connection.execute(_INSERT, new_rows)
        save_progress(connection, stepped.values())
    return results


def _accept(session: LiveSession, submission: Submission) -> dict[str, Any] | None:
    """Add the answer to the session and give its row, or None if it repeats one that is stored."""
    answer, by_token = submission.answer, is_token(submission.secret)
    if by_token and answer.correct is not None:
        raise ForbiddenError("a session's token cannot send `correct`; send `choice`")
    item = next((item for item in reversed(session.shown) if item.id == answer.item), None)
    if item is None:
        awaited = f'it awaits an answer to "{session.pending.id}"' if session.pending else "it has finished"
        raise ConflictError(f'this session did not ask "{answer.item}"; {awaited}')
    given, limit = _marked(session, item, answer), session.rules.seconds_per_item
    if stored := session.given.get(item.pk):
        came_late = limit and stored.outcome == Outcome.TIMED_OUT
        if stored != given and not came_late:
            raise ConflictError(f'the item "{item.id}" was already answered differently, and the first answer stands')
        return None

    seconds = max((submission.received_at - session.stepped_at).total_seconds(), 0)
    if answer.duration_ms is not None and not by_token:
        seconds = answer.duration_ms / 1000
    if limit and seconds > limit + _GRACE_SECONDS:
        given = Given(Outcome.TIMED_OUT.value, None)
    session.given[item.pk] = given
    return {
        "sitting_pk": session.sitting_pk,
        "item_pk": item.pk,
        "choice": given.choice,
        "outcome": given.outcome,
        "duration_ms": min(round(1000 * seconds), MAX_INTEGER),
        "answered_at": submission.received_at,
    }


def _marked(session: LiveSession, item: Item, answer: Answer) -> Given:
    if answer.correct is not None:
        return Given(int(answer.correct), None)
    if answer.choice is None:
        return Given(Outcome[(answer.unanswered or "dont_know").upper()].value, None)
    if item.key is None:
        raise InvalidInputError(f'choice: the item "{item.id}" has no answer to mark it against; send `correct`')
    if answer.choice >= len(item.options):
        raise InvalidInputError(f'choice: the options of "{item.id}" are numbered 0 to {len(item.options) - 1}')
    choice = session.option_order(item)[answer.choice]
    return Given(int(choice == item.key), choice)
