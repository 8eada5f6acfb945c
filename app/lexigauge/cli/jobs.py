import json
import time
from typing import TYPE_CHECKING, Any

import click

from lexigauge.cli.installation import open_installation

if TYPE_CHECKING:
    from lexigauge.db.database import Database


@click.group("jobs")
def command() -> None:
    """Start, watch and cancel jobs. A worker runs them."""


def _option(text: str) -> tuple[str, Any]:
    name, separator, value = text.partition("=")
    if not separator:
        raise click.BadParameter(f'"{text}" is not NAME=VALUE', param_hint="--option")
    try:
        return name, json.loads(value)
    except ValueError:
        return name, value


@command.command()
@click.argument("kind")
@click.option("--bank", help="The bank to train on.")
@click.option("-o", "--option", "options", multiple=True, metavar="NAME=VALUE", help="Such as model=3pl.")
@click.option("--wait/--no-wait", default=True, help="Show a progress bar until the job ends.")
def start(kind: str, bank: str | None, options: tuple[str, ...], wait: bool) -> None:
    """Queue a job of a KIND (calibration, knowledge, essay_order, passage) and print its id."""
    from lexigauge.features.access.caller import COMMAND_LINE
    from lexigauge.features.common.schemas import parse
    from lexigauge.features.jobs.schemas import NewJob
    from lexigauge.features.jobs.service import start_job

    new = parse(NewJob, {"kind": kind, "bank": bank, "options": dict(map(_option, options))})
    database = open_installation().database
    with database.write() as connection:
        job = start_job(connection, COMMAND_LINE, new)
    click.echo(job.id)
    if wait:
        _follow(database, job.id)


@command.command()
@click.argument("job_id")
def watch(job_id: str) -> None:
    """Show a progress bar until the job ends."""
    _follow(open_installation().database, job_id)


def _follow(database: "Database", job_id: str) -> None:
    from lexigauge.cli.progress import progress_bar
    from lexigauge.features.jobs.service import UNFINISHED, get_job
    from lexigauge.features.registry.service import get_version

    with progress_bar() as progress:
        while True:
            with database.read() as connection:
                job = get_job(connection, job_id)
                version = get_version(connection, job.version) if job.version else None
            if job.state not in UNFINISHED:
                break
            progress(job.progress, job.stage or "waiting for a worker")
            time.sleep(0.1)
    if version is None:
        raise click.ClickException(job.error or f"the job was {job.state}")
    click.echo(f"Version {version.id}. {version.decision}", err=True)


@command.command("list")
def list_latest() -> None:
    """List the latest 100 jobs: id, kind, scope, state and progress."""
    from lexigauge.features.common.paging import PageRequest
    from lexigauge.features.jobs.service import list_jobs

    with open_installation().database.read() as connection:
        for job in list_jobs(connection, PageRequest(limit=100)).items:
            click.echo(f"{job.id}\t{job.kind}\t{job.scope}\t{job.state}\t{job.progress:.0%}")


@command.command()
@click.argument("job_id")
def cancel(job_id: str) -> None:
    """Stop a job. It stores nothing."""
    from lexigauge.features.access.caller import COMMAND_LINE
    from lexigauge.features.jobs.service import cancel_job

    with open_installation().database.write() as connection:
        cancel_job(connection, COMMAND_LINE, job_id)
