import click

from lexigauge.cli.installation import open_installation


@click.command("move-database")
@click.argument("postgresql_url", envvar="LEXIGAUGE_TARGET_DATABASE_URL")
def command(postgresql_url: str) -> None:
    """Copy this SQLite installation into an empty PostgreSQL database.

    Stop the server and the workers first. The SQLite file is left as it is.
    """
    from lexigauge.cli.progress import progress_bar
    from lexigauge.db.copy import copy_to_postgresql
    from lexigauge.db.database import Database
    from lexigauge.db.migrate import migrate

    source, target = open_installation().database, Database(postgresql_url)
    if not source.is_sqlite or target.is_sqlite:
        raise click.UsageError(
            "this moves from SQLite to PostgreSQL: unset LEXIGAUGE_DATABASE_URL and give the new URL"
        )
    migrate(target)
    # Holding SQLite's writer keeps a forgotten server from storing an answer that the copy would miss.
    with source.write() as old, target.write() as new, progress_bar() as progress:
        rows = copy_to_postgresql(old, new, progress)
    click.echo(f"Copied {rows:,} rows. Set LEXIGAUGE_DATABASE_URL to the new URL before the next start.")
