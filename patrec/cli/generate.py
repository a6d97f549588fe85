"""`patrec generate`: make strings from a grammar."""

import sys
from itertools import islice

import click

from patrec import lookup
from patrec.cli import options
from patrec.cli.output import UNDECIDED, complain, print_json
from patrec_syntax import OutOfBudget
from patrec_syntax.trees.text import printable


@click.command("generate")
@click.argument("grammar")
@click.option(
    "-n", "count", default=10, show_default=True, type=click.IntRange(min=0), help="How many strings."
)
@click.option("--seed", default=0, show_default=True, help="The same seed gives the same strings.")
@click.option(
    "--max-length", type=click.IntRange(min=0), help="The most symbols in a string.  [default: 100]"
)
@click.option("--shortest", is_flag=True, help="List the shortest strings, in order, and not random ones.")
@options.as_json
def command(
    grammar: str, count: int, seed: int, max_length: int | None, shortest: bool, as_json: bool
) -> None:
    """Print random strings of a grammar, chosen by its weights, one a line. The empty string prints as ε.

    \b
    Examples:
      patrec generate arithmetic -n 5 --max-length 12
      patrec generate anbncn --shortest
    """
    from patrec_syntax import generation

    loaded = lookup.grammar(grammar)
    strings = (
        generation.shortest(loaded, max_length) if shortest else generation.samples(loaded, seed, max_length)
    )
    try:
        for symbols in islice(strings, count):
            if as_json:
                print_json({"text": loaded.join(symbols), "symbols": symbols})
            else:
                click.echo(printable(loaded.join(symbols)) or "ε")
    except OutOfBudget as fault:
        complain(fault)
        sys.exit(UNDECIDED)
