from pathlib import Path

import click

from lexigauge.cli.installation import open_installation

_file = click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
_encoding = click.option("--encoding", help="The encoding of a text file that is not UTF-8, such as windows-1252.")


@click.group("import")
def command() -> None:
    """Store a CSV, TSV, JSON Lines or xlsx file, whole or not at all. Prints the counts as JSON."""


@command.command()
@click.argument("bank")
@_file
@_encoding
@click.option("--language", help="Create the bank, in this language, if it does not exist.")
def items(bank: str, file: Path, encoding: str | None, language: str | None) -> None:
    """Create and change a bank's items."""
    from contextlib import suppress

    from lexigauge.features.access.caller import COMMAND_LINE
    from lexigauge.features.banks.item_files import read_items
    from lexigauge.features.banks.items import save_items
    from lexigauge.features.banks.schemas import NewBank
    from lexigauge.features.banks.service import create_bank, get_bank
    from lexigauge.features.common.schemas import parse
    from lexigauge.kit.errors import ConflictError
    from lexigauge.kit.tables import load_file

    read = read_items(*load_file(file, encoding))
    with open_installation().database.write() as connection:
        if language:
            with suppress(ConflictError):
                create_bank(connection, COMMAND_LINE, parse(NewBank, {"id": bank, "language": language}))
        saved = save_items(connection, COMMAND_LINE, get_bank(connection, COMMAND_LINE, bank), read.items, read.places)
    click.echo(saved.model_dump_json())


@command.command()
@click.argument("bank")
@_file
@_encoding
@click.option("--date", help="When the rows that have no date were answered, such as 2025-01-31.")
@click.option("--sitting", help="The sitting of the rows that name none, such as pretest.")
@click.option("--cells", type=click.Choice(["scores", "choices"]), help="What a wide file holds, if that is in doubt.")
def responses(bank: str, file: Path, encoding: str | None, **options: str | None) -> None:
    """Store answers, long or wide. Unknown learners and items are created."""
    from lexigauge.cli.progress import progress_bar
    from lexigauge.features.access.caller import COMMAND_LINE
    from lexigauge.features.common.schemas import parse
    from lexigauge.features.responses.schemas import FileOptions
    from lexigauge.features.responses.service import import_responses
    from lexigauge.kit.tables import load_file

    database, given = open_installation().database, parse(FileOptions, options)
    with progress_bar() as progress:
        imported = import_responses(database, COMMAND_LINE, bank, *load_file(file, encoding), given, progress)
    click.echo(imported.model_dump_json())


@command.command()
@click.argument("class_id", metavar="CLASS")
@_file
@_encoding
def roster(class_id: str, file: Path, encoding: str | None) -> None:
    """Add learners to a class. Those given by name get generated ids."""
    from lexigauge.features.access.caller import COMMAND_LINE
    from lexigauge.features.classes.roster import import_roster
    from lexigauge.kit.tables import load_file

    imported = import_roster(open_installation().database, COMMAND_LINE, class_id, *load_file(file, encoding))
    click.echo(imported.model_dump_json())


@command.command()
@_file
@_encoding
@click.option("--language", help="The language of the rows that name none, such as es.")
def essays(file: Path, encoding: str | None, language: str | None) -> None:
    """Store essays: each with its learner and date, or with a level."""
    from lexigauge.features.access.caller import COMMAND_LINE
    from lexigauge.features.essays.files import import_essays
    from lexigauge.kit.tables import load_file

    counts, _ = import_essays(open_installation().database, COMMAND_LINE, *load_file(file, encoding), language)
    click.echo(counts.model_dump_json())
