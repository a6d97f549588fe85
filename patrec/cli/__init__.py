"""The command line. Each command is the `command` of one file here, imported only when it is run."""

import signal
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib import import_module
from typing import Any

import click

from patrec import __version__
from patrec.cli.common import process
from patrec.cli.common.limits import limit

# The summaries are here so that listing the commands imports none of them. Fish cuts one off at a comma.
_COMMANDS = {
    "demo": "Read a few photos of handwritten arithmetic.",
    "recognize": "Recognise the patterns in images and other files.",
    "parse": "Parse strings or structures under a grammar.",
    "check": "Find the faults in grammars and run their examples.",
    "generate": "Print strings or structures of a grammar.",
    "grammars": "List the library's grammars or print one.",
    "export": "Write a grammar in another notation.",
    "infer": "Learn a grammar from samples.",
    "train": "Learn a model from labelled examples.",
    "evaluate": "Measure accuracy on labelled examples.",
    "model": "Describe a model or change how it decides.",
}
_SIGPIPE = 13


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _imported(cmd_name) if cmd_name in _COMMANDS else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(_COMMANDS.items()))

    def resolve_command(self, ctx: click.Context, args: list[str]) -> tuple[Any, Any, list[str]]:
        if ctx.resilient_parsing:  # When it completes, bash makes three words of `k=3`.
            args = "\0".join(args).replace("\0=\0", "=").split("\0")
        elif args[0] not in _COMMANDS:
            from patrec_syntax.rules.diagnostics import did_you_mean

            hint = did_you_mean(args[0], _COMMANDS) or f"the commands are {', '.join(_COMMANDS)}"
            ctx.fail(f"there is no command {args[0]!r}; {hint}")
        return super().resolve_command(ctx, args)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _faults_explained():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with _faults_explained():
            return super().invoke(ctx)


@cache
def _imported(name: str) -> click.Command:
    command: click.Command = import_module(f"patrec.cli.{name}").command
    command.short_help = _COMMANDS[name]
    command.params.append(limit)
    return command


@contextmanager
def _faults_explained() -> Iterator[None]:
    """Left to click or Python, each would end with the status 1, which means "rejected"."""
    try:
        yield
    except KeyboardInterrupt:
        sys.exit(process.SIGNALLED + signal.SIGINT)
    except BrokenPipeError:
        sys.exit(process.SIGNALLED + _SIGPIPE)
    except click.exceptions.Exit:
        raise
    except Exception as fault:
        from patrec.cli.common.output import BAD_INPUT, complain, printable_lines
        from patrec_base.errors import FAULTS

        if isinstance(fault, click.ClickException):
            fault.message = printable_lines(fault.message)  # type: ignore[misc]
        if not isinstance(fault, FAULTS):
            raise
        with suppress(OSError):
            complain(fault)
        sys.exit(BAD_INPUT)


@click.group(
    cls=_Commands,
    params=[limit],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="""\b
Examples:
  patrec demo
  patrec parse arithmetic "2×(3+4)"
  patrec recognize --help

\b
Completion in bash (for others, put zsh or fish in place of bash):
  eval "$(_PATREC_COMPLETE=bash_source patrec)"
""",
)
@click.version_option(__version__, prog_name="patrec")
def cli() -> None:
    """Syntactic pattern recognition: a detector says what each primitive may be, and a grammar decides.

    Exit status: 0 accepted, 1 rejected or a check failed, 2 bad usage or a bad file, 3 undecided.
    """


def main() -> None:
    sys.set_int_max_str_digits(0)  # Counts of derivations run to thousands of digits.
    warnings.formatwarning = _warning
    try:
        process.run(lambda: cli.main(process.arguments(), prog_name="patrec"))
    except Exception as defect:
        sys.excepthook(type(defect), defect, defect.__traceback__)
        sys.exit(click.UsageError.exit_code)  # Python's own status would say "rejected".


def _warning(message: Warning | str, *_: Any, **__: Any) -> str:
    from patrec.cli.common.output import printable_lines

    return f"warning: {printable_lines(str(message))}\n"
