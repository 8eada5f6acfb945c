"""Deciding each answer's outcome from its score, its chosen option and the item's key. No database."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import polars as pl

from lexigauge.kit.errors import InvalidInputError
from lexigauge.kit.tables.table import MISSING_VALUES, as_scores, keywords, quoted
from lexigauge.psychometrics.outcomes import Outcome

GIVEN = pl.Schema(
    {
        "row": pl.UInt32(),
        "learner": pl.String(),
        "item": pl.String(),
        "outcome": pl.Int8(),
        "chosen": pl.String(),
        "answered_at": pl.Datetime("us", "UTC"),
        "sitting": pl.String(),
        "duration_ms": pl.Int64(),
    }
)
"""Answers as they arrive. Only `row`, `learner` and `item` are never null."""

Blame = Callable[[dict[str, Any], str], InvalidInputError]
"""Makes the error for an answer (a row of the frame) and a problem, in the terms of where it came from."""

_NON_ANSWERS = {
    **dict.fromkeys(["?", "dk", "idk", "dontknow", "idontknow", "donotknow", "idonotknow"], Outcome.DONT_KNOW.value),
    **dict.fromkeys(["skip", "skipped", "omitted"], Outcome.SKIPPED.value),
    **dict.fromkeys(["timeout", "timedout"], Outcome.TIMED_OUT.value),
}


def item_keys(items: Iterable[tuple[str, Sequence[str] | None, str | None]] = ()) -> pl.DataFrame:
    """What marking needs to know of items: each one's id, options and right answer."""
    schema = pl.Schema({"item": pl.String(), "options": pl.List(pl.String()), "answer": pl.String()})
    return pl.DataFrame([(item, list(options or ()), answer) for item, options, answer in items], schema, orient="row")


def as_outcomes(cells: pl.Series) -> pl.Series:
    """Scores and the words for not answering, as `Outcome` numbers; null for anything else."""
    distinct = cells.drop_nulls().unique()
    outcomes = as_scores(distinct).fill_null(_as_non_answers(distinct))
    return cells.replace_strict(distinct, outcomes, default=None, return_dtype=pl.Int8).cast(pl.Int8)


def mark(answers: pl.DataFrame, keys: pl.DataFrame, blame: Blame) -> pl.DataFrame:
    """Fill in `outcome`, add `choice` (the option's place in the item), and drop what was not asked."""
    if answers["chosen"].is_null().all():
        return answers.drop_nulls("outcome").with_columns(choice=pl.lit(None, pl.Int16))
    joined = answers.join(judge_choices(answers, keys), on=["item", "chosen"], how="left", maintain_order="left")
    stated, earned = pl.col("outcome"), pl.col("earned")
    # 0 says only that the answer was not right, so it agrees with "don't know".
    agree = (stated == earned) | ((stated == Outcome.WRONG.value) & (earned != Outcome.RIGHT.value))
    for faulty, problem in (
        (pl.col("no_such_option"), "{chosen} is not an option of item {item}; give the option's text"),
        (
            stated.is_null() & earned.is_null() & pl.col("spelled").is_not_null(),
            "{chosen} is not a score, and item {item} has no key to mark it against; use 1 or 0, or import the items "
            "with their answers first",
        ),
        (~agree, "{chosen} and the score disagree, by the key of item {item}; correct one of them, or the key"),
    ):
        if len(found := joined.filter(faulty)):
            answer = found.sort("row").row(0, named=True)
            raise blame(answer, problem.format(chosen=quoted(answer["chosen"]), item=quoted(answer["item"])))
    marked = joined.with_columns(outcome=pl.coalesce(earned, stated), chosen="spelled")
    return marked.select(*answers.columns, "choice").drop_nulls("outcome")


def judge_choices(answers: pl.DataFrame, keys: pl.DataFrame) -> pl.DataFrame:
    """For each distinct `item` and `chosen`: the `choice`, how the item has it `spelled`, and the outcome `earned`."""
    pairs = answers.select("item", "chosen").drop_nulls().unique()
    pairs = pairs.with_columns(folded=keywords(pairs["chosen"]), non_answer=_as_non_answers(pairs["chosen"]))
    options = keys.select("item", "options", choice=pl.int_ranges(pl.col("options").list.len(), dtype=pl.Int16))
    options = options.explode("options", "choice").drop_nulls()
    # Spreadsheets and typists change the case, which is harmless unless two options differ in nothing else.
    loose = options.select("item", loose="choice", folded=keywords(options["options"]))
    pairs = (
        pairs.join(options, left_on=["item", "chosen"], right_on=["item", "options"], how="left")
        .join(loose.unique(["item", "folded"], keep="none"), on=["item", "folded"], how="left")
        .join(keys, on="item", how="left")
        .with_columns(choice=pl.coalesce("choice", "loose"))
    )
    option = pl.col("options").list.get(pl.col("choice"), null_on_oob=True)
    has_options = pl.col("options").list.len().fill_null(0) > 0
    means_none = pl.col("non_answer").is_not_null() | pl.col("folded").is_in(MISSING_VALUES)
    return pairs.select(
        "item",
        "chosen",
        "choice",
        spelled=pl.coalesce(option, pl.when(~means_none).then("chosen")),
        earned=pl.when(option.is_null()).then("non_answer").otherwise((option == pl.col("answer")).cast(pl.Int8)),
        no_such_option=has_options & option.is_null() & ~means_none,
    )


def _as_non_answers(cells: pl.Series) -> pl.Series:
    words = keywords(cells).str.replace_all(r"[\s_'’.-]", "")
    return words.replace_strict(_NON_ANSWERS, default=None, return_dtype=pl.Int8).cast(pl.Int8)
