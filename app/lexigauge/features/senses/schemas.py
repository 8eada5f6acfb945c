from datetime import datetime

from pydantic import Field

from lexigauge.features.common.schemas import Output


class WilcoxonTest(Output):
    units: int = Field(description="The words, or the learners, that were compared")
    median_difference: float
    higher: int = Field(description="Units whose difference is above 0")
    lower: int
    p_value: float = Field(description="Wilcoxon's signed-rank test, two-sided")


class SenseItem(Output):
    item: str
    sentence: str | None
    answers: int
    difficulty: float
    discrimination: float


class SensePair(Output):
    word: str
    typical: SenseItem
    atypical: SenseItem


class Method(Output):
    method: str = Field(description="`base_rate`, `irt_typical`, `irt_atypical` or `learner_tokens`")
    accuracy: float
    accuracy_low: float = Field(description="A 95% interval over learners")
    accuracy_high: float
    log_loss: float


class MethodDifference(Output):
    """`method` minus `against`, learner by learner."""

    method: str
    against: str
    accuracy: WilcoxonTest
    log_loss: WilcoxonTest


class HeldOutComparison(Output):
    pairs: int
    learners: int
    held_out_learners: int
    held_out_answers: int
    methods: list[Method]
    differences: list[MethodDifference]
    computed_at: datetime


class SenseAnalysis(Output):
    pairs: list[SensePair] = Field(description="The points to plot, from a 2PL whose prior ignores sense labels")
    pairs_left_out: int = Field(description="Pairs with an item that has too few answers")
    difficulty: WilcoxonTest | None = Field(description="Atypical minus typical; null without pairs")
    discrimination: WilcoxonTest | None
    held_out: HeldOutComparison | None = Field(description="From the latest `senses` job")
