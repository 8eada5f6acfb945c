import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexigauge.features.reading.texts import MAX_WORDS, read_text
from lexigauge.kit.errors import InvalidInputError, TooLargeError


def predicted(text, language="en", **options):
    return " ".join(word.span.text for word in read_text(text, language, **options).occurrences)


@given(st.text() | st.text("ab C.!'\n 1@w:/学。"), st.sampled_from(["en", "de", "zh", "eu"]))
def test_every_word_is_counted_once_and_keeps_its_place(tail, language):
    whole = "so " + tail
    text = read_text(whole, language)
    assert text.words == text.names + text.numbers + len(text.occurrences)
    for span, target in text.occurrences:
        assert whole[span.start : span.end] == span.text
        assert target.sentence[target.start : target.end] == target.word == span.text[:100]


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        ("Heathcliff paid 1,200 dollars to NASA in 1984.", "en", "paid dollars to in"),
        ("Sawyer left, so I asked Tom Sawyer's aunt on Monday.", "en", "left so I asked aunt on Monday"),
        ("Ask Mr. Brown at brown@example.org or https://example.org/a-b now.", "en", "Ask at or now"),
        ('Acrimony grew. He said: "Obfuscate it."', "en", "Acrimony grew He said Obfuscate it"),
        ("Acrimony and Subterfuge in the Senate", "en", "Acrimony and Subterfuge in the Senate"),
        ("ACRIMONY AND SUBTERFUGE", "en", "ACRIMONY AND SUBTERFUGE"),
        ("You're late. We'll go.", "en", "You're late We'll go"),
        ("Frau Kowalski kauft einen Fahrradschlauch.", "de", "Frau kauft einen Fahrradschlauch"),
        ("Kaixo, hau Mikel da.", "eu", "Kaixo hau da"),
    ],
)
def test_names_numbers_and_addresses_are_not_predicted(text, language, expected):
    assert predicted(text, language) == expected


def test_known_words_cover_their_inflections():
    assert predicted("The geese obfuscated it", known_words=["goose", "Obfuscate"]) == "The it"


@pytest.mark.parametrize("text", ["word " * 5000, "x" * 50_000, ("word" + " " * 900) * 50])
def test_text_without_punctuation_still_gives_short_sentences(text):
    assert max(len(word.target.sentence) for word in read_text(text, "en").occurrences) < 500


def test_empty_and_overlong_texts_are_refused():
    with pytest.raises(InvalidInputError, match="no words"):
        read_text(" ?! ", "en")
    with pytest.raises(TooLargeError, match="limit of 25,000 words"):
        read_text("a " * (MAX_WORDS + 1), "en")
