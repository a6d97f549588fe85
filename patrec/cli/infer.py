"""`patrec infer`: learn a grammar from samples."""

from pathlib import Path
from typing import Any

import click

import patrec
from patrec.cli.common import options as shared
from patrec_base import InputError, replacing
from patrec_syntax.inference import infer, methods
from patrec_syntax.inference.registry import KINDS
from patrec_syntax.inputs.files import read_entries, read_samples

_FILE = click.Path(allow_dash=True, path_type=Path)


@click.command(
    "infer", epilog="\n\n".join(f"Methods for {kind}s: {', '.join(methods(kind))}." for kind in KINDS)
)
@click.argument("samples", nargs=-1, required=True, type=_FILE)
@click.option("-o", "--output", type=_FILE, default="-", help="The grammar file.  [default: standard output]")
@click.option("--negatives", metavar="FILE", multiple=True, type=_FILE, help="Samples that it must reject.")
@click.option("--smooth", is_flag=True, help="Give every pattern over the alphabet some probability.")
@click.option("-g", "--grammar", metavar="GRAMMAR", help="Keep these rules, and learn only their weights.")
@click.option("--kind", type=click.Choice(KINDS), help="What the samples are.  [default: by their form]")
@shared.learning
def command(
    samples: tuple[Path, ...],
    output: Path,
    negatives: tuple[Path, ...],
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
      patrec infer words.txt -o words.grammar
      patrec infer good.txt --negatives bad.txt --method rpni
      patrec infer sums.txt -g arithmetic -o weighted.grammar
    """
    if output.suffix.lower() in (".cfg", ".pcfg", ".lark"):
        raise InputError(
            f"{output} would be in patrec's notation; name it .grammar, then use `patrec export`"
        )
    shared.check_output(output, *samples, *negatives, Path(grammar) if grammar else None)
    read = [read_samples(file) for file in _files(samples)]
    refused = [one for _, listed in read for one in listed]
    refused += [entry.pattern for file in _files(negatives) for entry in read_entries(file)]
    if grammar:
        options["grammar"] = patrec.grammar(grammar)
        method = "inside-outside" if method == "auto" else method
    if taken := [key for key in options if key in (*settings, "method", "samples", "negatives")]:
        raise click.UsageError(f"write --{taken[0]} in place of --option {taken[0]}=...")
    learned = infer([one for listed, _ in read for one in listed], refused, method, **settings, **options)
    data = learned.to_text().encode()
    if str(output) == "-":
        click.echo(data, nl=False)  # As bytes, so that a redirected copy is UTF-8 in any locale.
        return
    with replacing(output) as scratch:
        scratch.write_bytes(data)
    kind = f"type {learned.chomsky_type}" if learned.kind == "string" else f"{learned.kind}s"
    click.echo(f"Wrote {output}: {kind}, {len(learned.rules):,} rules\n{learned.comment}".rstrip())


def _files(paths: tuple[Path, ...]) -> list[Path]:
    return [
        file
        for path in paths
        for file in (sorted(path.iterdir()) if path.is_dir() else [path])
        if file == path or (file.is_file() and not file.name.startswith(".") and file.name != "Thumbs.db")
    ]
