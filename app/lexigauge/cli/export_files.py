from pathlib import Path
from typing import TYPE_CHECKING

import click

from lexigauge.cli.installation import open_installation

if TYPE_CHECKING:
    import polars as pl

_file = click.argument("file", required=False, type=click.Path(dir_okay=False, path_type=Path))


@click.group("export")
def command() -> None:
    """Write a file that imports again: .csv, .tsv, .jsonl or .xlsx, or CSV on standard output if none is named."""


@command.command()
@click.argument("bank")
@_file
def items(bank: str, file: Path | None) -> None:
    """A bank's current items."""
    from lexigauge.features.access.caller import COMMAND_LINE
    from lexigauge.features.banks.item_files import export_items
    from lexigauge.features.banks.service import get_bank

    with open_installation().database.read() as connection:
        table = export_items(connection, get_bank(connection, COMMAND_LINE, bank))
    _write(table, file)


@command.command()
@click.argument("bank")
@_file
@click.option("--learner", help="Only this learner's answers.")
def responses(bank: str, file: Path | None, learner: str | None) -> None:
    """A bank's answers, from imports and from sessions."""
    from lexigauge.features.access.caller import COMMAND_LINE
    from lexigauge.features.banks.service import get_bank
    from lexigauge.features.responses.exporting import export_responses

    with open_installation().database.read() as connection:
        table = export_responses(connection, COMMAND_LINE, get_bank(connection, COMMAND_LINE, bank), learner)
    _write(table, file)


@command.command()
@click.argument("class_id", metavar="CLASS")
@_file
def roster(class_id: str, file: Path | None) -> None:
    """A class's members, with their ids."""
    from lexigauge.features.access.caller import COMMAND_LINE
    from lexigauge.features.classes.roster import export_roster
    from lexigauge.features.classes.service import get_class

    with open_installation().database.read() as connection:
        table = export_roster(connection, get_class(connection, COMMAND_LINE, class_id))
    _write(table, file)


@command.command()
@_file
@click.option("--learner", help="Only this learner's essays.")
def essays(file: Path | None, learner: str | None) -> None:
    """The stored essays, in every language."""
    from lexigauge.features.access.caller import COMMAND_LINE
    from lexigauge.features.essays.files import export_essays

    with open_installation().database.read() as connection:
        table = export_essays(connection, COMMAND_LINE, learner)
    _write(table, file)


def _write(table: "pl.DataFrame", file: Path | None) -> None:
    from lexigauge.kit.tables import Format, format_of, write_table

    if file:
        file.write_bytes(write_table(table, format_of(file.name)))
    else:
        click.echo(write_table(table, Format.CSV), nl=False)
