"""Options that several commands take."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from patrec_base import InputError
from patrec_syntax import Grammar

_WORDS = {"true": True, "false": False, "none": None}

as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
report = click.option(
    "--report",
    metavar="OUT.html",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also write one HTML page that shows why.",
)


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


def learning(command: Callable[..., Any]) -> Callable[..., Any]:
    """The options of `infer` and `train`: `method`, `options`, `effort` and `seed`."""
    for option in (
        click.option("--seed", default=0, show_default=True, help="The same seed gives the same result."),
        click.option(
            "--effort", default=1.0, show_default=True, help="Scales the work that a search may do."
        ),
        click.option(
            "--option",
            "options",
            metavar="KEY=VALUE",
            multiple=True,
            callback=_read_options,
            help="An option of the method or the detector. Repeat it for more.",
        ),
        click.option("--method", metavar="NAME", default="auto", show_default=True, help="How to learn."),
    ):
        command = option(command)
    return command


def decision(command: Callable[..., Any]) -> Callable[..., Any]:
    """The options that say how a classifier decides: `priors`, `loss` and `reject_below`."""
    for option in (
        click.option(
            "--reject-below", metavar="P", type=click.FloatRange(0, 1), help="Reject under this confidence."
        ),
        click.option(
            "--loss",
            metavar="TABLE",
            type=click.Path(path_type=Path),
            callback=_read_loss,
            help="A table of losses: a row for each true class, a column for each decision.",
        ),
        click.option(
            "--priors",
            metavar="equal|CLASS=P",
            multiple=True,
            callback=_read_priors,
            help="Repeat it for each class.  [default: as common as in training]",
        ),
    ):
        command = option(command)
    return command


def check_output(output: Path, *inputs: Path | None) -> None:
    """Find out now, and not after minutes of learning, that the result cannot be written."""
    if not output.resolve().parent.is_dir():
        raise InputError(f"cannot write {output}: its folder does not exist")
    if output.exists() and any(path and path.exists() and output.samefile(path) for path in inputs):
        raise InputError(f"{output} is an input; write to another file")


def _read_options(
    _context: click.Context, _option: click.Parameter, pairs: tuple[str, ...]
) -> dict[str, Any]:
    from ast import literal_eval

    options = {}
    for pair in pairs:
        key, equals, text = pair.partition("=")
        if not equals:
            raise click.BadParameter(f"write KEY=VALUE, as in k=3, not {pair!r}")
        try:
            value = literal_eval(text)
        except (SyntaxError, ValueError):
            value = _WORDS.get(text.lower(), text)
        options[key.strip().replace("-", "_")] = value
    return options


def _read_priors(_context: click.Context, _option: click.Parameter, pairs: tuple[str, ...]) -> Any:
    if pairs in ((), ("equal",)):
        return pairs[0] if pairs else None
    try:
        return {name: float(share) for name, share in (pair.rsplit("=", 1) for pair in pairs)}
    except ValueError:
        raise click.BadParameter(
            "write `equal`, or CLASS=P for each class: --priors a=0.9 --priors b=0.1"
        ) from None


def _read_loss(_context: click.Context, _option: click.Parameter, path: Path | None) -> Any:
    if path is None:
        return None
    from patrec.datasets.losses import read_losses

    return read_losses(path)


def chosen_grammars(grammars: tuple[str, ...], patterns: tuple[str, ...]) -> list[str | Grammar]:
    return [*grammars, *map(Grammar.from_regex, patterns)]
