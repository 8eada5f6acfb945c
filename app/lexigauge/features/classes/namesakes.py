"""Telling which listed names a class has already."""

from collections import Counter
from collections.abc import Iterable

from lexigauge.features.learners.schemas import Learner


class Namesakes:
    """Counted, so that a list given again adds nobody while two learners can still share a name."""

    def __init__(self, members: Iterable[Learner]) -> None:
        self._unmatched = Counter(member.name.casefold() for member in members if member.name)

    def match(self, name: str) -> bool:
        """Whether a member has this name. Each member matches once."""
        self._unmatched[name.casefold()] -= 1
        return self._unmatched[name.casefold()] >= 0
