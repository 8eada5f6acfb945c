"""Grouping arriving answers into sittings, and telling new answers from those already stored. No database.

A group of arriving answers is a copy of a stored sitting if they share an answer (the same learner, item and time, or
both undated) and differ on none. Only the rest of a copy is new. A group that differs anywhere is a retest, and is
kept whole: dropping just the answers that happen to agree would lose what the learner knew both times.
"""

from datetime import datetime, timedelta

import polars as pl

PAUSE = timedelta(hours=6)
"""A longer pause between two of a learner's answers starts a new sitting."""

# Spreadsheets drop the seconds, or the whole time of day, when they save a file again.
_PRECISIONS = ("1d", "1m", "1s", "1ms")


def sitting_label() -> pl.Expr:
    """The name of a stored sitting in exports, by which an export that comes back is known."""
    return pl.coalesce("label", pl.format("sitting-{}", "sitting_pk"))


def group_answers(answers: pl.DataFrame) -> pl.DataFrame:
    """Number the would-be sittings in `group`, in the order in which the file comes to them."""
    time = pl.col("answered_at")
    keys = ["learner", "sitting"] if answers["sitting"].is_not_null().any() else ["learner"]
    answers = answers.with_row_index("order")
    if answers["answered_at"].is_not_null().any():
        answers = answers.with_columns(first=pl.col("order").min().over(keys)).sort("first", "answered_at", "order")
        starts = (pl.col("first").diff() != 0) | (time.diff() > PAUSE) | (time.is_null() != time.shift().is_null())
        answers = answers.with_columns(run=starts.fill_null(False).cum_sum())
        keys = ["run"]
    return answers.with_columns(group=pl.col("order").min().over(keys)).drop("order", "first", "run", strict=False)


def place_answers(answers: pl.DataFrame, stored: pl.DataFrame, now: datetime) -> pl.DataFrame:
    """The new ones among grouped answers, with the stored `sitting_pk` that each joins, if any, and its `repeat`.

    `stored` has these learners' answers: `learner`, `item`, `outcome`, `answered_at` and their sittings' columns.
    """
    if stored.is_empty():
        repeat = _count_up("group", "item") if has_repeats(answers, "group", "item") else pl.lit(0, pl.Int64)
        return answers.with_columns(sitting_pk=pl.lit(None, pl.Int64), repeat=repeat)
    arriving, candidates = _comparable(answers, stored)
    question = ["learner", "sitting", "item", "answered_at"]
    shared = arriving.join(candidates, on=[*question, "asked"], nulls_equal=True)
    agreeing = arriving.join(candidates, on=[*question, "outcome", "answered"], nulls_equal=True)
    pair = ["group", "sitting_pk"]
    overlaps = shared.group_by(pair).len("shared").join(agreeing.group_by(pair).len("agreeing"), on=pair, how="left")
    copies = overlaps.filter(pl.col("shared") == pl.col("agreeing"))
    # Summed over sittings, so that a file of two tests that were imported one by one is known too.
    answer = ["group", "item", "answered_at", "outcome"]
    known = agreeing.join(copies, on=pair, how="semi").group_by(answer).len("known")
    new = arriving.join(known, on=answer, how="left", nulls_equal=True, maintain_order="left")
    new = new.filter(pl.col("answered") >= pl.col("known").fill_null(0)).select(answers.columns)

    open_sittings = _open_sittings(stored)
    extended = copies.join(open_sittings, on="sitting_pk", how="semi").sort("shared", "sitting_pk", descending=True)
    continued = _continued(new, open_sittings, now).join(overlaps, on=pair, how="anti")
    homes = pl.concat([extended.select(pair), continued]).unique("group", keep="first")
    earlier = stored.group_by("sitting_pk", "item").len("earlier")
    new = new.join(homes, on="group", how="left", maintain_order="left")
    new = new.join(earlier, on=["sitting_pk", "item"], how="left", maintain_order="left")
    new = new.with_columns(home=pl.coalesce("sitting_pk", -1 - pl.col("group").cast(pl.Int64)))
    return new.with_columns(repeat=pl.col("earlier").fill_null(0) + _count_up("home", "item")).drop("earlier", "home")


def _count_up(*keys: str) -> pl.Expr:
    return pl.int_range(pl.len()).over(keys)


def has_repeats(frame: pl.DataFrame, *keys: str) -> bool:
    """Usually not, and finding that out takes a fraction of the time of counting them."""
    return frame.select(keys).hash_rows().n_unique() < len(frame)


def _comparable(answers: pl.DataFrame, stored: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Both sides with times equally precise, and with repeats numbered so that they pair off one to one."""
    times = answers["answered_at"].drop_nulls()
    precision = next((unit for unit in _PRECISIONS if times.dt.truncate(unit).equals(times)), "1us")
    stored = stored.select(
        "learner", "item", "outcome", "sitting_pk", "label", pl.col("answered_at").dt.truncate(precision)
    )

    def numbered(frame: pl.DataFrame, sitting: str) -> pl.DataFrame:
        question = sitting, "item", "answered_at"
        if not has_repeats(frame, *question):
            return frame.with_columns(asked=pl.lit(0, pl.Int64), answered=pl.lit(0, pl.Int64))
        return frame.with_columns(asked=_count_up(*question), answered=_count_up(*question, "outcome"))

    # A labelled group can be a copy only of the sitting with that label; an unlabelled one, of any.
    stored = numbered(stored, "sitting_pk")
    labels = [pl.lit(None, pl.String)] if answers["sitting"].has_nulls() else []
    labels += [sitting_label()] if answers["sitting"].is_not_null().any() else []
    return numbered(answers, "group"), pl.concat(
        stored.with_columns(sitting=label) for label in labels or [sitting_label()]
    )


def _open_sittings(stored: pl.DataFrame) -> pl.DataFrame:
    """Imported sittings, which alone may be added to. An undated one took place when it was imported."""
    time = pl.coalesce("answered_at", "started_at")
    return (
        stored.filter(pl.col("import_pk").is_not_null())
        .group_by("sitting_pk")
        .agg(
            pl.col("learner").first(),
            name=pl.col("label").first().fill_null(""),
            dated=pl.col("answered_at").is_not_null().any(),
            began=time.min(),
            ended=time.max(),
        )
    )


def _continued(answers: pl.DataFrame, open_sittings: pl.DataFrame, now: datetime) -> pl.DataFrame:
    """For each group, the sitting of the same label that it follows or precedes without a long pause."""
    time = pl.col("answered_at").fill_null(now)
    groups = answers.group_by("group").agg(
        pl.col("learner").first(),
        name=pl.col("sitting").first().fill_null(""),
        dated=pl.col("answered_at").is_not_null().any(),
        earliest=time.min() - PAUSE,
        latest=time.max() + PAUSE,
    )
    nearest = groups.sort("latest").join_asof(
        open_sittings.sort("began", "sitting_pk"),
        left_on="latest",
        right_on="began",
        by=["learner", "name", "dated"],
        check_sortedness=False,
    )
    return nearest.filter(pl.col("ended") >= pl.col("earliest")).select("group", "sitting_pk")
