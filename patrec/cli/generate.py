"""`patrec generate`: make strings, trees or graphs from a grammar."""

import sys
from itertools import islice

import click

from patrec import lookup
from patrec.cli.common import options
from patrec.cli.common.output import UNDECIDED, complain, print_json
from patrec.cli.common.values import GRAMMAR
from patrec_syntax import OutOfBudget
from patrec_syntax.trees.text import printable


@click.command("generate")
@click.argument("grammar", type=GRAMMAR)
@click.option(
    "-n", "count", metavar="N", default=10, show_default=True, type=click.IntRange(min=0), help="How many."
)
@options.seed
@click.option(
    "--max-length",
    metavar="N",
    type=click.IntRange(min=0),
    help="The most symbols in one pattern.  [default: 100]",
)
@click.option("--shortest", is_flag=True, help="List the shortest patterns, in order, and not random ones.")
@options.as_json
def command(
    grammar: str, count: int, seed: int, max_length: int | None, shortest: bool, as_json: bool
) -> None:
    """Print random strings, trees or graphs of a grammar, one a line, as `parse` reads them.

    Rules are chosen by their weights. The empty string prints as ε.

    \b
    Examples:
      patrec generate arithmetic -n 5 --max-length 12
      patrec generate anbncn --shortest
    """
    from patrec_syntax import generation

    loaded = lookup.grammar(grammar)
    patterns = (
        generation.shortest(loaded, max_length) if shortest else generation.samples(loaded, seed, max_length)
    )
    try:
        for pattern in islice(patterns, min(count, sys.maxsize)):
            text = loaded.show(pattern)
            if as_json:
                print_json({"text": text} | ({"symbols": pattern} if loaded.kind == "string" else {}))
            else:
                click.echo(printable(text) or "ε")
    except OutOfBudget as fault:
        complain(fault)
        sys.exit(UNDECIDED)
