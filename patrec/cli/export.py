"""`patrec export`: write a grammar in another notation."""

from collections.abc import Callable
from pathlib import Path

import click

from patrec import lookup
from patrec.cli.common.output import write_text
from patrec.cli.common.values import GRAMMAR, Destination, will_read

_NOTATIONS = {".lark": "lark", ".cfg": "nltk", ".pcfg": "nltk"}
_WEIGHTS = {".cfg": False, ".pcfg": True}


@click.command("export")
@click.argument("grammar", type=GRAMMAR)
@click.option(
    "--to",
    "notation",
    type=click.Choice(["patrec", "lark", "nltk"], case_sensitive=False),
    help="The notation to write.  [default: by the output's extension, or else patrec]",
)
@click.option(
    "-o",
    "--output",
    type=Destination(".grammar", ".txt"),
    default="-",
    help="The file to write.  [default: standard output]",
)
def command(grammar: str, notation: str | None, output: Path) -> None:
    """Write GRAMMAR, a file or a library name, in patrec's, Lark's or NLTK's notation.

    For NLTK, a .pcfg file has the weights as probabilities, and a .cfg file leaves them out.

    \b
    Examples:
      patrec export brackets --to lark
      patrec export anbn -o anbn.cfg
    """
    loaded, suffix = lookup.grammar(grammar), output.suffix.lower()
    will_read(*{rule.place.file for rule in loaded.rules if rule.place})  # What it imports.
    writers: dict[str, Callable[[], str]] = {
        "patrec": loaded.to_text,
        "lark": loaded.to_lark,
        "nltk": lambda: loaded.to_nltk(_WEIGHTS.get(suffix)),
    }
    write_text(output, writers[notation or _NOTATIONS.get(suffix, "patrec")]())
