import click

from lexigauge.cli.installation import open_installation


@click.group("models")
def command() -> None:
    """List, promote and roll back model versions."""


@command.command("list")
@click.option("--kind")
@click.option("--scope", help="A bank's id, or a language.")
def list_all(kind: str | None, scope: str | None) -> None:
    """List versions, newest first. A star marks the active ones."""
    from lexigauge.features.common.paging import every_page
    from lexigauge.features.registry.service import list_versions

    with open_installation().database.read() as connection:
        for version in every_page(lambda page: list_versions(connection, page, kind, scope)):
            mark = "*" if version.active else ""
            click.echo(
                f"{version.id}{mark}\t{version.kind}\t{version.scope}\t{version.created_at:%F %R}\t{version.decision}"
            )


@command.command()
@click.argument("version", type=click.IntRange(1, 2**31 - 1))
def promote(version: int) -> None:
    """Make a VERSION the active one."""
    from lexigauge.features.access.caller import COMMAND_LINE
    from lexigauge.features.registry import service

    with open_installation().database.write() as connection:
        service.promote(connection, COMMAND_LINE, version)


@command.command()
@click.argument("kind")
@click.argument("scope")
def rollback(kind: str, scope: str) -> None:
    """Go back to the version that the active one replaced."""
    from lexigauge.features.access.caller import COMMAND_LINE
    from lexigauge.features.registry.service import roll_back

    with open_installation().database.write() as connection:
        active = roll_back(connection, COMMAND_LINE, kind, scope)
    click.echo(f"Version {active.id} is active." if active else "No version is active.")
