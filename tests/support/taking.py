"""Small banks, and learners who take tests on them."""

import numpy as np

from lexigauge.features.access.caller import SYSTEM
from lexigauge.features.banks.items import save_items
from lexigauge.features.banks.schemas import NewItem
from lexigauge.features.banks.service import get_bank

OPTIONS = ["right", "one", "two", "three"]


def make_bank(api, size=30, bank="words", ranked=False, fields=lambda number: {}):
    """Items `i0`, `i1`... from easy to hard, whose right option is "right"."""
    levels = np.geomspace(100, 20_000, size).round() if ranked else np.linspace(-3, 3, size)
    items = [
        {"id": f"i{n}", "word": f"word{n}", "sentence": f"A word{n} here.", "options": OPTIONS, "answer": "right"}
        | {"rank" if ranked else "difficulty": level}
        | fields(n)
        for n, level in enumerate(levels.tolist())
    ]
    api.post("/v1/banks", {"id": bank, "language": "en"})
    with api.database.write() as connection:
        save_items(connection, SYSTEM, get_bank(connection, SYSTEM, bank), [NewItem(**item) for item in items])


def start(api, learner="ana", bank="words", expect=None, **options):
    return api.post("/v1/sessions", {"bank": bank, "learner": learner, **options}, expect)


def answer(api, state, expect=None, **fields):
    return api.post(f"/v1/sessions/{state['id']}/answers", {"item": state["item"]["id"], **fields}, expect)


def choose(api, state, option="right", expect=None):
    return answer(api, state, expect, choice=state["item"]["options"].index(option))


def finish(api, state, knows_below=15):
    """Answer as one who knows the items numbered below that. Gives the last state and the ids asked."""
    asked = []
    while state["state"] == "active":
        asked.append(state["item"]["id"])
        state = choose(api, state, "right" if int(asked[-1][1:]) < knows_below else "one")
    return state, asked


def report(api, learner="ana", bank="words", expect=None):
    return api.get(f"/v1/banks/{bank}/learners/{learner}/report", expect)
