"""`patrec recognize`: read images under a grammar."""

import io
import sys
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from patrec.cli import options
from patrec.cli.output import complain, exit_status, explain, print_json, styled
from patrec_base import PatrecError
from patrec_syntax.trees.text import printable, to_outline

if TYPE_CHECKING:
    from patrec.recognition.result import Recognition


@click.command("recognize")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@options.recognition
@options.as_json
def command(
    files: tuple[str, ...],
    grammars: tuple[str, ...],
    patterns: tuple[str, ...],
    model: str | None,
    reject: bool,
    as_json: bool,
) -> None:
    """Read one line of writing from each image, under a grammar.

    `-` is standard input. A file that cannot be read is reported, and the rest go on.

    \b
    Examples:
      patrec recognize sum.jpg -g arithmetic
      patrec recognize scans/*.png -g date -g time --json
      patrec recognize code.png --pattern '\\d{3}-\\d{4}'
    """
    from patrec.recognition.recognizer import Recognizer

    recognizer = Recognizer(options.chosen_grammars(grammars, patterns), model, reject)
    recognizer.prepare_for_images()
    verdicts: set[str] = set()
    for file in files:
        try:
            result = recognizer(io.BytesIO(sys.stdin.buffer.read()) if file == "-" else Path(file))
        except (PatrecError, OSError) as fault:
            verdicts.add("error")
            complain(fault)
            if as_json:
                print_json({"input": file, "verdict": "error", "reason": explain(fault)})
            continue
        verdicts.add(result.verdict)
        if as_json:
            print_json(_record(file, result))
        else:
            click.echo("\n".join(_report(file, result, len(recognizer.grammars) > 1, len(files) == 1)))
    sys.exit(exit_status(verdicts))


def objection(result: "Recognition") -> str:
    """Why a result was not accepted, and where in the image."""
    return f"{result.reason}" + (" (pixels {},{} to {},{})".format(*result.place) if result.place else "")


def _record(file: str, result: "Recognition") -> dict[str, Any]:
    keys = "verdict", "label", "text", "symbols", "logp", "confidence", "detected", "reason", "place", "tree"
    primitives = [asdict(found) for found in result.primitives]
    return {"input": file, **{key: getattr(result, key) for key in keys}, "primitives": primitives}


def _report(file: str, result: "Recognition", with_label: bool, with_tree: bool) -> Iterator[str]:
    head, text = f"{printable(file)}: {styled(result.verdict)}", printable(result.text)
    label = f"{result.label}, " if with_label and result.label else ""
    if result:
        yield f"{head}  {text}  ({label}confidence {result.confidence:.1%})"
    else:
        yield f"{head}  (best guess: {label}{text})" if text else head
    if result.detected != result.text:
        yield f"  the detector alone reads {printable(result.detected)}"
    if not result:
        yield f"  {objection(result)}"
    elif with_tree and result.label and result.tree:
        yield to_outline(result.tree)
