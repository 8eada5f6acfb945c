from typing import Literal, Self

from pydantic import Field, model_validator

from lexigauge.features.common.schemas import Id, Input, Label, Output, examples
from lexigauge.psychometrics.calibration.settings import MOST_GUESSING, CalibrationSettings, Model, Prior

MOST_GROUPS = 50


class CalibrationOptions(Input):
    model: Model | None = Field(
        None, description="By default the active version's; at first 2pl, or 3pl for a bank with frequency ranks"
    )
    prior: Prior = "weak"
    guessing: float | None = Field(None, ge=0, le=MOST_GUESSING, description="Fixes the 3PL's lower asymptote")
    engine: Literal["em", "py-irt"] = "em"

    @model_validator(mode="after")
    def _agree(self) -> Self:
        if self.model:
            CalibrationSettings(self.model, self.prior, self.guessing)
        return self


class Flag(Output):
    code: str = Field(description="miskeyed, distractor, misfit, weak, drifted, constant or few_answers")
    reason: str


class ItemFit(Output):
    rmsd: float = Field(description="Root mean square gap between the share right and the curve")
    p_value: float
    infit: float
    correlation: float = Field(description="Of a right answer with the ability that the other items show")


class CalibratedItem(Output):
    item: str
    discrimination: float
    difficulty: float = Field(description="The ability at which the item is known half of the time")
    guessing: float
    intercept: float = Field(description="Minus discrimination times difficulty")
    discrimination_se: float | None = None
    difficulty_se: float | None = None
    guessing_se: float | None = None
    intercept_se: float | None = None
    answers: int
    share_right: float | None = None
    provisional: bool
    fit: ItemFit | None = None
    flags: list[Flag]


class BankItem(CalibratedItem):
    word: str | None
    status: str = Field(description="active, quarantined, or released by an admin")
    status_reason: str | None


class Summary(Output):
    model: Model
    prior: Prior
    engine: str
    log_likelihood: float
    reliability: float = Field(description="Marginal reliability of the ability estimates")
    kr20: float | None = Field(description="Null unless most sittings answered every item")
    answers: int
    sittings: int
    ability_mean: float
    ability_sd: float
    flagged_items: int = Field(description="Not counting those that only lack answers")
    linked_items: int = Field(description="Common items that tie it to the calibration before")
    iterations: int
    converged: bool


class BankCalibration(Summary):
    version: int
    items: list[BankItem]


class SittingAbility(Output):
    learner: str
    sitting: str | None
    answers: int
    theta: float
    se: float


class FileCalibration(Summary):
    items: list[CalibratedItem]
    learners: list[SittingAbility]


class CurvePoint(Output):
    theta: float
    probability: float
    information: float


class ObservedPoint(Output):
    theta: float
    share_right: float
    answers: float


class OptionUse(Output):
    option: str
    is_key: bool
    answers: int
    share: float = Field(description="Of those who chose an option")
    mean_ability: float | None = Field(description="Of its choosers, on the other items")


class ItemAnalysis(BankItem):
    curve: list[CurvePoint]
    observed: list[ObservedPoint]
    options: list[OptionUse] = Field(description="Empty unless the calibration read chosen options")


class ItemDecision(Input):
    model_config = examples({"decision": "release", "reason": "The key is right"})

    decision: Literal["release", "quarantine"]
    reason: Label | None = None


class GroupChoice(Input):
    by: Id = Field(description="A name in the learners' `groups`, such as first_language")
    groups: list[Label] = Field([], max_length=MOST_GROUPS, description="Compare only these values of it")


class ItemDifference(Output):
    item: str
    answers: int
    harder_by: float = Field(description="In logits, for this group against equally able others")
    se: float
    p_value: float
    flagged: bool


class GroupFunctioning(Output):
    group: str
    sittings: int
    ability_mean: float
    ability_sd: float
    items: list[ItemDifference] = Field(description="Those that both sides answered often enough; flagged ones first")


class DifferentialFunctioning(Output):
    by: str
    version: int
    groups: list[GroupFunctioning]
    too_small: list[str] = Field(description="Groups left out for having too few sittings")
