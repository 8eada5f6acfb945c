"""What can come of showing an item to a learner."""

from enum import IntEnum


class Outcome(IntEnum):
    """The numbers are stored in the database, so they never change."""

    WRONG = 0
    RIGHT = 1
    DONT_KNOW = 2
    SKIPPED = 3
    TIMED_OUT = 4
