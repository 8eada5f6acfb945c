import io
import json
import re
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from click.testing import CliRunner

from lexigauge.cli.main import build_cli
from tests.support.simulated_answers import answer_table, random_items, wide_csv


def calibrate(*arguments, exit_code=0):
    result = CliRunner().invoke(build_cli(), ["calibrate", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == exit_code, result.output
    return result.stderr if exit_code else result.stdout


@pytest.fixture
def table():
    random = np.random.default_rng(0)
    return answer_table(random, random.normal(size=120), random_items(random, 6))


@pytest.fixture
def file(tmp_path, table):
    path = tmp_path / "answers.csv"
    path.write_text(wide_csv(table, items=["007", "7", "NA", "=1+1", "[b]", "é"]), encoding="utf-8")
    return path


def test_json_matches_r_mirt(datasets):
    result = json.loads(calibrate(datasets / "irt/lsat7.csv", "--prior", "none", "--format", "json"))
    expected = json.loads((datasets / "irt/lsat7_2pl.json").read_text())
    assert result["log_likelihood"] == pytest.approx(expected["loglik"], abs=0.01)
    assert [item["difficulty"] for item in result["items"]] == pytest.approx(
        [i["b"] for i in expected["items"]], abs=0.01
    )
    assert result["learners"][0]["theta"] == pytest.approx(expected["eap"][0]["eap"], abs=0.01)


def test_every_format_keeps_ids_as_text(file):
    items = json.loads(calibrate(file, "--format", "json"))["items"]
    assert [item["item"] for item in items] == ["007", "7", "NA", "=1+1", "[b]", "é"]
    assert [line.split()[0] for line in calibrate(file).splitlines()[1:7]] == [item["item"] for item in items]
    sheet = pl.read_csv(io.StringIO(calibrate(file, "--format", "csv")))
    assert sheet["difficulty"].to_list() == pytest.approx([item["difficulty"] for item in items])
    assert not sheet["item"].str.starts_with("=").any()
    assert len(calibrate(file, "--format", "csv", "--learners").splitlines()) == 121


def test_chosen_options_are_scored_against_an_item_file(tmp_path, file, table):
    (tmp_path / "items.csv").write_text("item,options,answer\n" + "".join(f"q{n},cat|dog,cat\n" for n in range(6)))
    rows = "".join(f"p{row},q{item},{'cat' if right else 'dog'}\n" for (row, item), right in np.ndenumerate(table))
    (tmp_path / "chosen.csv").write_text("learner,item,chosen\n" + rows)
    chosen = json.loads(calibrate(tmp_path / "chosen.csv", "--items", tmp_path / "items.csv", "--format", "json"))
    assert chosen["log_likelihood"] == pytest.approx(json.loads(calibrate(file, "--format", "json"))["log_likelihood"])


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("learner,item,correct\na,x,maybe\n", [], 'row 2, column "correct"'),
        ("learner,item,correct\na,x,\n", [], "no answers"),
        ("learner,item,correct\na,x,1\n", ["--model", "rasch", "--guessing", "0.2"], "3pl"),
    ],
)
def test_a_fault_is_one_sentence(tmp_path, text, options, cause):
    (tmp_path / "bad.csv").write_text(text)
    assert cause in calibrate(tmp_path / "bad.csv", *options, exit_code=1)


def test_the_manuals_python_example_runs(file, monkeypatch, capsys):
    manual = (Path(__file__).parents[2] / "docs/calibration.md").read_text(encoding="utf-8")
    monkeypatch.chdir(file.parent)
    for example in re.findall(r"```python\n(.*?)```", manual, re.DOTALL):
        exec(example, {})
    assert "007" in capsys.readouterr().out
