"""`patrec export`: write a grammar in another notation."""

from collections.abc import Callable
from pathlib import Path

import click

import patrec
from patrec.lookup import grammar_path
from patrec_base import replacing

_NOTATIONS = {".lark": "lark", ".cfg": "nltk", ".pcfg": "nltk"}
_WEIGHTS = {".cfg": False, ".pcfg": True}


@click.command("export")
@click.argument("grammar")
@click.option(
    "--to",
    "notation",
    type=click.Choice(["patrec", "lark", "nltk"], case_sensitive=False),
    help="The notation to write.  [default: by the output's extension, or else patrec]",
)
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, allow_dash=True, path_type=Path),
    default="-",
    help="The file to write.  [default: standard output]",
)
def command(grammar: str, notation: str | None, output: Path) -> None:
    """Write GRAMMAR, a file or a library name, in patrec's, Lark's or NLTK's notation.

    For NLTK, a .pcfg file has the weights as probabilities, and a .cfg file leaves them out.

    \b
    Examples:
      patrec export brackets --to lark
      patrec export english.pcfg -o english.grammar
    """
    loaded, suffix = patrec.grammar(grammar), output.suffix.lower()
    if output.exists() and output.samefile(grammar_path(grammar)):
        raise click.UsageError(f"{output} is the grammar itself; write to another file")
    writers: dict[str, Callable[[], str]] = {
        "patrec": loaded.to_text,
        "lark": loaded.to_lark,
        "nltk": lambda: loaded.to_nltk(_WEIGHTS.get(suffix)),
    }
    data = writers[notation or _NOTATIONS.get(suffix, "patrec")]().encode()
    if str(output) == "-":
        click.echo(data, nl=False)  # As bytes, so that a redirected copy is UTF-8 in any locale.
    else:
        with replacing(output) as scratch:
            scratch.write_bytes(data)
