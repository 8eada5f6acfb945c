from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lexigauge.cli.progress import progress_bar

if TYPE_CHECKING:
    from lexigauge.features.calibration.schemas import FileCalibration

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_SHOWN = ("item", "answers", "discrimination", "discrimination_se", "difficulty", "difficulty_se", "guessing", "flags")


@click.command("calibrate")
@click.argument("file", type=_FILE)
@click.option(
    "--model",
    type=click.Choice(["rasch", "1pl", "2pl", "3pl"], case_sensitive=False),
    help="By default 2pl, or 3pl with --guessing.",
)
@click.option("--prior", type=click.Choice(["weak", "none"], case_sensitive=False), default="weak")
@click.option("--guessing", type=float, help="Fix the 3PL's lower asymptote instead of estimating it.")
@click.option("--items", type=_FILE, help="An item file whose keys score the chosen options.")
@click.option("--engine", type=click.Choice(["em", "py-irt"]), default="em")
@click.option("--encoding", help="The files' text encoding, if it is not UTF-8.")
@click.option("--format", "form", type=click.Choice(["table", "json", "csv"], case_sensitive=False), default="table")
@click.option("--learners", is_flag=True, help="List abilities instead of items. JSON always has both.")
def command(file: Path, model: Any, prior: Any, guessing: float | None, form: str, learners: bool, **how: Any) -> None:
    """Calibrate the items of a response file, with no server."""
    from lexigauge.features.calibration.files import calibrate_file
    from lexigauge.psychometrics.calibration import CalibrationSettings

    settings = CalibrationSettings(model or ("3pl" if guessing else "2pl"), prior, guessing)
    with progress_bar() as progress:
        result = calibrate_file(file, settings, progress=progress, **how)
    if not result.converged:
        click.echo(f"Warning: the estimates had not settled after {result.iterations} steps.", err=True)
    if form == "json":
        click.echo(result.model_dump_json(indent=1))
        return
    rows = [learner.model_dump() for learner in result.learners] if learners else _item_rows(result)
    if form == "csv":
        _print_csv(rows)
    else:
        _print_table(result, rows, rows[0].keys() if learners else _SHOWN)


def _item_rows(result: "FileCalibration") -> list[dict[str, Any]]:
    return [
        item.model_dump(exclude={"fit", "flags"})
        | (item.fit.model_dump() if item.fit else {})
        | {"flags": " ".join(flag.code for flag in item.flags), "reasons": " ".join(flag.reason for flag in item.flags)}
        for item in result.items
    ]


def _print_csv(rows: list[dict[str, Any]]) -> None:
    import polars as pl

    from lexigauge.kit.tables import Format, write_table

    click.echo(write_table(pl.DataFrame(rows, infer_schema_length=None), Format.CSV), nl=False)


def _print_table(result: "FileCalibration", rows: list[dict[str, Any]], columns: Any) -> None:
    lines = [[name.replace("_", " ") for name in columns], *([_cell(row[name]) for name in columns] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for first, *cells in lines:
        click.echo("  ".join([first.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]).rstrip())
    kr20 = "" if result.kr20 is None else f", KR-20 {result.kr20:.2f}"
    click.echo(
        f"\n{result.model}: {result.answers:,} answers in {result.sittings:,} sittings, "
        f"log-likelihood {result.log_likelihood:.2f}, reliability {result.reliability:.2f}{kr20}"
    )
    for row in rows:
        if row.get("reasons"):
            click.echo(f"{_cell(row['item'])}: {row['reasons']}")


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.3f}"
    text = "" if value is None else str(value)
    return text if text.isprintable() else repr(text)  # An id must not steer the terminal.
