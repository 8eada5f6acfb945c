from hypothesis import given
from hypothesis import strategies as st

from lexigauge.web.highlights import cut, word_in_sentence
from lexigauge.web.plots import number_axis


@given(st.lists(st.floats(-1e6, 1e6), min_size=1))
def test_an_axis_holds_its_values_between_a_few_distinct_ticks(values):
    axis = number_axis("Any", values)
    assert all(0 <= axis.at(value) <= 100 for value in values)
    assert 2 <= len({text for _, text in axis.ticks}) == len(axis.ticks) <= 7


@given(st.text(), st.lists(st.tuples(st.integers(0, 20), st.integers(1, 10))))
def test_marking_loses_no_text_and_no_mark(text, spans):
    pieces = cut(text, [(start, start + length, number) for number, (start, length) in enumerate(spans)])
    assert "".join(piece.text for piece in pieces) == text
    assert sorted(mark for piece in pieces for mark in piece.marks) == list(range(len(spans)))


def test_the_word_is_marked_where_it_starts():
    pieces = word_in_sentence("can", "I can open the can.", 15)
    assert [(piece.text, bool(piece.marks)) for piece in pieces] == [("I can open the ", 0), ("can", 1), (".", 0)]
