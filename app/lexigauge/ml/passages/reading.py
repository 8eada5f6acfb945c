"""From a passage and a statement to the short premises that an NLI model is asked about. No torch."""

from collections.abc import Sequence
from dataclasses import dataclass

from lexigauge.ml.korean.clauses import as_plain_claim
from lexigauge.ml.korean.marks import MARK, find_spans, marks_in, spell_out, without_marks
from lexigauge.ml.korean.negation import negate
from lexigauge.ml.korean.retrieval import Match, SentenceIndex, bigrams, content_words
from lexigauge.ml.korean.stems import MAX_STEM, topic_of
from lexigauge.ml.korean.text import canonical, split_sentences, squeeze, without_option_number

Pair = tuple[str, str]
"""A premise and a statement."""

DENIED = "denied"

_MAX_CONTEXT = 2
_MAX_EVIDENCE = 3
_EVIDENCE_SHARE = 0.4


@dataclass(frozen=True)
class Claim:
    views: dict[str, Pair]
    """The statement against what each way of retrieving chose. The view `DENIED` holds its negation."""
    evidence: list[int]
    """The sentences to show, closest first."""


class Passage:
    """A passage, followed by its <보기> if it has one."""

    def __init__(self, text: str, box: str = "") -> None:
        own = split_sentences(text)
        self.sentences = own + split_sentences(box)
        self.box = range(len(own), len(self.sentences))
        marked = [sentence.text for sentence in self.sentences]
        self.spans = find_spans(marked)
        self.texts = [without_marks(sentence) for sentence in marked]
        self.by_letters = SentenceIndex(self.texts, bigrams)
        self.by_words = SentenceIndex(self.texts, content_words)

    def claim(self, statement: str, question: str = "") -> Claim:
        written, stem = canonical(without_option_number(statement)), canonical(question[-MAX_STEM:])
        text = as_plain_claim(spell_out(written, self.spans))
        topical = self._with_topic(text, stem)
        match = self.by_letters.match(text)
        context = self._context(marks_in(written) or marks_in(stem), match)
        nearest, window = match.nearest(1), match.window(3)
        covering = _union(self.by_words.match(topical).covering(2), context)
        views = {
            "nearest": (self.premise(nearest), text),
            "window": (self.premise(window), text),
            "covering": (self.premise(covering), topical),
        }
        if denied := negate(topical):
            views[DENIED] = (self.premise(covering), denied)
        used = sorted(_union(nearest, covering, window), key=lambda index: -match.closeness[index])
        close = [index for index in used if match.closeness[index] > _EVIDENCE_SHARE * match.closeness[used[0]]]
        return Claim(views, _union(close[:_MAX_EVIDENCE] or nearest, context))

    def premise(self, sentences: Sequence[int]) -> str:
        return " ".join(self.texts[index] for index in sorted(sentences))

    def _with_topic(self, text: str, stem: str) -> str:
        named = topic_of(stem)
        topic = spell_out(named, self.spans).strip("' ") if len(marks_in(named)) < 2 else ""
        return text if MARK.search(topic) or squeeze(topic) in squeeze(text) else f"{topic}의 경우, {text}"

    def _context(self, marks: list[str], match: Match) -> list[int]:
        """The closest sentence of the <보기> and of each span that is named."""
        stretches = [self.box, *(self.spans[mark].sentences for mark in marks if mark in self.spans)]
        closest = [max(stretch, key=lambda index: match.closeness[index]) for stretch in stretches if stretch]
        return _union(closest)[:_MAX_CONTEXT]


def _union(*selections: Sequence[int]) -> list[int]:
    return list(dict.fromkeys(index for selection in selections for index in selection))
