import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexigauge.ml.korean.distortions import distort
from lexigauge.ml.korean.eda import augment, index_synonyms

SETS = [["정부", "당국"], ["세금", "조세", "없는 돈"], ["국민", "시민"]]


@pytest.mark.parametrize(
    ("sentence", "negation"),
    [
        ("정부는 국민에게 세금을 올리지 않을 수 없다고 거듭 말했다.", "올리지 않을 수 없다고"),
        ("세금을 안 내는 국민이 정부를 비판한다.", "안 내는"),
        ("정부가 세금을 걷지 못하면 국민의 잘못이 아니다.", "걷지 못하면"),
        ("세금을 낼 수 없는 국민은 정부에 알린다.", "낼 수 없는"),
    ],
)
@given(seed=st.integers(), rate=st.sampled_from([0.1, 0.9]))
def test_no_operation_touches_a_negation(sentence, negation, seed, rate):
    for variant in augment(sentence, index_synonyms(SETS), random.Random(seed), rate):
        assert negation in variant
        assert variant.endswith(sentence.split()[-1])
        assert "없는 돈" not in variant


def test_each_operation_changes_a_tenth_of_the_words():
    words = ["올해", "정부는", "여러", "지역의", "국민에게", "새로", "생긴", "세금을", "자세히", "설명했다."]
    variants = augment(" ".join(words), index_synonyms(SETS), random.Random(1))
    replaced, inserted, swapped, shortened = (variant.split() for variant in variants)
    assert len(set(replaced) - set(words)) == 1
    assert set(replaced) - set(words) <= {"당국은", "시민에게", "조세를"}
    assert (len(inserted), len(shortened)) == (11, 9)
    assert sorted(swapped) == sorted(words)
    assert sum(new != old for new, old in zip(swapped, words, strict=True)) == 2


def test_terms_are_swapped_antonyms_used_and_causes_reversed():
    assert distort("기온이 높으므로 얼음이 녹는다.", random.Random(0)) == [
        "얼음이 높으므로 기온이 녹는다.",
        "기온이 낮으므로 얼음이 녹는다.",
        "얼음이 녹으므로 기온이 높다.",
    ]
