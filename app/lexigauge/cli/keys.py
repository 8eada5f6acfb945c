import click

from lexigauge.cli.installation import open_installation


@click.group("keys")
def command() -> None:
    """Create, list and revoke API keys."""


@command.command()
@click.option("--role", required=True, type=click.Choice(["admin", "teacher", "tutor", "monitor"]))
@click.option("--name", help="Whose key it is, or what it is for.")
@click.option("--teacher", help="The teacher of an earlier key, whose classes this one takes over.")
@click.option("--bank", "banks", multiple=True, help="Limit the key to this bank. May be repeated.")
def create(role: str, name: str | None, teacher: str | None, banks: tuple[str, ...]) -> None:
    """Print a new key. It cannot be shown again."""
    from lexigauge.features.access.caller import COMMAND_LINE
    from lexigauge.features.access.schemas import NewKey
    from lexigauge.features.access.service import create_key
    from lexigauge.features.common.schemas import parse

    new = parse(NewKey, {"role": role, "name": name, "teacher": teacher, "banks": banks or None})
    with open_installation().database.write() as connection:
        issued = create_key(connection, COMMAND_LINE, new)
    click.echo(issued.key)


@command.command("list")
def list_all() -> None:
    """List the keys: id, role, state, teacher and name."""
    from lexigauge.features.access.service import list_keys
    from lexigauge.features.common.paging import every_page

    with open_installation().database.read() as connection:
        for key in every_page(lambda page: list_keys(connection, page)):
            state = "revoked" if key.revoked_at else "valid"
            click.echo("\t".join([key.id, key.role, state, key.teacher or "-", key.name or "-"]))


@command.command()
@click.argument("key_id")
def revoke(key_id: str) -> None:
    """Revoke the key with this id."""
    from lexigauge.features.access.caller import COMMAND_LINE
    from lexigauge.features.access.service import revoke_key

    with open_installation().database.write() as connection:
        revoke_key(connection, COMMAND_LINE, key_id)
