"""Reports, their pages and teaching advice, beside fetching the answers that they are computed from."""

from functools import cache

import polars as pl

from benchmarks.everything.inputs import answer_table, english_answers, fetch_answers, new_class
from lexigauge.features.access.caller import SYSTEM
from lexigauge.features.classes.service import get_class
from lexigauge.features.learners.service import get_learner
from lexigauge.features.reading.schemas import TeachingRequest
from lexigauge.features.reading.teaching import teach_next
from lexigauge.features.reports.service import class_report, learner_report

BANK = "/v1/banks/english"
CLASS_SIZE = 100


def measure(bench):
    _classes(bench)
    _learners(bench)


def _classes(bench):
    class_of = cache(lambda size: new_class(bench, size))

    def compare(feature, **interfaces):
        bench.compare(
            feature,
            CLASS_SIZE,
            "learners",
            lambda name: fetch_answers(bench, "english", f"{name}-"),
            class_of,
            **interfaces,
        )

    def report(name):
        bench.in_bank(
            "english", lambda connection, bank: class_report(connection, bank, get_class(connection, SYSTEM, name))
        )

    compare(
        "class report",
        http=lambda name: bench.download(f"{BANK}/classes/{name}/report"),
        page=lambda name: bench.page(f"/classes/{name}"),
        python=report,
    )
    for format in ("csv", "xlsx"):
        compare(
            f"class report as {format}",
            http=lambda name, format=format: bench.download(f"{BANK}/classes/{name}/report", format=format),
        )
    compare(
        "teach next",
        http=lambda name: bench.api.post(f"{BANK}/teach-next", {"class_id": name}),
        python=lambda name: teach_next(bench.context, SYSTEM, "english", TeachingRequest(class_id=name)),
    )


def _learners(bench):
    @cache
    def tested(sittings):
        """A learner who is alone in a class of the same id."""
        name = f"{bench.new_id()}-"
        table = answer_table(english_answers(bench.random, sittings), "test").with_columns(
            sitting="learner", learner=pl.lit(name)
        )
        bench.api.upload(f"{BANK}/responses/import", table.write_csv())
        return bench.api.post("/v1/classes", {"id": name, "learners": [name]})["id"]

    def report(name):
        bench.in_bank(
            "english", lambda connection, bank: learner_report(connection, bank, get_learner(connection, SYSTEM, name))
        )

    bench.compare(
        "learner report",
        3,
        "sittings",
        lambda name: fetch_answers(bench, "english", name),
        tested,
        http=lambda name: bench.download(f"{BANK}/learners/{name}/report"),
        page=lambda name: bench.page(f"/classes/{name}/learners/{name}"),
        python=report,
    )
