import click


@click.command("worker")
@click.option("--host", default="127.0.0.1", help="The address to serve inference on.")
@click.option("--port", default=8001, type=click.IntRange(1, 65535))
@click.option(
    "--queue",
    "queues",
    multiple=True,
    default=["cpu", "gpu"],
    type=click.Choice(["cpu", "gpu"]),
    help="Take only these jobs: cpu is calibration, gpu is neural training.",
)
def command(host: str, port: int, queues: tuple[str, ...]) -> None:
    """Run a worker alone: jobs, and inference for the API."""
    from lexigauge.cli.installation import open_installation
    from lexigauge.kit.listening import bind
    from lexigauge.kit.logs import configure_logging
    from lexigauge.kit.processes import exit_on_termination, supervised
    from lexigauge.worker.processes import job_processes, serve_inference

    listener = bind(host, port)
    context = open_installation()
    context.database.close()
    settings = context.settings
    configure_logging(settings.log_level)
    exit_on_termination()
    with supervised(job_processes(settings, queues), settings.log_level):
        serve_inference(settings, listener)
