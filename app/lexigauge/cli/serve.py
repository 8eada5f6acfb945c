import click

WORKER_START_SECONDS = 30


@click.command("serve")
@click.option("--host", default="127.0.0.1", help="The address to listen on.")
@click.option("--port", default=8000, envvar="LEXIGAUGE_PORT", type=click.IntRange(0, 65535))
@click.option("--worker/--no-worker", default=True, help="Start a local worker, or use LEXIGAUGE_WORKER_URLS.")
@click.option("--demo", is_flag=True, help="Add a simulated class, once, and print a key to it.")
def command(host: str, port: int, worker: bool, demo: bool) -> None:
    """Migrate the database, then serve the API and the pages."""
    import threading
    import time
    from functools import partial

    from lexigauge.cli.installation import open_installation
    from lexigauge.features.access.service import create_first_key
    from lexigauge.features.common.context import Context
    from lexigauge.kit.clock import now
    from lexigauge.kit.listening import bind, serve
    from lexigauge.kit.logs import configure_logging
    from lexigauge.kit.processes import exit_on_termination, supervised
    from lexigauge.worker.processes import job_processes, serve_local_inference

    listener = bind(host, port)
    context = open_installation()
    settings, children = context.settings, {}
    configure_logging(settings.log_level)
    exit_on_termination()
    if worker:
        with bind("127.0.0.1", 0) as probe:
            worker_port = probe.getsockname()[1]
        children = job_processes(settings, ["cpu", "gpu"])
        children["inference"] = partial(serve_local_inference, settings, worker_port)
        context.database.close()
        context = Context(settings.model_copy(update={"worker_urls": [f"http://127.0.0.1:{worker_port}"]}))
    with supervised(children, settings.log_level):
        # Imported only now, so that the worker starts meanwhile.
        from lexigauge.server.app import create_app
        from lexigauge.server.warming import warm_up
        from lexigauge.web.demo import prepare_demo

        with context.database.write() as connection:
            first = create_first_key(connection)
        if first:  # at once: a start that is interrupted later must not take the only copy with it
            click.echo(f"Admin key (shown only this once): {first.key}")
        if demo:
            click.echo(f"Teacher's key to the simulated class: {prepare_demo(context, now())}")
            click.echo("Sign in with it at the address below, or with an admin key to see the admin's pages too.")
        app = create_app(context)
        deadline = time.monotonic() + WORKER_START_SECONDS
        while worker and not context.inference.reachable() and time.monotonic() < deadline:
            time.sleep(0.05)
        click.echo(f"Lexigauge is at http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}")
        threading.Thread(target=warm_up, args=[context]).start()
        serve(app, listener)
