"""The `lexigauge` command. Each module here that has a `command` is a subcommand.

They import the service inside their functions, which keeps `--help` quick.
"""

from typing import Any

import click

from lexigauge import __version__
from lexigauge.kit.discovery import import_matching
from lexigauge.kit.errors import LexigaugeError
from lexigauge.kit.garbage import collect_garbage_seldom


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except LexigaugeError as error:
            raise click.ClickException(str(error)) from None
        except BrokenPipeError:
            raise  # click ends quietly when its reader has gone
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(f"{place}{error.strerror or error}") from None


def build_cli() -> click.Group:
    modules = import_matching("lexigauge.cli.*")
    group = Commands(
        "lexigauge",
        commands=[module.command for module in modules if hasattr(module, "command")],
        help="Find out in few questions which words, and which senses of them, a language learner knows.",
        context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
    )
    return click.version_option(__version__)(group)


def main() -> None:
    collect_garbage_seldom()
    build_cli()()
