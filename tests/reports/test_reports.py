import csv
import io
import json

import openpyxl
import pytest

from lexigauge.features.access.caller import SYSTEM
from lexigauge.features.banks.service import get_bank
from lexigauge.features.learners.service import get_learner
from lexigauge.features.sessions import abilities
from lexigauge.features.sessions.instruments import load_instrument
from tests.support.taking import answer, finish, make_bank, report, start

CLASS_REPORT = "/v1/banks/words/classes/7b/report"


def record(api, knows_below, date="2025-03-01", items=range(30)):
    """`knows_below` gives each learner's first unknown item."""
    rows = [f"{learner},i{n},{int(n < limit)}" for learner, limit in knows_below.items() for n in items]
    api.upload(f"/v1/banks/words/responses/import?date={date}", "\n".join(["learner,item,correct", *rows]))


@pytest.mark.storage
def test_current_ability_rests_on_the_latest_sitting_and_real_change_is_told(api):
    make_bank(api, size=60)
    for date, knows_below in (("2025-06-01", 46), ("2025-01-01", 12), ("2025-03-01", 45)):
        record(api, {"ana": knows_below}, date, range(60))
    result = report(api)
    first, second, third = result["history"]
    assert [sitting["started_at"][:7] for sitting in result["history"]] == ["2025-01", "2025-03", "2025-06"]
    assert (result["answers"], result["ability"]) == (180, third["ability"])
    assert first["ability"]["theta"] < -1 < 1 < second["ability"]["theta"]
    assert (first["change"], second["change"]["exceeds_error"], third["change"]["exceeds_error"]) == (None, True, False)
    assert result["growth"]["exceeds_error"]
    assert result["percentile"] > 80
    assert (result["embedding_ability"], result["vocabulary_size"]) == (None, None)


@pytest.mark.storage
def test_a_retest_abandoned_after_one_answer_does_not_replace_the_result(api):
    make_bank(api, size=60, ranked=True)
    for date, knows_below in (("2025-01-01", 20), ("2025-03-01", 45)):
        record(api, {"ana": knows_below}, date, range(60))
    api.post("/v1/classes", {"id": "7b", "learners": ["ana"]})

    def standing():
        [row] = api.get(CLASS_REPORT)["learners"]
        return {name: value for name, value in row.items() if name not in ("answers", "sittings")}

    before = standing()
    answer(api, start(api), choice=None)
    assert standing() == before | {"ability": pytest.approx(before["ability"])}
    with api.database.read() as connection:
        instrument = load_instrument(connection, get_bank(connection, SYSTEM, "words"))
        [for_predictions] = abilities.current_abilities(
            connection, instrument, [get_learner(connection, SYSTEM, "ana").pk]
        ).values()
    assert for_predictions._asdict() == pytest.approx(before["ability"])
    result = report(api)
    assert result["ability"] == pytest.approx(before["ability"])
    assert (result["answers"], [each["set_aside"] for each in result["history"]]) == (121, [False, False, True])

    state, _ = finish(api, start(api, max_items=5), knows_below=45)
    result = report(api)
    assert result["ability"] == pytest.approx(state["ability"])
    assert result["change"] == result["history"][-1]["change"]
    assert result["change"]["since"].startswith("2025-03-01")


@pytest.mark.parametrize(("earlier", "needed"), [(6, 6), (40, 20)])
def test_an_unfinished_retest_counts_once_it_is_long_enough(api, earlier, needed):
    make_bank(api, size=60)
    record(api, {"ana": 30}, items=range(earlier))
    state = start(api, max_items=50)
    for _ in range(needed - 1):
        state = answer(api, state, correct=True)
    assert report(api)["last_tested_at"].startswith("2025")
    state = answer(api, state, correct=True)
    assert report(api)["ability"] == pytest.approx(state["ability"])


def test_new_answers_and_a_corrected_key_count_at_once(api):
    make_bank(api)
    state = start(api)
    before = report(api)
    assert (before["answers"], before["percentile"], before["history"]) == (0, None, [])
    answer(api, state, choice=state["item"]["options"].index("one"))
    wrong = report(api)
    api.patch(f"/v1/banks/words/items/{state['item']['id']}", {"answer": "one"})
    assert wrong["answers"] == 1
    assert wrong["ability"]["theta"] < before["ability"]["theta"] < report(api)["ability"]["theta"]


@pytest.mark.parametrize("name", ["lsat6", "lsat7"])
def test_abilities_match_r_mirt(api, datasets, name):
    table = (datasets / f"irt/{name}.csv").read_text()
    api.post("/v1/banks", {"id": "words", "language": "en"})
    api.upload("/v1/banks/words/responses/import", table)
    api.train("calibration", "words", model="2pl", prior="none")
    learner_of = {"".join(pattern): learner for learner, *pattern in csv.reader(table.splitlines()[1:])}
    for expected in json.loads((datasets / f"irt/{name}_2pl.json").read_text())["eap"]:
        ability = report(api, learner_of[expected["pattern"]])["ability"]
        assert (ability["theta"], ability["se"]) == pytest.approx((expected["eap"], expected["se"]), abs=0.01)


