import json
from itertools import product

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from lexigauge.cli.main import build_cli
from lexigauge.features.banks.check import check_items
from lexigauge.features.banks.length_cues import Choices, length_strategies
from lexigauge.features.banks.schemas import NewItem

HEADER = "item,word,sentence,options,answer\n"


def item(options="calm|wake|feed|warn", **fields):
    """A sound item, unless changed. The first option is the key."""
    options = options.split("|")
    sound = {"id": "a", "word": "soothe", "sentence": "This will soothe him.", "answer": options[0]}
    return NewItem(options=options, **sound | fields)


def rules(*items, language="en", options_language=None):
    return [finding.rule for finding in check_items(items, language, options_language).findings]


@pytest.mark.parametrize(
    ("faulty", "rule"),
    [
        (item("calm|wake|Wake.|warn"), "duplicate_options"),
        (item("calm|wake up|wake  up|warn"), "duplicate_options"),
        (item("calm|wake|feed|importune"), "hard_option"),
        (item("mollify|wake|feed|warn"), "hard_option"),
        (item("be soothing to|wake up|feed|warn"), "echoed_word"),
        (item("not kind|not old|tall|late", word="unkind", sentence=None), "echoed_word"),
        (item("making a decision|telling a story|late|tall", word="decisive", sentence=None), "echoed_word"),
        (item("make him feel calm again|wake|feed|warn"), "key_length"),
        (item("calm|wake up too early|give some food to|send a warning to"), "key_length"),
        (item(sentence="This soothes him."), "missing_word"),
        (item(start=0), "missing_word"),
        (item(answer="sleep"), "missing_key"),
        (item(answer=None), "missing_key"),
        (item("calm"), "missing_key"),
        (item(sense="atypical"), "unpaired_sense"),
    ],
)
def test_each_fault_is_found_and_nothing_else(faulty, rule):
    assert rules(faulty) == [rule]


@pytest.mark.parametrize(
    "sound",
    [
        item(),
        item(answer="CALM"),
        NewItem(id="scored elsewhere"),
        item("clear drink|free time|dry wood|open space", word="water", sentence=None),
        item("ten and seven|ten and six|seven hundred|700", word="seventeen", sentence=None),
    ],
)
def test_a_sound_item_passes(sound):
    assert rules(sound) == []


def test_a_partner_may_hold_another_form_of_the_word():
    assert rules(item(sense="atypical"), item(id="b", word="Soothed", sentence=None, sense="typical")) == []


def test_a_slight_lean_in_every_item_is_found_over_the_bank():
    check = check_items([item("calm down|wake up|feed|warn", id=str(n)) for n in range(20)], "en")
    assert [(finding.item, finding.rule) for finding in check.findings] == [(None, "key_length")] * 2
    assert "longest option scores 100%, guessing 25%" in check.findings[0].message
    assert "shortest option scores 0%" in check.findings[1].message


def test_a_key_that_is_never_the_longest_or_the_shortest_is_a_cue_too():
    assert rules(*(item("calm|wake up|pay|warn", id=str(n)) for n in range(60))) == ["key_length", "key_length"]


@given(st.lists(st.lists(st.text("ab", min_size=1, max_size=3), min_size=2, max_size=4), min_size=1, max_size=3))
def test_chance_and_its_error_are_those_of_all_placings_of_the_keys(bank):
    placings = product(*([Choices(key, o[:at] + o[at + 1 :]) for at, key in enumerate(o)] for o in bank))
    for strategy in zip(*map(length_strategies, placings), strict=True):
        scores = [placing.score for placing in strategy]
        assert (np.mean(scores), np.std(scores)) == pytest.approx((strategy[0].chance, strategy[0].standard_error))


@pytest.mark.parametrize(
    ("language", "word", "options", "rule"),
    [
        ("es", "perro", "animal|casa|agua|berenjena", "hard_option"),
        ("de", "Freundschaft", "Freund sein|Geld haben|Zeit|Haus", "echoed_word"),
        ("zh", "图书馆", "大图书馆|学校|医院|公司", "echoed_word"),
        ("ja", "犬", "ＡＢ|AB|人|山", "duplicate_options"),
    ],
)
def test_other_languages(language, word, options, rule):
    assert rule in rules(item(options, word=word, sentence=None), language=language)


def test_translated_options_are_ranked_in_their_own_language():
    bilingual = item("dog|window|table|horse", word="perro", sentence=None)
    assert "hard_option" in rules(bilingual, language="es")
    assert rules(bilingual, language="es", options_language="en") == []


def test_a_language_without_frequencies_says_what_was_not_checked():
    check = check_items([item("canis|domus|aqua|AQUA", word="catulus", sentence=None)], "la")
    assert [finding.rule for finding in check.findings] == ["duplicate_options"]
    assert check.not_checked == ['hard_option: there is no word frequency list for "la"']


@given(st.text(min_size=1), st.lists(st.text(min_size=1), min_size=1), st.sampled_from(["en", "zh", "la"]))
def test_any_text_can_be_checked(word, options, language):
    odd = NewItem.model_construct(id="a", word=word, sentence=options[-1], options=options, answer=options[0])
    assert check_items([odd], language).items == 1


def test_the_route_checks_a_stored_bank(api):
    api.post("/v1/banks", {"id": "b", "language": "en"})
    assert api.get("/v1/banks/b/check") == {"items": 0, "findings": [], "length_strategies": [], "not_checked": []}
    api.upload("/v1/banks/b/items/import", HEADER + "q1,soothe,,mollify|wake|feed,mollify\n")
    [finding] = api.as_role("teacher").get("/v1/banks/b/check")["findings"]
    assert (finding["item"], finding["rule"]) == ("q1", "hard_option")
    assert api.get("/v1/banks/b/check", options_language="la")["findings"] == []
    api.get("/v1/banks/nowhere/check", expect=404)
    api.as_role("tutor").get("/v1/banks/b/check", expect=403)


def test_the_command_lists_what_an_import_would_refuse_one_at_a_time(tmp_path):
    file = tmp_path / "items.csv"

    def run(*options):
        return CliRunner().invoke(build_cli(), ["check", str(file), *options])

    file.write_text(HEADER + "q1,soothe,Calm him.,calm|wake,calm\nq2,soothe,,calm|wake|wake,calm\n")
    assert run().exit_code == 1
    assert 'q1: missing_word: the word "soothe" is not in its sentence' in run().output
    assert [finding["item"] for finding in json.loads(run("--format", "json").output)["findings"]] == ["q1", "q2"]
    assert "Error: language" in run("--language", "English").output

    file.write_text(HEADER + "q1,soothe,Soothe him.,calm|wake,calm\n")
    assert (run().exit_code, run().output) == (0, "Items checked: 1. Findings: 0.\n")
