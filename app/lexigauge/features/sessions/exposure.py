"""Each process counts the items that it shows, and every second recounts them from the stored sessions.

So exposure control holds across processes and restarts with no shared counter for answers to queue on.
"""

from datetime import datetime, timedelta
from weakref import WeakKeyDictionary

import numpy as np
import sqlalchemy as sa

from lexigauge.db.tables.sessions import sessions
from lexigauge.features.sessions.instruments import Instrument
from lexigauge.psychometrics.exposure import WINDOW, Exposure
from lexigauge.psychometrics.stopping import Stop

RECOUNT_AFTER = timedelta(seconds=1)
PACKED_PK = np.dtype("<i8")
_ABANDONED_AFTER = timedelta(minutes=10)

_UNDER_WAY = (sessions.c.stop == Stop.NOT_YET.value) & (sessions.c.stepped_at > sa.bindparam("since"))
_LATEST = (
    sa.select(sessions.c.shown, _UNDER_WAY.label("under_way"))
    .where(sessions.c.bank_pk == sa.bindparam("bank_pk"))
    .order_by(sessions.c.pk.desc())
    .limit(WINDOW)
)

_counted: WeakKeyDictionary[Instrument, tuple[datetime, Exposure]] = WeakKeyDictionary()


def current_exposure(connection: sa.Connection, instrument: Instrument, time: datetime) -> Exposure:
    counted = _counted.get(instrument)
    if counted is None or abs(time - counted[0]) >= RECOUNT_AFTER:
        rows = connection.execute(_LATEST, {"bank_pk": instrument.bank.pk, "since": time - _ABANDONED_AFTER}).all()
        shown = instrument.positions(np.sort(np.frombuffer(b"".join(row[0] for row in rows), PACKED_PK)))
        exposure = Exposure.of(shown, len(rows), sum(row[1] for row in rows), len(instrument.items))
        _counted[instrument] = counted = (time, exposure)
    return counted[1]
