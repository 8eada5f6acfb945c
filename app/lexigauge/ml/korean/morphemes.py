"""The one Kiwi analyser of a process. Tags are Kiwi's, after the Sejong tag set."""

from functools import cache
from typing import Any, NamedTuple

_CONTENT_TAGS = ("NNG", "NNP", "NR", "VV", "VA", "XR", "MAG", "SL", "SH", "SN")


class Morpheme(NamedTuple):
    form: str
    tag: str
    start: int
    end: int

    @property
    def is_content(self) -> bool:
        return self.tag.startswith(_CONTENT_TAGS)


@cache
def kiwi() -> Any:
    from kiwipiepy import Kiwi  # Loading takes a second and much memory, which the API process never needs to spend.

    return Kiwi(num_workers=1, load_multi_dict=False)


def analyse(text: str) -> list[Morpheme]:
    return [Morpheme(token.form, token.tag, token.start, token.end) for token in kiwi().tokenize(text)]


def join(*parts: tuple[str, str]) -> str:
    """Spell (form, tag) pairs, with conjugation and the particle that suits the preceding syllable."""
    return str(kiwi().join(parts))


def with_noun(noun: str, rest: str) -> str:
    """Put a noun before text that starts with another noun's particle: 사과 + 은 붉다 -> 사과는 붉다."""
    closed = "가" <= noun[-1] <= "힣" and (ord(noun[-1]) - ord("가")) % 28
    after_rieul = closed == 8
    for after_consonant, after_vowel in (("으로", "로"), ("은", "는"), ("을", "를"), ("과", "와"), ("이 ", "가 ")):
        for particle in (after_consonant, after_vowel):
            if rest.startswith(particle):
                fits = after_consonant if closed and not (after_rieul and after_vowel == "로") else after_vowel
                return noun + fits + rest[len(particle) :]
    return noun + rest
