"""One client's session, beside one committed insert, and simulated learners, beside computing item information."""

from functools import cache

import numpy as np

from benchmarks.everything.inputs import item_file, new_bank
from lexigauge.features.access.caller import SYSTEM
from lexigauge.features.sessions.answering import Submission, record_answers
from lexigauge.features.sessions.instruments import load_instrument
from lexigauge.features.sessions.preview import preview_bank
from lexigauge.features.sessions.schemas import Answer, NewSession, SessionOptions
from lexigauge.features.sessions.service import start_session
from lexigauge.kit.progress import no_progress
from lexigauge.psychometrics.response_model import information
from tests.support import taking
from tests.web.visitors import checked, field

ITEMS = 1500
TEST_LENGTH = 30


def measure(bench):
    api, database = bench.api, bench.database
    bank_of = cache(lambda size: new_bank(bench, item_file(bench.random, size)))
    with database.write() as connection:
        connection.exec_driver_sql("CREATE TABLE bare (answer integer)")

    def insert(_):
        with database.write() as connection:
            connection.exec_driver_sql("INSERT INTO bare VALUES (1)")

    def start_here(bank):
        with database.write() as connection:
            start_session(connection, SYSTEM, NewSession(bank=bank, learner=bench.new_id()))

    def start(bank):
        return taking.start(api, bench.new_id(), bank)

    def under_way(size):
        state = start(bank_of(size))
        for choice in bench.random.integers(4, size=10).tolist():
            state = taking.answer(api, state, choice=choice)
        return state

    def step_here(state):
        submission = Submission(api.key, state["id"], Answer(item=state["item"]["id"], choice=0))
        with database.write() as connection:
            assert record_answers(connection, [submission], bench.random)[0].state == "active"

    def open_question(size):
        class_id = api.post("/v1/classes", {"id": bench.new_id(), "names": ["Simulated"]})["id"]
        link = api.post(f"/v1/banks/{bank_of(size)}/classes/{class_id}/links", {})[0]["path"]
        return link, field(api.http.post(link, follow_redirects=True), "item")

    def step_on_page(question):
        """The form, and then the page that it leads to."""
        link, item = question
        checked(api.http.post(f"{link}/answers", data={"item": item, "choice": 0}, follow_redirects=True), 200)

    def step(state):
        taking.answer(api, state, choice=0)

    bench.compare("start a session", ITEMS, "items", insert, bank_of, http=start, python=start_here)
    bench.compare("answer an item", ITEMS, "items", insert, under_way, http=step, python=step_here)
    bench.compare("answer an item", ITEMS, "items", insert, open_question, page=step_on_page)
    _simulate(bench)


def _simulate(bench):
    instrument = bench.in_bank("english", load_instrument)

    def informations(learners):
        for theta in np.array_split(bench.random.normal(size=learners * TEST_LENGTH), learners):
            information(theta, instrument.model.items).argmax(axis=0)

    options = SessionOptions(max_items=TEST_LENGTH)
    bench.compare(
        "simulate a bank",
        200,
        "learners",
        informations,
        cli=lambda learners: ["simulate", "--learners", learners, "--max-items", TEST_LENGTH],
        python=lambda learners: preview_bank(instrument, options, learners, bench.random, no_progress),
    )
