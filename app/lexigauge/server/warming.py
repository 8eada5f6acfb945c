"""Loading, just after the start, what the first learner and the first teacher would otherwise wait for."""

import gc
from contextlib import suppress

from lexigauge.features.access.caller import SYSTEM
from lexigauge.features.banks.built_in import ENGLISH
from lexigauge.features.banks.service import get_bank
from lexigauge.features.common.context import Context
from lexigauge.features.sessions.instruments import load_instrument
from lexigauge.kit.errors import LexigaugeError
from lexigauge.kit.lemmas import word_ranks
from lexigauge.web.rendering import compile_templates


def warm_up(context: Context) -> None:
    with suppress(LexigaugeError), context.database.read() as connection:  # a request will report what is wrong
        load_instrument(connection, get_bank(connection, SYSTEM, ENGLISH))
    word_ranks(["word"], "en")
    compile_templates()
    # All of this stays, and a full collection that walked it would stop every request for a quarter of a second.
    gc.freeze()
