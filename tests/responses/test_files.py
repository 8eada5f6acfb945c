import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lexigauge.features.responses.files import read_answers
from lexigauge.features.responses.marking import item_keys
from lexigauge.kit.errors import InvalidInputError
from lexigauge.psychometrics.outcomes import Outcome

KEYS = item_keys([("casa", ["house", "dog", "NA"], "house"), ("blick", ["yes", "no"], "no"), ("sol", None, None)])


def read(text, kind="csv", **options):
    return sorted(read_answers(text.encode(), kind, KEYS, **options).select("learner", "item", "outcome").rows())


@pytest.mark.parametrize(
    "text",
    [
        "learner,item,correct\n007,casa,1\n007,sol,0\nNA,casa,0\nNA,sol,",
        "Student ID;Question;Score;rating\n007;casa;TRUE;5\n007;sol;no;1\nNA;casa;0,0;2",
        "learner,item,chosen,correct\n007,casa,HOUSE,\n007,sol,moon,0\nNA,casa,NA,0",
        "subject_id,item_id,response\n007,casa,1\n007,sol,0\nNA,casa,0",
        "learner,casa,sol\n007,1,0\nNA,0,\nabsent,,",
        '"","casa","sol"\n"007",1,0\n"NA",0,NA',
        "Week 3\n\nPupil,CASA,Sol,Total,Class\n007,house,0,10,5b\nNA,dog,,0,5b",
        "sol,casa,name,learner\n0,1,Ana,007\n,0,Bo,NA",
    ],
)
def test_every_layout_gives_the_same_answers(text):
    assert read(text) == [("007", "casa", 1), ("007", "sol", 0), ("NA", "casa", 0)]


def test_a_wide_files_items_may_have_the_names_of_columns():
    words = ["name", "date", "item", "answer", "total", "Turkey", "turkey"]
    assert read(f"learner,{','.join(words)}\na{',1' * 7}") == [("a", word, 1) for word in sorted(words)]


def test_a_matrix_without_ids_is_read_only_where_learners_do_not_matter():
    assert read("q1,q2\n1,0\n0,", anonymous=True) == [("2", "q1", 1), ("2", "q2", 0), ("3", "q1", 0)]
    with pytest.raises(InvalidInputError, match='no column "learner"'):
        read("q1,q2\n1,0")


def test_not_answering_has_outcomes_of_its_own():
    answers = read("learner,item,chosen,correct\na,casa,I don’t know,0\nb,casa,skipped,\nc,sol,,timed_out")
    assert [outcome for *_, outcome in answers] == [Outcome.DONT_KNOW, Outcome.SKIPPED, Outcome.TIMED_OUT]


def test_yes_and_no_are_scores_or_choices_as_the_other_columns_are():
    assert read("learner,blick,casa\na,yes,house")[0] == ("a", "blick", 0)
    assert read("learner,blick,casa\na,yes,yes")[0] == ("a", "blick", 1)
    assert [read("learner,blick\na,yes", cells=cells)[0][2] for cells in ("choices", "scores")] == [0, 1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("learner,item,correct\na,casa,1\n\na,sol,maybe", 'row 4, column "correct": "maybe" is not a score'),
        ("learner,item,chosen,correct\na,casa,dog,1", 'row 2, column "chosen": "dog" and the score disagree'),
        ("learner,item,outcome,correct\na,casa,skipped,1", 'row 2, column "outcome": .* disagree'),
        ("learner,item,chosen\na,casa,cat", '"cat" is not an option of item "casa"'),
        ("learner,item,chosen\na,sol,sun", 'item "sol" has no key'),
        ("learner,item,correct\na,CASA,1", '"CASA" differs only in case'),
        ("learner,item,correct\n,casa,1", 'row 2, column "learner": the cell is empty'),
        (f"learner,item,correct\n{'a' * 201},casa,1", "longer than 200"),
        ("learner,item,correct,seconds\na,casa,1,-2", "not a possible duration"),
        ("learner,item\na,casa", 'no "correct" or "chosen"'),
        ("item,correct\ncasa,1", 'no column "learner"'),
        ("learner,correct\na,1", 'no column "item"'),
        ("learner,word,correct,rating\na,casa,1,1", 'no column "item"'),
        ("learner,casa,sol\na,house,1\nb,cat,2", 'row 3, column "sol": "2" is not a score'),
        ("learner,casa\na,house\nb,cat", 'row 3, column "casa": "cat" is not an option'),
        ("learner,sol\na,1\nb,0\nTotal,1", 'row 4, column "learner": "Total" is a row of totals'),
        ("learner,sol,sol\na,1,1", "two columns"),
        ("learner,blick\na,yes", "could hold scores or chosen options"),
    ],
)
def test_a_bad_file_names_the_row_and_column(text, message):
    with pytest.raises(InvalidInputError, match=message):
        read(text)


@given(
    st.dictionaries(
        st.tuples(st.sampled_from(["7", "007", "NA"]), st.sampled_from("abc")), st.integers(0, 1), min_size=1
    )
)
def test_long_and_wide_agree(scores):
    long = "learner,item,correct\n" + "".join(f"{who},{item},{score}\n" for (who, item), score in scores.items())
    wide = "learner,a,b,c\n" + "".join(
        ",".join([who, *(str(scores.get((who, item), "")) for item in "abc")]) + "\n" for who in ("7", "007", "NA")
    )
    assert read(long) == read(wide) == sorted((*key, score) for key, score in scores.items())


pieces = st.sampled_from(
    [*',,,;\t\n\n"1?', "learner", "item", "correct", "chosen", "date", "casa", "dog", "blick", "yes"]
)


@settings(max_examples=150)
@given(st.sampled_from(["", "learner,casa\n", "learner,item,chosen\n"]), st.lists(pieces, max_size=14).map("".join))
def test_any_text_is_read_or_refused_with_a_message(header, body):
    with contextlib.suppress(InvalidInputError):
        assert all(None not in answer for answer in read(header + body))


def test_namesakes_are_told_apart_by_a_column_of_ids():
    text = "student,student_id,question,question_id,correct\nAna,1,What is it?,casa,1\nAna,2,What is it?,sol,0"
    assert read(text) == [("1", "casa", 1), ("2", "sol", 0)]


@pytest.mark.parametrize(
    "text", ["name,subject,item,correct\nAna,Art,casa,1\nBo,Art,sol,1", "name,subject,casa\nAna,Art,1\nBo,Art,0"]
)
def test_a_school_subject_is_not_taken_for_the_learner(text):
    with pytest.raises(InvalidInputError, match='"subject" and "name"'):
        read(text)


@pytest.mark.parametrize("text", ["learner,item,correct\nAna,casa.,1", "learner,casa.,sol\nAna,1,0"])
def test_a_slip_in_an_items_id_makes_no_new_item(text):
    with pytest.raises(InvalidInputError, match="differs only in case or form"):
        read(text)
