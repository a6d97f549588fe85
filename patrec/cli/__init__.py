"""The command line. Each command is the `command` of one file here, imported only when it is run."""

import io
import sys
import warnings
from importlib import import_module
from typing import Any

import click

from patrec.cli.output import BAD_INPUT, complain
from patrec_base import PatrecError

_COMMANDS = (
    "demo",
    "recognize",
    "parse",
    "check",
    "generate",
    "grammars",
    "export",
    "infer",
    "train",
    "evaluate",
    "model",
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"patrec.cli.{cmd_name}").command if cmd_name in _COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # Click ends quietly on this one.
        except (PatrecError, OSError) as fault:
            complain(fault)
            ctx.exit(BAD_INPUT)


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(package_name="patrec", prog_name="patrec")
def cli() -> None:
    """Syntactic pattern recognition: a detector says what each primitive may be, and a grammar decides.

    Exit status: 0 accepted, 1 rejected or a check failed, 2 bad usage or a bad file, 3 undecided.
    """


def main() -> None:
    sys.set_int_max_str_digits(0)  # Counts of derivations run to thousands of digits.
    warnings.formatwarning = lambda message, *_, **__: f"warning: {message}\n"
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    cli(prog_name="patrec")
