"""A simulated class, so that every page has something to show."""

from collections.abc import Sequence
from datetime import datetime, timedelta

import numpy as np
import polars as pl
import sqlalchemy as sa

from lexigauge.db.tables.banks import banks
from lexigauge.db.tables.learners import learners
from lexigauge.db.tables.models import jobs
from lexigauge.db.tables.responses import sittings
from lexigauge.features.access.caller import SYSTEM
from lexigauge.features.access.schemas import NewKey
from lexigauge.features.access.service import create_key, list_keys, revoke_key
from lexigauge.features.banks.items import current_items, save_items
from lexigauge.features.banks.schemas import Item, NewBank, NewItem
from lexigauge.features.banks.service import create_bank, get_bank
from lexigauge.features.classes.schemas import NewClass
from lexigauge.features.classes.service import create_class
from lexigauge.features.common.context import Context
from lexigauge.features.common.paging import every_page
from lexigauge.features.essays.schemas import NewEssay
from lexigauge.features.essays.service import store_essay
from lexigauge.features.jobs.schemas import NewJob
from lexigauge.features.jobs.service import start_job
from lexigauge.features.learners.schemas import NewLearner
from lexigauge.features.learners.service import create_learners
from lexigauge.features.learners.simulated import DEMO_BANK
from lexigauge.features.responses.service import import_responses
from lexigauge.kit.tables import Format, write_table
from lexigauge.psychometrics import ranks
from lexigauge.psychometrics.response_model import sigmoid

DEMO_TEACHER = "demo"

_CLASS_SIZE, _UNTESTED, _OTHERS = 16, 1, 240
_DAYS_AGO = (210, 140, 70, 2)
_ITEMS_IN_A_TEST, _ITEMS_FOR_OTHERS = 60, 140
_PAIRS, _SINGLE_WORDS = 30, 100
_ESSAYS = (
    "Me gusta la playa. La playa es muy bonito. Yo voy con mi familia. Nosotros comemos y nadamos. Es divertido.",
    "El verano pasado fui a la playa con mi familia. Nadamos todos los días y comimos pescado en un restaurante "
    "pequeño. Mi hermano no quería volver a casa porque le gustaba mucho el mar.",
    "Cuando era pequeña, siempre esperaba que mis abuelos nos llevaran a la costa, aunque nunca aprendí a nadar bien. "
    "Si pudiera volver a aquellos veranos, pasaría menos tiempo quejándome del calor y más escuchando las historias "
    "que mi abuelo contaba mientras anochecía.",
)


def prepare_demo(context: Context, time: datetime, seed: int = 0) -> str:
    """Make what an earlier start has not made, and give a new key to the class in place of the last one."""
    random = np.random.default_rng(seed)
    with context.database.write() as connection:
        key = _replace_key(connection)
        if connection.scalar(sa.select(jobs.c.pk).join(banks).where(banks.c.id == DEMO_BANK).limit(1)):
            return key
        items = _sample_items(connection, random)
        if not connection.scalar(sa.select(banks.c.pk).where(banks.c.id == DEMO_BANK)):
            _make_bank(connection, items)
            _make_learners(connection, time)
        ids = connection.scalars(sa.select(learners.c.id).where(learners.c.simulated).order_by(learners.c.pk)).all()
        answered = connection.scalar(sa.select(sittings.c.pk).join(banks).where(banks.c.id == DEMO_BANK).limit(1))
    if not answered:
        answers = _simulate(items, ids[: _CLASS_SIZE - _UNTESTED], ids[_CLASS_SIZE:], time, random)
        import_responses(context.database, SYSTEM, DEMO_BANK, write_table(answers, Format.CSV), Format.CSV)
    with context.database.write() as connection:
        for kind in ("calibration", "knowledge"):
            start_job(connection, SYSTEM, NewJob(kind=kind, bank=DEMO_BANK))
    return key


