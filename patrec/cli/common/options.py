"""Options that several commands take."""

from collections.abc import Callable, Iterable
from functools import reduce
from pathlib import Path
from typing import Any

import click

from patrec.cli.common.values import FILE, GRAMMAR, MODEL, Attachment, Name, Text
from patrec_syntax import Grammar

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

_WORDS = {"true": True, "false": False, "none": None}


def _all(*options: Decorator) -> Decorator:
    return lambda command: reduce(lambda inner, option: option(inner), reversed(options), command)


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
        except (SyntaxError, TypeError, ValueError):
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


def _read_loss(_context: click.Context, _option: click.Parameter, file: str | None) -> Any:
    if file is None:
        return None
    from patrec.datasets.losses import read_losses

    return read_losses(Path(file))


as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
seed = click.option(
    "--seed", metavar="S", default=0, show_default=True, help="The same seed gives the same result."
)
report = click.option(
    "--report", metavar="OUT.html", type=Attachment(".html"), help="Also write one HTML page that shows why."
)
recognition = _all(
    click.option(
        "-g",
        "--grammar",
        "grammars",
        metavar="GRAMMAR",
        type=GRAMMAR,
        multiple=True,
        help="A grammar file or library name. With several, each is a class.",
    ),
    click.option(
        "--pattern",
        "patterns",
        metavar="REGEX",
        type=Text(),
        multiple=True,
        help="A regex to use as a grammar.",
    ),
    click.option(
        "-m", "--model", metavar="MODEL", type=MODEL, help="A model file or name.  [default: handwriting]"
    ),
    click.option(
        "--no-reject", "reject", flag_value=False, default=True, help="Accept the best fit, however poor."
    ),
)
decision = _all(
    click.option(
        "--priors",
        metavar="equal|CLASS=P",
        type=Text(),
        multiple=True,
        callback=_read_priors,
        help="Repeat it for each class.  [default: as common as in training]",
    ),
    click.option(
        "--loss",
        metavar="TABLE",
        type=FILE,
        callback=_read_loss,
        help="A table of losses: a row for each true class, a column for each decision.",
    ),
    click.option(
        "--reject-below", metavar="P", type=click.FloatRange(0, 1), help="Reject under this confidence."
    ),
)


def learning(methods: Callable[[], Iterable[str]]) -> Decorator:
    return _all(
        click.option("--method", type=Name(methods), default="auto", show_default=True, help="How to learn."),
        click.option(
            "--option",
            "options",
            metavar="KEY=VALUE",
            type=Text(),
            multiple=True,
            callback=_read_options,
            help="An option of the method or the detector. Repeat it for more.",
        ),
        click.option(
            "--effort",
            metavar="X",
            default=1.0,
            show_default=True,
            help="Scales the work that a search may do.",
        ),
        seed,
    )


def chosen_grammars(grammars: tuple[str, ...], patterns: tuple[str, ...]) -> list[str | Grammar]:
    return [*grammars, *map(Grammar.from_regex, patterns)]
