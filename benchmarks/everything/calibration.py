"""Calibration beside its fit alone on answers in memory, and the analyses of a bank beside fetching its answers."""

from types import SimpleNamespace

from benchmarks.everything.inputs import ANSWERS_EACH, answer_table, english, english_answers, fetch_answers, new_bank
from lexigauge.features.access.caller import SYSTEM
from lexigauge.features.calibration.fairness import differential_functioning
from lexigauge.features.calibration.files import calibrate_file
from lexigauge.features.calibration.schemas import GroupChoice
from lexigauge.features.calibration.service import analyse_item, get_calibration
from lexigauge.features.senses.service import analyse_senses
from lexigauge.psychometrics.calibration import CalibrationSettings, calibrate

USUAL = 50_000
SETTINGS = CalibrationSettings("3pl", guessing=0.25)
"""What a job chooses for a bank like the English one."""


def measure(bench):
    api, banks, item = bench.api, {}, english()["item"][500]

    def answers(size):
        matrix = english_answers(bench.random, size // ANSWERS_EACH)
        content = answer_table(matrix, bench.new_id()).write_csv().encode()
        return SimpleNamespace(matrix=matrix, content=content, file=bench.save(content), size=size)

    def fit(given):
        calibrate(given.matrix, SETTINGS)

    def stored(size):
        given = answers(size)
        given.bank = new_bank(bench, english().write_csv())
        api.upload(f"/v1/banks/{given.bank}/responses/import", given.content)
        return given

    def job(given):
        api.train("calibration", given.bank)
        banks[given.size] = given.bank

    bench.compare(
        "calibrate a file",
        USUAL,
        "answers",
        fit,
        answers,
        cli=lambda given: ["calibrate", given.file, "--guessing", "0.25", "--format", "json"],
        python=lambda given: calibrate_file(given.file, SETTINGS),
    )
    bench.compare(
        "calibration job",
        USUAL,
        "answers",
        fit,
        stored,
        http=job,
        cli=lambda given: ["jobs", "start", "calibration", "--bank", given.bank, "--wait"],
    )
    with bench.database.write() as connection:
        connection.exec_driver_sql("""UPDATE learners SET groups = json_object('group', 'g' || (pk % 2))""")

    def analysis(feature, path, page, python):
        bench.compare(
            feature,
            USUAL,
            "answers",
            lambda bank: fetch_answers(bench, bank),
            banks.get,
            http=lambda bank: bench.download(f"/v1/banks/{bank}{path}"),
            page=lambda bank: bench.page(f"/admin/banks/{bank}{page}"),
            python=python,
        )

    def service(function, *arguments):
        return lambda bank: bench.in_bank(bank, lambda connection, bank: function(connection, bank, *arguments))

    analysis("read a calibration", "/calibration", "", service(get_calibration))
    analysis("analyse an item", f"/items/{item}/analysis", f"/items/{item}", service(analyse_item, item))
    analysis(
        "compare groups",
        "/dif?by=group",
        "/fairness?by=group",
        service(differential_functioning, GroupChoice(by="group")),
    )
    analysis("compare senses", "/senses", "/senses", lambda bank: analyse_senses(bench.database, SYSTEM, bank))
