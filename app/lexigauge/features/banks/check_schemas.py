from typing import Literal

from pydantic import Field

from lexigauge.features.common.schemas import Input, Language, Output

Rule = Literal[
    "duplicate_options", "hard_option", "echoed_word", "key_length", "missing_word", "missing_key", "unpaired_sense"
]


class BankLanguages(Input):
    language: Language
    options_language: Language | None = None


class Finding(Output):
    item: str | None = Field(description="Null where the finding is about the whole bank")
    rule: Rule
    message: str


class LengthStrategy(Output):
    """What someone scores who knows no word and always takes the longest, or the shortest, option."""

    choice: Literal["longest", "shortest"]
    score: float = Field(description="Expected share of right answers; equally long options are drawn by lot")
    chance: float = Field(description="The same for guessing at random")
    standard_error: float = Field(description="Of the score, if length said nothing about the key")


class BankCheck(Output):
    items: int
    findings: list[Finding]
    length_strategies: list[LengthStrategy] = Field(description="Empty if no item has options and a key")
    not_checked: list[str] = Field(description="Rules that could not be applied, and why")
