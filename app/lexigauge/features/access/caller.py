"""Who is asking."""

from dataclasses import dataclass
from typing import Literal

from lexigauge.kit.errors import ForbiddenError

Role = Literal["admin", "teacher", "tutor", "monitor"]
"""A tutor is a front-end. A monitor reads metrics and nothing else."""


@dataclass(frozen=True)
class Caller:
    id: str
    """The key's id, as the audit trail shows it."""
    role: Role
    teacher: str | None = None
    banks: frozenset[str] | None = None
    """None for every bank."""

    def require(self, *roles: Role) -> None:
        if self.role not in roles:
            raise ForbiddenError(f"this needs a key with the role {' or '.join(roles)}; yours is {self.role}")

    def may_use(self, bank: str) -> bool:
        return self.role != "monitor" and (self.banks is None or bank in self.banks)

    @property
    def reaches_essays(self) -> bool:
        """A tutor limited to banks can test any learner by id, which must not open what belongs to no bank."""
        return self.role != "tutor" or self.banks is None


COMMAND_LINE = Caller("command line", "admin")
SYSTEM = Caller("system", "admin")
