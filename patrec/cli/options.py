"""Options that several commands take."""

from collections.abc import Callable
from typing import Any

import click

from patrec_syntax import Grammar

as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")


def recognition(command: Callable[..., Any]) -> Callable[..., Any]:
    """The options that choose a recogniser: `grammars`, `patterns`, `model` and `reject`."""
    for option in (
        click.option(
            "--no-reject", "reject", flag_value=False, default=True, help="Accept the best fit, however poor."
        ),
        click.option("-m", "--model", metavar="MODEL", help="A model file or name.  [default: handwriting]"),
        click.option(
            "--pattern", "patterns", metavar="REGEX", multiple=True, help="A regex to use as a grammar."
        ),
        click.option(
            "-g",
            "--grammar",
            "grammars",
            metavar="GRAMMAR",
            multiple=True,
            help="A grammar file or library name. With several, each is a class.",
        ),
    ):
        command = option(command)
    return command


def chosen_grammars(grammars: tuple[str, ...], patterns: tuple[str, ...]) -> list[str | Grammar]:
    return [*grammars, *map(Grammar.from_regex, patterns)]
