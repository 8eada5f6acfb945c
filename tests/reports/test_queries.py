"""No report makes a query per learner or per sitting. The teacher's other pages are counted in tests/web."""

from functools import partial

import numpy as np
import pytest
import sqlalchemy as sa

from lexigauge.db.tables.learners import learners
from lexigauge.kit.lemmas import ranked_lemmas
from tests.support.simulated_answers import wide_csv
from tests.support.tiny_models import save_tiny_encoder
from tests.web.visitors import Visitor

BANK = "/v1/banks/es"
TEXT = "El abogado tiene una duda sobre el contrato."
RANKS = range(100, 20_000, 1000)


def make_bank(api):
    lemmas = ranked_lemmas("es")
    rows = [f"{lemmas[rank]},Digo {lemmas[rank]} hoy.,typical,{rank}" for rank in RANKS]
    rows += ["banco,Voy al banco.,typical,600", "banco,Vi un banco de peces.,atypical,600"]
    api.post("/v1/banks", {"id": "es", "language": "es"})
    items = "".join(f"i{number},{row},a|b|c|d,a\n" for number, row in enumerate(rows))
    api.upload(f"{BANK}/items/import", f"item,word,sentence,sense,rank,options,answer\n{items}")
    api.post("/v1/classes", {"id": "c"})


def add_sittings(api, size, date):
    """The first `size` learners are in the class, and each has one more sitting."""
    random = np.random.default_rng(size)
    right = random.normal(size=(size, 1)) + random.logistic(size=(size, 22)) > np.linspace(-2, 2, 22)
    api.upload(f"{BANK}/responses/import?date={date}", wide_csv(right.astype(float)))
    members = [f"p{number}" for number in range(size)]
    api.post("/v1/classes/c/learners", {"learners": members})
    with api.database.write() as connection:
        for parity, language in enumerate(("en", "ko")):
            speakers = learners.update().where(learners.c.pk % 2 == parity)
            connection.execute(speakers.values(groups={"first_language": language}))
    return members


def reports(api, members, trained):
    admin, audience = Visitor(api, api.key), {"class_id": "c"}

    def fetch(path):
        assert api.request("GET", path).status_code == 200

    bodies = {
        "coverage": {"text": TEXT, **audience},
        "text-ranking": {"texts": [TEXT, "Voy al banco."], **audience},
        "teach-next": audience,
        "predictions": {"learners": members, "targets": [{"word": "duda", "sentence": TEXT}]},
    }
    paths = [f"classes/c/report?format={format}" for format in ("json", "csv", "xlsx")]
    paths += ["learners/p0/report"]
    pages = ["/classes/c?bank=es", "/classes/c/learners/p0?bank=es"]
    if trained:
        paths += ["embeddings"]
        pages += ["/admin/banks/es/embeddings"]
    else:  # A knowledge model changes none of these.
        paths += ["classes/c/links", "senses", "dif?by=first_language", "calibration", "items/i0/analysis"]
        paths += ["exports/responses"]
        pages += [f"/admin/banks/es{page}" for page in ("", "/senses", "/fairness", "/items", "/items/i0")]
        pages += ["/admin/learners"]
    return (
        {path: partial(api.post, f"{BANK}/{path}", body) for path, body in bodies.items()}
        | {path: partial(fetch, f"{BANK}/{path}") for path in paths}
        | {page: partial(admin.get, page) for page in pages}
        | {"text page": partial(admin.post, "/classes/c/text?bank=es", 200, text=TEXT)}
    )


def queries_of(read):
    made = []

    def count(*_):
        made.append(1)

    read()  # fills the caches
    sa.event.listen(sa.Engine, "before_cursor_execute", count)
    try:
        read()
    finally:
        sa.event.remove(sa.Engine, "before_cursor_execute", count)
    return len(made)


@pytest.mark.parametrize("trained", [False, True])
def test_more_learners_and_sittings_take_no_more_queries(api, tmp_path, trained):
    make_bank(api)
    counts = []
    for size, date in ((40, "2025-01-01"), (60, "2025-06-01")):
        members = add_sittings(api, size, date)
        api.train("calibration", "es")
        if trained:
            version = api.train("knowledge", "es", encoder=save_tiny_encoder(tmp_path / date, [TEXT]), epochs=1)
            api.post(f"/v1/models/{version['version']}/promote")
        counts.append({name: queries_of(read) for name, read in reports(api, members, trained).items()})
    assert counts[0] == counts[1]
    assert min(counts[0].values()) > 0
