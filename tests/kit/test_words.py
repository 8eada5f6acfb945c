import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexigauge.kit.errors import InvalidInputError
from lexigauge.kit.frequency import word_features, zipf
from lexigauge.kit.lemmas import RAREST_RANK, lemma, lemma_rank, ranked_lemmas, word_ranks
from lexigauge.kit.words import locate_word, split_sentences, split_words

TEXTS = st.text() | st.text("ab C.!?'\n 1,学习。İ\u0301")


@given(TEXTS, st.sampled_from(["en", "zh", "ko", "eu"]))
def test_words_are_ordered_pieces_of_the_text_that_can_be_found_again(text, language):
    end = 0
    for word in split_words(text, language):
        assert word.start >= end
        assert text[word.start : word.end] == word.text != ""
        end = word.end
        if word.text.isascii() and text.isascii():
            assert locate_word(word.text, text, word.start) == word


@given(TEXTS)
def test_sentences_lose_nothing_but_space(text):
    sentences = split_sentences(text)
    assert all(text[start:end] == sentence for sentence, start, end in sentences)
    assert "".join("".join(sentence.text for sentence in sentences).split()) == "".join(text.split())


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        ("She can’t pay $1,000.50, well-off or not", "en", "She can’t pay 1,000.50 well off or not"),
        ("我喜欢学习中文。", "zh-CN", "我 喜欢 学习 中文"),
        ("나는 학교에 갔다.", "ko", "나는 학교에 갔다"),
        ("हिन्दी भाषा", "hi", "हिन्दी भाषा"),
    ],
)
def test_splitting_words(text, language, expected):
    assert [word.text for word in split_words(text, language)] == expected.split()


def test_titles_initials_and_wrapped_lines_do_not_end_a_sentence():
    text = 'Dr. J. Lee paid 3.50\nfor it. "Why?" she asked.\r\n\r\nNext'
    assert [sentence.text for sentence in split_sentences(text)] == [
        "Dr. J. Lee paid 3.50\nfor it.",
        '"Why?" she asked.',
        "Next",
    ]


@pytest.mark.parametrize(
    ("word", "sentence", "start"),
    [
        ("art", "A smart art lover", 8),
        ("bank", "Bank on it", 0),
        ("can", "I can't open the can", 17),
        ("dog", "The dog's bowl", 4),
        ("give up", "Never give up", 6),
        ("don't", "I don’t", 2),
        ("ev", "İİİ ev", 4),
        ("café", unicodedata.normalize("NFD", "un café"), 3),
        ("학교", "나는 학교에 갔다", 3),
        ("学习", "我喜欢学习中文", 3),
    ],
)
def test_locating_a_word(word, sentence, start):
    assert locate_word(word, sentence).start == start


@pytest.mark.parametrize(
    ("word", "start", "cause"),
    [("art", None, "not in its sentence"), ("cat", 0, "but at 8"), ("cat", -3, "but at 8"), (" ", None, "empty")],
)
def test_a_word_that_is_not_there_is_an_error(word, start, cause):
    with pytest.raises(InvalidInputError, match=cause):
        locate_word(word, "A smart cat", start)


@pytest.mark.parametrize(
    ("language", "common", "rare"),
    [("en-GB", "house", "abode"), ("ko", "학교에", "형이상학"), ("ja", "学校", "憂鬱"), ("zh", "学校", "踌躇")],
)
def test_common_words_have_higher_frequency_and_lower_rank(language, common, rare):
    assert zipf(common, language) > zipf(rare, language)
    first, second = word_ranks([common, rare], language)
    assert first < second


def test_a_language_without_a_list_borrows_no_other_and_falls_back_on_length():
    assert zipf("casa", "eu") == 0
    short, long = word_features(["ni", "etxekoandre"], "eu")
    assert short[0] == long[0]
    assert short[1] < long[1]
    assert list(word_ranks(["ni", "etxekoandre"], "eu").argsort()) == [0, 1]


def test_forms_share_their_lemmas_rank_and_names_have_none():
    assert lemma("Went", "en") == "go"
    assert lemma_rank("children", "en") == lemma_rank("child", "en") < 300
    assert [lemma_rank(word, "en") for word in ("London", "obama", "1984", "xqzzy")] == [None] * 4
    assert word_ranks(["xqzzy"], "en") == [RAREST_RANK]


def test_english_ranks_are_those_that_the_built_in_bank_was_sampled_from():
    lemmas = ranked_lemmas("en")
    assert len(set(lemmas)) == len(lemmas) > 35_000
    assert [lemmas[rank - 1] for rank in (1, 25, 38, 39)] == ["the", "but", "will", "just"]