def _replace_key(connection: sa.Connection) -> str:
    for key in list(every_page(lambda page: list_keys(connection, page))):
        if key.teacher == DEMO_TEACHER and key.revoked_at is None:
            revoke_key(connection, SYSTEM, key.id)
    return create_key(connection, SYSTEM, NewKey(role="teacher", name="Demo teacher", teacher=DEMO_TEACHER)).key


def _sample_items(connection: sa.Connection, random: np.random.Generator) -> list[Item]:
    english = current_items(connection, get_bank(connection, SYSTEM, "english"))
    paired = sorted({item.word or "" for item in english if item.sense == "atypical"})
    chosen = set(random.choice(paired, _PAIRS, replace=False))
    singles = sorted((item for item in english if item.word not in paired), key=lambda item: item.rank or 0)
    # Denser among the common words, where the class is.
    singles = [singles[int(at**2 * (len(singles) - 1))] for at in np.linspace(0.1, 1, _SINGLE_WORDS)]
    return singles + [item for item in english if item.word in chosen]


def _make_bank(connection: sa.Connection, items: list[Item]) -> None:
    """One item is stored with a wrong key, for calibration to find."""
    new = [NewItem(**item.model_dump(include=set(NewItem.model_fields))) for item in items]
    miskeyed = new[_SINGLE_WORDS // 2]
    miskeyed.answer = next(option for option in miskeyed.options if option != miskeyed.answer)
    bank = create_bank(connection, SYSTEM, NewBank(id=DEMO_BANK, language="en", title="English (simulated answers)"))
    save_items(connection, SYSTEM, bank, new)


def _make_learners(connection: sa.Connection, time: datetime) -> None:
    """The class, and others beside it: a class alone is too few to calibrate with."""
    new = [
        NewLearner(name=f"Learner {number:02}", groups={"first_language": ("es", "ko")[number % 2]})
        for number in range(1, _CLASS_SIZE + _OTHERS + 1)
    ]
    ids = [learner.id for learner in create_learners(connection, new, simulated=True)]
    members = ids[:_CLASS_SIZE]
    demo_class = NewClass(name="Demo class", teacher=DEMO_TEACHER, learners=members)
    create_class(connection, SYSTEM, demo_class, simulated=True)
    for days, text in zip(_DAYS_AGO, _ESSAYS, strict=False):
        written = (time - timedelta(days)).date()
        essay = NewEssay(language="es", text=text, learner=members[0], written=written, prompt="La playa (simulated)")
        store_essay(connection, SYSTEM, essay)


def _simulate(
    items: Sequence[Item], members: Sequence[str], others: Sequence[str], time: datetime, random: np.random.Generator
) -> pl.DataFrame:
    """Whoever knows a word chooses its meaning. Whoever does not, guesses or says so."""
    difficulty = ranks.difficulty_from_rank([item.rank or ranks.MIDDLE_RANK for item in items])
    difficulty += random.normal(0, ranks.SCATTER, len(items))
    difficulty += [ranks.ATYPICAL_SHIFT * (item.sense == "atypical") for item in items]
    tests = [(learner, _DAYS_AGO[-1], random.normal(0, 0.9)) for learner in others]
    for learner in members:
        latest, yearly_gain = random.normal(-0.3, 0.55), random.uniform(0.2, 1.4)
        tests += [(learner, days, latest - yearly_gain * days / 365) for days in _DAYS_AGO]
    rows = []
    for learner, days, theta in tests:
        answered_at, abstains = (time - timedelta(days)).date().isoformat(), random.uniform(0.3, 0.9)
        knows = random.random(len(items)) < sigmoid(ranks.DISCRIMINATION * (theta - difficulty))
        length = _ITEMS_IN_A_TEST if learner in members else _ITEMS_FOR_OTHERS
        for at in random.choice(len(items), length, replace=False):
            item = items[at]
            guess = None if random.random() < abstains else item.options[random.integers(len(item.options))]
            chosen = item.answer if knows[at] else guess
            rows.append((learner, item.id, chosen, None if chosen else "dont_know", answered_at))
    columns = dict.fromkeys(["learner", "item", "chosen", "outcome", "answered_at"], pl.String)
    return pl.DataFrame(rows, columns, orient="row")
