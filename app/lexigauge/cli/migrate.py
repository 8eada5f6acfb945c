import click

from lexigauge.cli.installation import open_installation


@click.command("migrate")
def command() -> None:
    """Bring the database's tables up to this version."""
    open_installation()
