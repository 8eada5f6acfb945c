"""Signals in a statement's wording, and other pairs to ask a model about: ideas that `korean_ideas` tries."""

import random
import re
from itertools import combinations, pairwise

import numpy as np

from lexigauge.ml.korean.clauses import declarative
from lexigauge.ml.korean.distortions import _NOUN_PAIRS, _PREDICATE_PAIRS, _use_antonym
from lexigauge.ml.korean.morphemes import analyse
from lexigauge.ml.korean.negation import is_negative

_ANTONYMS = [[word.split("/")[0] for word in pair.split()] for pair in _NOUN_PAIRS + _PREDICATE_PAIRS]
_OPPOSITE = {one: other for pair in _ANTONYMS for one, other in (pair, pair[::-1])}
_ABSOLUTE = re.compile(
    r"모든|모두|항상|언제나|오직|오로지|반드시|전혀|완전히|무관|관계 ?없|상관 ?없|일정하|동일"
    r"|[가-힣]만(?:을|이|으로)? (?<!지만 )"
)
_HEDGE = re.compile(r"수도? 있|기도 [하한했]|경우[가도] 있|일부|대체로")
_COMPARISON = re.compile(r"달리|보다|비해|아니라|아닌|반면")
_NUMBER = re.compile(r"\d+")
_ROLES = {"JKS": "subject", "JX": "subject", "JKO": "object", "JKB": "adverbial"}
_REFERS_BACK = re.compile(
    r"(?:\S+ )?(?:이|그|이러한|그러한|이런|그런|이때|이는|이를|이에|이것\S*|이들\S*|그는|그의|그들\S*|여기\S*"
    r"|이처럼|이렇게|따라서|그래서|즉),? "
)
_SAYING = re.compile(r" ?(보|본|봤|주장|생각|여기|여겼|여긴|말|설명|강조|파악|[하한했])")


def signals(passage, claim):
    (premise, text), nearest = claim.views["covering"], claim.views["nearest"][0]
    match, said, given, aligned = passage.by_words.match(text), _words(text), _words(premise), _words(nearest)
    places, roles = [aligned.index(word) for word in dict.fromkeys(said) if word in aligned], _roles(nearest)
    return [
        *(bool(set(each.findall(text)) - set(each.findall(premise))) for each in (_ABSOLUTE, _NUMBER)),
        *(bool(each.search(text)) for each in (_HEDGE, _COMPARISON)),
        _is_negated(text) and not _is_negated(nearest),
        any(_OPPOSITE.get(word) in given and word not in given for word in said),
        1 - match.coverage(),  # words that the passage lacks
        match.coverage() - match.coverage(match.window(3)),  # words that it has only elsewhere
        np.mean([first > second for first, second in combinations(places, 2)] or [0]),
        any(roles.get(noun, role) != role for noun, role in _roles(text).items()),
    ]


def with_antecedents(passage, claim):
    text = claim.views["covering"][1]
    chosen = passage.by_words.match(text).covering(2)
    return passage.premise({*chosen, *(at - 1 for at in chosen if at and _REFERS_BACK.match(passage.texts[at]))}), text


def without_attribution(passage, claim):
    text = claim.views["covering"][1]
    chosen = sorted(passage.by_words.match(text).covering(2))
    return " ".join(_what_is_said(passage.texts[at]) for at in chosen), _what_is_said(text)


def with_antonym(passage, claim):
    premise, text = claim.views["covering"]
    return premise, _use_antonym(text, analyse(text), random.Random(0)) or text


def backwards(passage, claim):
    return claim.views["nearest"][::-1]


def _what_is_said(text):
    """…다고 보았다 -> …다."""
    morphemes = analyse(text)
    for at in range(len(morphemes) - 2, max(1, len(morphemes) - 8), -1):
        each = morphemes[at]
        if each.tag == "EC" and each.form.endswith(("다고", "라고")) and _SAYING.match(text, each.end):
            return declarative(text, morphemes[:at])
    return text


def _words(text):
    return [morpheme.form for morpheme in analyse(text) if morpheme.is_content]


def _roles(text):
    pairs = pairwise(analyse(text))
    return {noun.form: _ROLES[mark.tag] for noun, mark in pairs if noun.tag in ("NNG", "NNP") and mark.tag in _ROLES}


def _is_negated(text):
    return any(map(is_negative, analyse(text)))
