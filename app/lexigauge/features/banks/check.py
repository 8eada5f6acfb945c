"""The bank check: faults in the wording of items that can be found before anyone has answered them."""

import unicodedata
from collections.abc import Iterator, Sequence
from os.path import commonprefix

from rich.cells import cell_len

from lexigauge.features.banks.check_schemas import BankCheck, Finding, LengthStrategy, Rule
from lexigauge.features.banks.length_cues import Choices, departs_from_chance, length_strategies, striking_length
from lexigauge.features.banks.schemas import Item, NewItem
from lexigauge.kit.errors import InvalidInputError
from lexigauge.kit.frequency import frequency_list_of
from lexigauge.kit.lemmas import lemma, lemma_rank, word_ranks
from lexigauge.kit.words import locate_word, split_words

CORE_VOCABULARY = 2000
"""Options may always use lemmas up to this rank: the commonest words cannot be explained in commoner ones."""

_SHORTEST_PART = 4
_SHORTEST_STEM = 5
_SENTENCE_PUNCTUATION = " .,;:!?。、"

AnyItem = Item | NewItem
_Faults = Iterator[tuple[Rule, str]]


def check_items(items: Sequence[AnyItem], language: str, options_language: str | None = None) -> BankCheck:
    """Each rule is applied to the items that have the fields it needs. A bilingual bank names `options_language`."""
    wording = _Wording(items, language, options_language or language)
    typical_words = {lemma(item.word, language) for item in items if item.word and item.sense != "atypical"}
    findings = [
        Finding(item=item.id, rule=rule, message=message)
        for item in items
        for rule, message in (
            *_missing_word(item),
            *_duplicate_options(item),
            *wording.hard_options(item),
            *_key_faults(item, wording),
            *_unpaired_sense(item, typical_words, language),
        )
    ]
    strategies = length_strategies([choices for item in items if (choices := _choices(item))])
    return BankCheck(
        items=len(items),
        findings=[_length_finding(strategy) for strategy in strategies if departs_from_chance(strategy)] + findings,
        length_strategies=strategies,
        not_checked=[f'hard_option: there is no word frequency list for "{tag}"' for tag in wording.unlisted_languages],
    )


class _Wording:
    """The words of a bank's options and how rare they are, each looked up once."""

    def __init__(self, items: Sequence[AnyItem], language: str, options_language: str) -> None:
        self._language, self._options_language = language, options_language
        self.unlisted_languages = sorted(tag for tag in {language, options_language} if not frequency_list_of(tag))
        self._words_of = {
            option: [span.text for span in split_words(option, options_language) if span.text[0].isalpha()]
            for option in {option for item in items for option in item.options}
        }
        words = list({word for words in self._words_of.values() for word in words})
        self._rank_of = dict(zip(words, word_ranks(words, options_language), strict=True))

    def hard_options(self, item: AnyItem) -> _Faults:
        if not (item.word and item.options) or self.unlisted_languages:
            return
        # Not the item's own rank, which may come from a list that the options' ranks cannot be compared with.
        target = lemma_rank(item.word, self._language) or word_ranks([item.word], self._language)[0]
        for option in item.options:
            rarest = max(self._words_of[option], key=self._rank_of.__getitem__, default=None)
            if rarest and self._rank_of[rarest] > max(target, CORE_VOCABULARY):
                ranks = f'(rank {self._rank_of[rarest]:,.0f}) is rarer than "{item.word}" (rank {target:,.0f})'
                yield "hard_option", f'in the option "{option}", "{rarest}" {ranks}; use a commoner word'

    def echoes(self, word: str, option: str) -> bool:
        target = lemma(word, self._language)
        lemmas = [lemma(part, self._options_language) for part in self._words_of[option]]
        return f" {_plain(word)} " in f" {_plain(option)} " or any(_look_related(target, part) for part in lemmas)


def _look_related(first: str, second: str) -> bool:
    """One begins or ends with the other (kind, unkind), or they share a stem (decisive, decision)."""
    short, long = sorted((first, second), key=len)
    if short == long or (cell_len(short) >= _SHORTEST_PART and (long.startswith(short) or long.endswith(short))):
        return True
    stem = commonprefix([short, long])  # noqa: RUF071 (these are words, not paths)
    return cell_len(stem) >= _SHORTEST_STEM and 3 * len(stem) >= 2 * len(short)


def _plain(text: str) -> str:
    """Without the differences that a reader overlooks: case, spacing, character width, a closing full stop."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).strip(_SENTENCE_PUNCTUATION) or text


def _choices(item: AnyItem) -> Choices | None:
    # As on import, the answer may differ from its option in letter case.
    keys = [option for option in item.options if item.answer and option.casefold() == item.answer.casefold()]
    if not keys:
        return None
    key = item.answer if item.answer in keys else keys[0]
    distractors = [option for option in item.options if option != key]
    return Choices(key, distractors) if distractors else None


def _missing_word(item: AnyItem) -> _Faults:
    if item.word and item.sentence:
        try:
            locate_word(item.word, item.sentence, item.start)
        except InvalidInputError as error:
            yield "missing_word", str(error)


def _duplicate_options(item: AnyItem) -> _Faults:
    seen: dict[str, str] = {}
    for option in item.options:
        if (plain := _plain(option)) in seen:
            yield "duplicate_options", f'the options "{seen[plain]}" and "{option}" are the same; replace one'
        seen[plain] = option


def _key_faults(item: AnyItem, wording: _Wording) -> _Faults:
    choices = _choices(item)
    if choices is None:
        if item.options or item.answer:
            yield "missing_key", "give the text of the right option as the answer, and at least one wrong option"
        return
    key, distractors = choices
    # An echo points to the key only if no wrong option has one.
    if item.word and wording.echoes(item.word, key) and not any(wording.echoes(item.word, d) for d in distractors):
        yield "echoed_word", f'only the key "{key}" echoes "{item.word}"; say it in other words'
    if how := striking_length(choices):
        yield "key_length", f'the key "{key}" is far {how} than every other option; even them out'


def _unpaired_sense(item: AnyItem, typical_words: set[str], language: str) -> _Faults:
    if item.sense == "atypical" and lemma(item.word or "", language) not in typical_words:
        yield "unpaired_sense", "no item asks for the typical sense of this word; add one"


def _length_finding(strategy: LengthStrategy) -> Finding:
    message = (
        f"always choosing the {strategy.choice} option scores {strategy.score:.0%}, guessing {strategy.chance:.0%}; "
        f"reword until the key is the {strategy.choice} as often as any other option"
    )
    return Finding(item=None, rule="key_length", message=message)
