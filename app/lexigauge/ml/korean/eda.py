"""Easy data augmentation (Wei & Zou 2019) that leaves every negation as it is, so that labels stay true."""

import random
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from lexigauge.ml.korean.morphemes import Morpheme, analyse, with_noun
from lexigauge.ml.korean.negation import is_negative

Synonyms = Mapping[str, Sequence[str]]
RATE = 0.1


def index_synonyms(sets: Iterable[Sequence[str]]) -> Synonyms:
    """Each word's synonyms. Those that hold a negation are left out: inserting one would change a label."""
    synonyms: defaultdict[str, set[str]] = defaultdict(set)
    for words in sets:
        safe = {word for word in words if not any(map(is_negative, analyse(word)))}
        for word in safe:
            synonyms[word] |= safe - {word}
    return {word: sorted(others) for word, others in synonyms.items() if others}


def augment(sentence: str, synonyms: Synonyms, chance: random.Random, rate: float = RATE) -> list[str]:
    """Four variants, one per operation, each changing `rate` of the words; with the sentence itself, five-fold.

    An operation with nothing to work on (no synonym, no free word) gives the sentence unchanged.
    """
    words = sentence.split()
    morphemes = _by_word(words)
    free = _free_places(morphemes)
    count = max(1, round(rate * len(words)))
    nouns = [(at, each) for at in free for each in morphemes[at] if each.tag[:2] == "NN" and each.form in synonyms]

    replaced, inserted, swapped = list(words), list(words), list(words)
    for at, noun in chance.sample(list(dict(nouns).items()), min(count, len(dict(nouns)))):
        replaced[at] = (
            words[at][: noun.start] + with_noun(chance.choice(synonyms[noun.form]), words[at][noun.end :] + " ").strip()
        )
    for _ in range(count if nouns else 0):
        at = chance.choice(free)
        inserted[at] = f"{chance.choice(synonyms[chance.choice(nouns)[1].form])} {inserted[at]}"
    for _ in range(count if len(free) > 1 else 0):
        first, second = chance.sample(free, 2)
        swapped[first], swapped[second] = swapped[second], swapped[first]
    dropped = set(chance.sample(free, min(count, len(free))))
    kept = [word for at, word in enumerate(words) if at not in dropped]
    return [" ".join(variant) for variant in (replaced, inserted, swapped, kept)]


def _by_word(words: list[str]) -> list[list[Morpheme]]:
    """Each word's morphemes, analysed in context, with offsets into the word."""
    morphemes, start = analyse(" ".join(words)), 0
    grouped = []
    for word in words:
        inside = [each for each in morphemes if start <= each.start < start + len(word)]
        grouped.append([each._replace(start=each.start - start, end=each.end - start) for each in inside])
        start += len(word) + 1
    return grouped


def _free_places(words: list[list[Morpheme]]) -> list[int]:
    """All but the main predicate and negations with what they deny: 먹지 않다, 먹을 수 없다, 안 먹다."""
    held = {len(words) - 1}
    for at, word in enumerate(words):
        for negation in filter(is_negative, word):
            held |= {at, at + 1} if negation.tag in ("MAG", "XPN") else {at - 1, at}
            if at and words[at - 1] and words[at - 1][0].form == "수":
                held.add(at - 2)
    return [at for at in range(len(words)) if at not in held]
