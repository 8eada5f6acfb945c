"""A learner's writing score over time. Scores are kept with the essays, so reading them needs no worker."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import groupby
from typing import Any

import sqlalchemy as sa

from lexigauge.db.statements import among
from lexigauge.db.tables.essays import essays
from lexigauge.db.tables.learners import learners
from lexigauge.features.common.context import Context
from lexigauge.features.essays.schemas import WritingHistory, WritingPoint
from lexigauge.features.essays.scoring import Scorer, find_scorer
from lexigauge.kit.errors import UnavailableError
from lexigauge.ml.essay_order.style import profile

MOST_SCORED_AT_ONCE = 50
"""For each learner and language, the latest first; the next call goes on from there."""
MOST_SCORED_IN_PAIRS = 8
"""A model of pairs scores only a learner's latest essays, against one another."""
MOST_SCORED_ON_IMPORT = 200
"""A class's essays are scored at once; a corpus for training is scored only as its learners are looked at."""

_SUMMARY = [column for column in essays.c if column.name != "text"]


def writing_scores(connection: sa.Connection, learner_pk: int) -> list[WritingHistory]:
    """One history for each language. The caller has checked that it may see this learner."""
    histories = _dated_essays(connection, [learner_pk])
    return [_history(rows, find_scorer(connection, rows[0].language)) for rows in histories]


def refresh_scores(context: Context, learner_pks: Sequence[int]) -> None:
    """Score what the model in use has not. Call it outside any transaction; with no worker it changes nothing."""
    with context.database.read() as connection:
        histories = _dated_essays(connection, learner_pks)
        scorers = {name: find_scorer(connection, name) for name in {rows[0].language for rows in histories}}
    with suppress(UnavailableError):
        for rows in histories:
            scorer = scorers[rows[0].language]
            if scorer and (due := _due(rows, scorer)):
                _score(context, scorer, rows[0].learner_pk, due)


def score_new_essays(context: Context, learner_ids: Sequence[str]) -> None:
    """For after the answer to a request that stored essays, so that the first report does not wait."""
    with context.database.read() as connection:
        pks = connection.scalars(sa.select(learners.c.pk).where(among(connection, learners.c.id, learner_ids))).all()
    refresh_scores(context, pks)


def _dated_essays(connection: sa.Connection, learner_pks: Sequence[int]) -> list[list[sa.Row[Any]]]:
    """Earliest first, in a list for each learner and language."""
    dated = sa.select(*_SUMMARY).where(
        among(connection, essays.c.learner_pk, learner_pks), essays.c.written.is_not(None)
    )
    rows = connection.execute(dated.order_by(essays.c.learner_pk, essays.c.language, essays.c.written, essays.c.pk))
    return [list(group) for _, group in groupby(rows, lambda row: (row.learner_pk, row.language))]


def _due(rows: Sequence[sa.Row[Any]], scorer: Scorer) -> list[int]:
    if scorer.pairwise:
        latest = rows[-MOST_SCORED_IN_PAIRS:]
        return [row.pk for row in latest] if any(row.scored_by != scorer.name for row in latest) else []
    return [row.pk for row in rows if row.scored_by != scorer.name][-MOST_SCORED_AT_ONCE:]


def _score(context: Context, scorer: Scorer, learner_pk: int, pks: Sequence[int]) -> None:
    with context.database.read() as connection:
        texts = dict(connection.execute(sa.select(essays.c.pk, essays.c.text).where(essays.c.pk.in_(pks))).all())
    if not texts:  # deleted meanwhile
        return
    scores = scorer.scores(context.inference, list(texts.values()))
    rows = [
        {"essay": pk, "score": score, "profile": profile(text, scorer.language)._asdict()}
        for (pk, text), score in zip(texts.items(), scores, strict=True)
    ]
    with context.database.write() as connection:
        if scorer.pairwise:  # its earlier scores were measured against other essays
            own = essays.update().filter_by(learner_pk=learner_pk, language=scorer.language)
            connection.execute(own.values(score=None, scored_by=None))
        update = essays.update().where(essays.c.pk == sa.bindparam("essay"))
        connection.execute(update.values(scored_by=scorer.name, learned=scorer.learned), rows)


def _history(rows: Sequence[sa.Row[Any]], scorer: Scorer | None) -> WritingHistory:
    """Scores of two models do not compare, so only one model's are shown: the current one's, if it has any."""
    models = Counter((row.scored_by, row.learned) for row in rows if row.scored_by)
    current = scorer and scorer.name
    shown, learned = max(models, key=lambda model: (model[0] == current, models[model]), default=(None, None))
    points = [
        WritingPoint(
            essay=row.id,
            written=row.written,
            prompt=row.prompt,
            level=row.level,
            score=row.score if row.scored_by == shown else None,
            profile=row.profile,
        )
        for row in rows
    ]
    return WritingHistory(
        language=rows[0].language,
        essays=points,
        learned=learned,
        has_model=scorer is not None,
        pending=sum(point.score is None for point in points),
        outdated=shown not in (None, current),
    )
