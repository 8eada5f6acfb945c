from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from lexigauge.features.sessions.preview import Preview


@click.command("simulate")
@click.argument("bank", default="english")
@click.option("--learners", default=2000, type=click.IntRange(1, 100_000), help="How many to simulate.")
@click.option("--max-items", type=int, help="As for a session.")
@click.option("--target-se", type=float, help="As for a session.")
@click.option("--cut-score", type=float, help="As for a session.")
@click.option("--max-exposure", type=float, help="As for a session; 1 turns exposure control off.")
@click.option("--balance-by", type=click.Choice(["tag", "band", "sense"]), default="tag", help="What --share names.")
@click.option("--share", "shares", type=(str, float), multiple=True, metavar="NAME SHARE", help="A blueprint's group.")
@click.option("--seed", default=0, type=click.IntRange(0))
@click.option("--format", "output", type=click.Choice(["table", "json"]), default="table")
def command(
    bank: str, learners: int, balance_by: str, shares: list[tuple[str, float]], seed: int, output: str, **rules: Any
) -> None:
    """Try BANK on simulated learners: test length, error, bias, exposure, and where items are lacking.

    It runs the code of live sessions and stores nothing.
    """
    import numpy as np

    from lexigauge.cli.installation import open_installation
    from lexigauge.cli.progress import progress_bar
    from lexigauge.features.access.caller import COMMAND_LINE
    from lexigauge.features.banks.service import get_bank
    from lexigauge.features.common.schemas import parse
    from lexigauge.features.sessions.instruments import load_instrument
    from lexigauge.features.sessions.preview import preview_bank
    from lexigauge.features.sessions.schemas import SessionOptions

    blueprint = {"by": balance_by, "shares": dict(shares)} if shares else None
    options = parse(SessionOptions, rules | {"blueprint": blueprint})
    with open_installation().database.read() as connection:
        instrument = load_instrument(connection, get_bank(connection, COMMAND_LINE, bank))
    with progress_bar() as progress:
        preview = preview_bank(instrument, options, learners, np.random.default_rng(seed), progress)
    if output == "json":
        click.echo(preview.model_dump_json(indent=2))
    else:
        _print(preview)


def _print(preview: "Preview") -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    headers = ("Ability", "Learners", "Length", "SE", "Error", "Bias", "Covered", "Suited items")
    table = Table(*(Column(header, justify="right") for header in headers), box=box.SIMPLE_HEAD, pad_edge=False)
    rows = [(f"{group.theta:+.1f}", group, str(group.suited_items)) for group in preview.by_ability]
    for name, row, suited in [*rows, ("all", preview.overall, "")]:
        errors = f"{row.mean_se:.2f}", f"{row.rms_error:.2f}", f"{row.bias:+.2f}", f"{row.coverage:.0%}"
        table.add_row(name, str(row.learners), f"{row.mean_items:.1f}", *errors, suited)
    basis = "provisional" if preview.provisional else "calibrated"
    click.echo(f"{preview.overall.learners:,} simulated learners; {preview.items:,} items, {basis}")
    Console().print(table)
    click.echo("Stopped by: " + ", ".join(f"{reason} {count:,}" for reason, count in preview.stop_reasons.items()))
    click.echo(
        f"Exposure: {preview.items_used:,} items used, none in over {preview.highest_exposure:.1%} of sessions "
        f"(cap {preview.exposure_cap:.0%})"
    )
    lacking = ", ".join(f"{group.theta:+.1f}" for group in preview.by_ability if group.lacks_items)
    click.echo(f"Items are lacking at difficulty {lacking}." if lacking else "No ability lacks items.")
