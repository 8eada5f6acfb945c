"""The share of a text's running words that learners know, judged at the usual thresholds of 95% and 98%."""

from collections import Counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lexigauge.features.access.caller import Caller
from lexigauge.features.common.context import Context
from lexigauge.features.reading.audience import find_readers, predict_known
from lexigauge.features.reading.schemas import (
    Coverage,
    CoverageRequest,
    LearnerCoverage,
    RankedText,
    Ranking,
    RankingRequest,
    UnknownWord,
    WordToPreteach,
)
from lexigauge.features.reading.texts import Text, fewest_words, read_text
from lexigauge.kit.errors import TooLargeError
from lexigauge.kit.lemmas import lemma

ASSISTED = 0.95
INDEPENDENT = 0.98
MAX_RANKED_WORDS = 100_000

_WORDS_TO_PRETEACH = 20


def measure_coverage(context: Context, caller: Caller, bank_id: str, request: CoverageRequest) -> Coverage:
    with context.database.read() as connection:
        readers = find_readers(connection, caller, bank_id, request)
    language = readers.bank.language
    text = read_text(request.text, language, request.known_words)
    known, source = predict_known(context, readers, [word.target for word in text.occurrences])
    shares = _shares(text, known)
    unknown = _unknown_words(text, known[readers.counted], language)
    return Coverage(
        **_judged(shares[readers.counted].mean()),
        words=text.words,
        names=text.names,
        numbers=text.numbers,
        unknown_words=unknown,
        preteach=_to_preteach(unknown, text),
        learners=[
            LearnerCoverage(**_judged(share), learner=learner.id, name=learner.name, tested=tested)
            for learner, share, tested in zip(readers.learners, shares, readers.tested.tolist(), strict=True)
        ],
        tested=bool(readers.tested.any()),
        source=source,
    )


def rank_texts(context: Context, caller: Caller, bank_id: str, request: RankingRequest) -> Ranking:
    with context.database.read() as connection:
        readers = find_readers(connection, caller, bank_id, request).only_counted()
    language = readers.bank.language
    texts: list[Text] = []
    _check_total(sum(map(fewest_words, request.texts)))
    for index, text in enumerate(request.texts):
        texts.append(read_text(text, language, request.known_words, f"texts.{index}"))
        _check_total(sum(text.words for text in texts))
    known, source = predict_known(context, readers, [word.target for text in texts for word in text.occurrences])
    parts = np.split(known, np.cumsum([len(text.occurrences) for text in texts])[:-1], axis=1)
    ranked = [
        RankedText(
            **_judged(_shares(text, part).mean()),
            index=index,
            words=text.words,
            unknown_lemmas=len({word.lemma for word in _unknown_words(text, part, language)}),
        )
        for index, (text, part) in enumerate(zip(texts, parts, strict=True))
    ]
    ranked.sort(key=lambda text: -text.coverage)
    suitable = [text for text in ranked if text.reaches_98] or [text for text in ranked[:1] if text.reaches_95]
    recommended = suitable[-1].index if suitable else None
    return Ranking(texts=ranked, recommended=recommended, tested=bool(readers.tested.any()), source=source)


def _check_total(words: int) -> None:
    if words > MAX_RANKED_WORDS:
        raise TooLargeError(f"texts: together they have over {MAX_RANKED_WORDS:,} words; send fewer, or excerpts")


def _shares(text: Text, known: NDArray[np.float32]) -> NDArray[np.float64]:
    return np.asarray(1 - (1 - known).sum(axis=1, dtype=np.float64) / text.words)


def _judged(share: float) -> dict[str, Any]:
    """Rounded first, so that a figure and its verdict never disagree."""
    coverage = round(float(share), 5)
    verdict = "independent" if coverage >= INDEPENDENT else "assisted" if coverage >= ASSISTED else "too_hard"
    return {
        "coverage": coverage,
        "verdict": verdict,
        "reaches_95": coverage >= ASSISTED,
        "reaches_98": coverage >= INDEPENDENT,
    }


def _unknown_words(text: Text, known: NDArray[np.float32], language: str) -> list[UnknownWord]:
    return [
        UnknownWord(word=word, lemma=lemma(word, language), start=start, end=end, probability=round(chance, 4))
        for ((word, start, end), _), chance in zip(text.occurrences, known.mean(axis=0).tolist(), strict=True)
        if chance < 0.5
    ]


def _to_preteach(unknown: list[UnknownWord], text: Text) -> list[WordToPreteach]:
    occurrences = Counter(word.lemma for word in unknown)
    gains = dict.fromkeys(occurrences, 0.0)
    for word in unknown:
        gains[word.lemma] += (1 - word.probability) / text.words
    best = sorted(gains, key=lambda headword: -gains[headword])[:_WORDS_TO_PRETEACH]
    return [WordToPreteach(lemma=word, occurrences=occurrences[word], gain=round(gains[word], 6)) for word in best]
