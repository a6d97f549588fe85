"""`patrec recognize`: recognise the patterns in files."""

import io
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from patrec.cli import options
from patrec.cli.output import complain, exit_status, explain, print_json, styled
from patrec.patterns import SUFFIXES, read_patterns
from patrec_base import InputError, PatrecError
from patrec_syntax.trees.text import printable, to_outline

if TYPE_CHECKING:
    from patrec.recognition.recognizer import Recognizer
    from patrec.recognition.result import Recognition

    _Named = tuple[str, Recognition | Exception, bool]

_RUNNERS_UP = 4


@click.command("recognize")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@options.recognition
@options.as_json
@options.report
def command(
    files: tuple[str, ...],
    grammars: tuple[str, ...],
    patterns: tuple[str, ...],
    model: str | None,
    reject: bool,
    as_json: bool,
    report: Path | None,
) -> None:
    """Recognise the pattern in each file, under grammars or with a trained model.

    A FILE is an image, ink (.inkml, .json), Tesseract's .hocr, a graph file, or text with one string or tree
    a line. `-` is standard input. A file that cannot be read is reported, and the rest go on.

    \b
    Examples:
      patrec recognize sum.jpg -g arithmetic
      patrec recognize scans/*.png -g date -g time --json
      patrec recognize code.png --pattern '\\d{3}-\\d{4}'
      patrec recognize strings.txt -m mine.patrec
    """
    from patrec.recognition.recognizer import Recognizer

    recognizer = Recognizer(options.chosen_grammars(grammars, patterns), model, reject)
    if not recognizer.takes_text and any(Path(file).suffix.lower() not in SUFFIXES for file in files):
        recognizer.prepare()
    verdicts: set[str] = set()
    results = _results(recognizer, files)
    if report:
        options.check_output(report, *map(Path, files))
        results = _reported(results, report)
    for name, result, is_alone in results:
        if isinstance(result, Exception):
            verdicts.add("error")
            complain(result)
            if as_json:
                print_json({"input": name, "verdict": "error", "reason": explain(result)})
            continue
        verdicts.add(result.verdict)
        if as_json:
            print_json(_record(name, result))
        else:
            click.echo("\n".join(_lines(name, result, recognizer, is_alone)))
    sys.exit(exit_status(verdicts))


def _results(recognizer: "Recognizer", files: tuple[str, ...]) -> "Iterator[_Named]":
    """Each pattern's name, what became of it, and whether it is the only one."""
    for file in files:
        try:
            is_piped_image = file == "-" and not recognizer.takes_text
            found = (
                [io.BytesIO(sys.stdin.buffer.read())]
                if is_piped_image
                else read_patterns(Path(file), recognizer.takes_text)
            )
            if not found:
                raise InputError(f"{file} holds no pattern")
        except (PatrecError, OSError) as fault:
            yield file, fault, False
            continue
        for number, pattern in enumerate(found, 1):
            name = f"{file}:{number}" if len(found) > 1 else file
            try:
                yield name, recognizer(pattern), len(files) == len(found) == 1
            except (PatrecError, OSError) as fault:
                yield name, fault if file in explain(fault) else InputError(f"{name}: {fault}"), False


def _reported(results: "Iterator[_Named]", path: Path) -> "Iterator[_Named]":
    from patrec.report import failure_html, result_html, write_page

    sections = []
    for name, result, is_alone in results:
        sections.append(
            failure_html(explain(result), name)
            if isinstance(result, Exception)
            else result_html(result, name)
        )
        yield name, result, is_alone
    write_page(path, "patrec", *sections)


def objection(result: "Recognition") -> str:
    """Why a result was not accepted, and where in the image."""
    is_box = len(result.place or ()) == 4
    return f"{result.reason}" + (
        " (from {:g},{:g} to {:g},{:g})".format(*result.place or ()) if is_box else ""
    )


def _record(file: str, result: "Recognition") -> dict[str, Any]:
    keys = "verdict", "label", "text", "symbols", "logp", "confidence", "detected", "reason", "place", "tree"
    primitives = [
        {key: value for key, value in vars(found).items() if value != ()} for found in result.primitives
    ]
    candidates = [candidate._asdict() for candidate in result.candidates]
    record = {key: getattr(result, key) for key in keys}
    figures = {"figures": [_record(file, figure) for figure in result.figures]} if result.figures else {}
    return {"input": file, **record, "primitives": primitives, "candidates": candidates, **figures}


def _lines(file: str, result: "Recognition", recognizer: "Recognizer", is_alone: bool) -> Iterator[str]:
    if len(result.figures) > 1:
        for number, figure in enumerate(result.figures, 1):
            yield from _lines(f"{file}, figure {number}", figure, recognizer, False)
    elif recognizer.classifier:
        yield from _classified(file, result, is_alone)
    else:
        yield from _reading(file, result, len(recognizer.grammars) > 1, is_alone)


def _classified(file: str, result: "Recognition", is_alone: bool) -> Iterator[str]:
    head, guess = f"{printable(file)}: {styled(result.verdict)}", printable(result.label or "")
    if result:
        yield f"{head}  {guess}  (confidence {result.confidence:.1%})"
    else:
        yield f"{head}  (best guess: {guess})" if guess else head
        yield f"  {objection(result)}"
    others = [one for one in result.candidates if one.label != result.label][:_RUNNERS_UP]
    if is_alone and others:
        yield "  then " + ", ".join(f"{printable(label)} ({share:.1%})" for label, share in others)


def _reading(file: str, result: "Recognition", with_label: bool, with_tree: bool) -> Iterator[str]:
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
