"""`patrec infer`: learn a grammar from samples."""

from pathlib import Path
from typing import Any

import click

from patrec import lookup
from patrec.cli.common import options as shared
from patrec.cli.common.output import announce, counted, write_text
from patrec.cli.common.values import FILE, GRAMMAR, Destination, will_read
from patrec_base import InputError
from patrec_base.files import listing
from patrec_syntax.inference import infer, methods
from patrec_syntax.inference.registry import KINDS
from patrec_syntax.inputs.files import read_entries, read_samples


def all_methods() -> list[str]:
    return sorted({name for kind in KINDS for name in methods(kind)})


@click.command(
    "infer", epilog="\n\n".join(f"Methods for {kind}s: {', '.join(methods(kind))}." for kind in KINDS)
)
@click.argument("samples", nargs=-1, required=True, type=FILE)
@click.option(
    "-o",
    "--output",
    type=Destination(".grammar", ".txt"),
    default="-",
    help="The grammar file.  [default: standard output]",
)
@click.option("--negatives", metavar="FILE", multiple=True, type=FILE, help="Samples that it must reject.")
@click.option("--smooth", is_flag=True, help="Give every pattern over the alphabet some probability.")
@click.option(
    "-g", "--grammar", metavar="GRAMMAR", type=GRAMMAR, help="Keep these rules, and learn only their weights."
)
@click.option("--kind", type=click.Choice(KINDS), help="What the samples are.  [default: by their form]")
@shared.learning(all_methods)
def command(
    samples: tuple[str, ...],
    output: Path,
    negatives: tuple[str, ...],
    grammar: str | None,
    method: str,
    options: dict[str, Any],
    **settings: Any,
) -> None:
    """Learn a grammar from SAMPLES.

    A file has one string or bracketed tree a line, where `ε` is the empty string; or it is in a graph format,
    or in Abbadingo's or PAutomaC's. A folder stands for the files in it. Strings are cut at spaces if any has
    one, and otherwise by character.

    \b
    Examples:
      printf 'ab\\nabab\\nababab\\n' > good.txt
      patrec infer good.txt -o learned.grammar
      echo aba | patrec infer good.txt --negatives - --method rpni
      patrec generate anbn | patrec infer - -g anbn -o weighted.grammar
    """
    if output.suffix.lower() in (".cfg", ".pcfg", ".lark"):
        raise InputError(
            f"{output} would be in patrec's notation; name it .grammar, then use `patrec export`"
        )
    read = [read_samples(file) for file in _files(samples)]
    refused = [one for _, listed in read for one in listed]
    refused += [entry.pattern for file in _files(negatives) for entry in read_entries(file)]
    if grammar:
        options["grammar"] = lookup.grammar(grammar)
        method = "inside-outside" if method == "auto" else method
    if taken := [key for key in options if key in (*settings, "method", "samples", "negatives")]:
        raise click.UsageError(f"write --{taken[0]} in place of --option {taken[0]}=...")
    learned = infer([one for listed, _ in read for one in listed], refused, method, **settings, **options)
    write_text(output, learned.to_text())
    kind = f"type {learned.chomsky_type}" if learned.kind == "string" else f"{learned.kind}s"
    how = learned.comment.partition("\n")[0]
    announce(output, f": {kind}, {counted(len(learned.rules), 'rule')}\n{how}".rstrip())


def _files(paths: tuple[str, ...]) -> list[Path]:
    files: list[Path] = []
    for path in map(Path, paths):
        files += filter(Path.is_file, listing(path)) if path.is_dir() else [path]
    will_read(*files)
    return files
