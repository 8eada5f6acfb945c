"""The KCQA paper's training data (its sections 4.3 and 4.4), made from passages. No torch."""

import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from lexigauge.ml.korean import eda
from lexigauge.ml.korean.distortions import distort
from lexigauge.ml.korean.morphemes import analyse
from lexigauge.ml.korean.negation import is_negative, negate
from lexigauge.ml.korean.text import is_korean
from lexigauge.ml.passages.corpus import LabelledPassage
from lexigauge.ml.passages.reading import Claim, Pair, Passage

_OWN_SHARE = 0.75
"""Of the false statements, those made from the passage's own sentences; the rest come from other passages."""


@dataclass(frozen=True)
class Example:
    passage_id: str
    claim: Claim
    truth: bool
    labelled: bool = False

    @property
    def pair(self) -> Pair:
        """The one view that is trained on."""
        return self.claim.views["covering"]

    def reworded(self, statement: str) -> "Example":
        return replace(self, claim=replace(self.claim, views={"covering": (self.pair[0], statement)}))


class Source:
    """The statements that one passage gives."""

    def __init__(self, labelled: LabelledPassage, *, hard_negatives: bool = False, seed: int = 0) -> None:
        self.id, self.passage = labelled.id, Passage(labelled.text)
        chance = random.Random(f"{seed} {self.id}")
        denials = {sentence: denied for sentence in self.passage.texts if (denied := negate(sentence))}
        # What cannot be denied (a question, a title) is no statement, and so cannot be true either.
        self.true = list(denials)
        false = list(denials.values())
        if hard_negatives:
            false += [statement for sentence in self.true for statement in distort(sentence, chance)]
        self.false = [statement for statement in chance.sample(false, len(false)) if statement not in denials]
        self.labelled = [self.example(text, truth, labelled=True) for text, truth in labelled.statements.items()]

    def example(self, statement: str, truth: bool, *, labelled: bool = False) -> Example:
        return Example(self.id, self.passage.claim(statement), truth, labelled)


def make_examples(sources: Sequence[Source], chance: random.Random) -> list[Example]:
    """Each passage's labelled statements, and as many true as false ones made by rule."""
    pool = [sentence for source in sources for sentence in source.true]
    examples = []
    for source in sources:
        wanted, own = len(source.true), set(source.true)
        foreign = [sentence for sentence in chance.sample(pool, min(len(pool), 2 * wanted)) if sentence not in own]
        false = foreign[: wanted - round(_OWN_SHARE * wanted)]
        false += source.false[: wanted - len(false)]
        examples += [source.example(statement, True) for statement in source.true[: len(false)]]
        examples += [source.example(statement, False) for statement in false]
        examples += source.labelled
    return examples


def augment(
    examples: Sequence[Example], synonyms: eda.Synonyms, round_trips: Mapping[str, str], chance: random.Random
) -> Iterator[Example]:
    """Each example five times by EDA, and once more if it came back from translation usable."""
    for example in examples:
        _, text = example.pair
        variants = [text, *eda.augment(text, synonyms, chance)]
        if text in round_trips:
            variants.append(round_trips[text])
        yield from map(example.reworded, variants)


def usable_round_trips(round_trips: Mapping[str, str]) -> dict[str, str]:
    """Those that are new, are Korean, and neither gained nor lost a negation."""
    return {
        before: after
        for before, after in round_trips.items()
        if after != before and is_korean(after) and _negations(after) == _negations(before)
    }


def _negations(text: str) -> int:
    return sum(map(is_negative, analyse(text)))