def test_a_ranked_bank_gives_a_size_that_atypical_senses_do_not_move(api):
    make_bank(api, size=60, ranked=True, fields=lambda n: {"sense": "atypical" if n % 3 == 0 else "typical"})
    record(api, {"ana": 42, "ben": 42}, items=[n for n in range(60) if n % 3])
    record(api, {"ben": 0}, items=range(0, 60, 3))
    ana, ben = report(api, "ana"), report(api, "ben")
    size = ana["vocabulary_size"]
    assert (ben["sittings"], ben["vocabulary_size"]) == (1, size)
    assert ben["ability"]["theta"] < ana["ability"]["theta"]
    assert 2000 < size["low"] < size["estimate"] < size["high"] < 9000
    known = [band["known"] for band in size["bands"]]
    assert known == sorted(known, reverse=True)
    assert 1000 * sum(known) == pytest.approx(size["estimate"], rel=0.05)
    assert size["cefr"] in ("B1", "B2")


def test_a_finished_session_and_the_report_give_one_size(api):
    make_bank(api, size=90, ranked=True)
    state, _ = finish(api, start(api, max_items=20), knows_below=70)
    assert state["result"]["vocabulary_size"] == report(api)["vocabulary_size"]
    assert report(api)["doubts"] == ["rapid_guessing"]


@pytest.mark.storage
def test_a_class_report_agrees_with_each_learners_own(api, monkeypatch):
    make_bank(api, ranked=True)
    record(api, {"all": 30, "none": 0, "half": 15})
    record(api, {"half": 20}, "2025-05-01")
    api.post("/v1/classes", {"id": "7b", "learners": ["all", "none", "half"], "names": ["Absent"]})
    monkeypatch.setattr(abilities, "_CHUNK_COST", 50)
    result = api.get(CLASS_REPORT)
    rows = {row["learner"]: row for row in result["learners"]}
    for learner, row in rows.items():
        own = report(api, learner)
        assert (row["answers"], row["vocabulary_size"]) == (own["answers"], own["vocabulary_size"])
        assert row["ability"] == pytest.approx(own["ability"])
    assert rows["none"]["percentile"] < rows["half"]["percentile"] < rows["all"]["percentile"]
    assert result["summary"]["tested"] == 3
    assert result["summary"]["median_vocabulary_size"] == rows["half"]["vocabulary_size"]["estimate"]


def test_spreadsheets_hold_the_same_figures_and_names_stay_text(api):
    make_bank(api, ranked=True)
    record(api, {"007": 20})
    api.post("/v1/classes", {"id": "7b", "learners": ["007"], "names": ["=1+1"]})
    theta = round(report(api, "007")["ability"]["theta"], 3)
    tested, absent = csv.DictReader(io.StringIO(api.request("GET", f"{CLASS_REPORT}?format=csv").text))
    assert (tested["learner"], float(tested["theta"]), absent["theta"]) == ("007", theta, "")
    assert not absent["name"].startswith("=")
    workbook = openpyxl.load_workbook(io.BytesIO(api.request("GET", f"{CLASS_REPORT}?format=xlsx").content))
    header, *rows = workbook.active.iter_rows()
    tested, absent = ({name.value: cell for name, cell in zip(header, row, strict=True)} for row in rows)
    assert (tested["learner"].value, tested["theta"].value) == ("007", theta)
    assert (absent["name"].value, absent["name"].data_type) == ("=1+1", "s")


@pytest.mark.parametrize("format", ["json", "csv", "xlsx"])
def test_an_empty_class_on_an_empty_bank_has_a_report(api, format):
    api.post("/v1/banks", {"id": "words", "language": "en"})
    api.post("/v1/classes", {"id": "7b"})
    assert api.request("GET", f"{CLASS_REPORT}?format={format}").status_code == 200


def test_a_teacher_reads_only_their_own_learners(api):
    make_bank(api)
    record(api, {"ana": 10})
    api.post("/v1/classes", {"id": "7b", "learners": ["ana"]})
    teacher = api.as_role("teacher")
    report(teacher, expect=404)
    teacher.get(CLASS_REPORT, expect=404)
    api.as_role("tutor").get(CLASS_REPORT, expect=403)


def test_the_report_lists_the_learners_essays_over_time_even_with_no_worker(api):
    make_bank(api)
    api.stop_worker()
    for written in ("2025-05-01", "2025-01-01"):
        text = f"Hoy es {written}. " + "Mi casa es grande y tiene un jardín con muchas flores. " * 4
        api.post("/v1/essays", {"language": "es", "text": text, "learner": "ana", "written": written})
    [spanish] = report(api)["writing"]
    assert [essay["written"] for essay in spanish["essays"]] == ["2025-01-01", "2025-05-01"]
    assert spanish["pending"] == 2
