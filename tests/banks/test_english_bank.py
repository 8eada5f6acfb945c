from collections import Counter, defaultdict
from importlib.resources import files

import pytest

from benchmarks.english_sample import BAND_SIZE, BANDS, draw
from lexigauge.features.banks.check import check_items
from lexigauge.features.banks.item_files import read_items
from lexigauge.kit.lemmas import lemma_rank
from lexigauge.kit.words import split_words


@pytest.fixture(scope="module")
def items():
    return read_items(files("lexigauge.features.banks").joinpath("english.csv").read_bytes(), "text/csv").items


@pytest.fixture(scope="module")
def bands(items):
    by_band = defaultdict(list)
    for item in items:
        by_band[(item.rank - 1) // BAND_SIZE].append(item)
    assert sorted(by_band) == list(range(BANDS))
    return by_band


def test_the_bank_check_finds_nothing(items):
    check = check_items(items, "en")
    assert (check.findings, check.not_checked) == ([], [])


def test_every_band_has_fifty_typical_items_from_the_start_of_its_draw(bands):
    for band, items in bands.items():
        sampled = {item.word for item in items if "sampled" in item.tags and item.sense == "typical"}
        assert len(sampled) >= 50
        assert sampled <= set(draw(band)[:125])


def test_at_least_150_words_have_both_senses(items):
    typical, atypical = ({item.word for item in items if item.sense == sense} for sense in ("typical", "atypical"))
    assert len(atypical) >= 150
    assert atypical <= typical
    assert len(typical) + len(atypical) == len({item.id for item in items}) == len(items)


def test_every_item_has_four_options_its_word_once_and_the_lemmas_rank(items):
    for item in items:
        assert len(item.options) == 4, item.id
        assert [word.text.lower() for word in split_words(item.sentence, "en")].count(item.word) == 1, item.id
        assert item.rank == lemma_rank(item.word, "en"), item.id


def test_neither_length_nor_position_points_to_the_key_in_any_band(bands):
    for items in bands.values():
        positions = Counter(item.options.index(item.answer) for item in items)
        shares = [positions[position] / len(items) for position in range(4)]
        shares += [strategy.score for strategy in check_items(items, "en").length_strategies]
        assert shares == pytest.approx([0.25] * 6, abs=0.08)
