"""`patrec recognize`: recognise the patterns in files."""

import io
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from patrec.cli.common import batches, options
from patrec.cli.common.batches import Printout
from patrec.cli.common.output import attributed, exit_status, json_line
from patrec.cli.common.values import FILE
from patrec.cli.recognize_report import record_of, report_of
from patrec.patterns import IMAGE_SUFFIXES, SUFFIXES, TEXT_SUFFIXES, read_patterns
from patrec_base import InputError
from patrec_base.batches import PAUSE, Jobs
from patrec_base.errors import FAULTS, explain
from patrec_syntax.inputs.streams import stream_entries

if TYPE_CHECKING:
    from patrec.recognition.recognizer import Recognizer
    from patrec.recognition.result import Recognition


class _Input(NamedTuple):
    name: str
    pattern: Any
    """Or the error that reading its file ended in."""
    is_alone: bool = False


@click.command("recognize")
@click.argument("files", metavar="FILE...", type=FILE, nargs=-1, required=True)
@options.recognition
@options.as_json
@options.report
@batches.jobs
def command(
    files: tuple[str, ...],
    grammars: tuple[str, ...],
    patterns: tuple[str, ...],
    model: str | None,
    reject: bool,
    as_json: bool,
    report: Path | None,
    jobs: Jobs,
) -> None:
    """Recognise the pattern in each file, under grammars or with a trained model.

    A FILE is an image, ink (.inkml, .json), Tesseract's .hocr, a graph file, a table as for `train`, or text
    with one string or tree a line. `-` is standard input. A file that cannot be read is reported, and the
    rest go on.

    \b
    Examples (`patrec train --help` shows how to make words.patrec):
      patrec demo --copy photos
      patrec recognize photos/product.jpg -g arithmetic --report why.html
      patrec recognize photos/product.jpg --pattern '\\d+×\\d+=\\d+' --json
      echo ababa | patrec recognize - -m words.patrec
    """
    from patrec.recognition.recognizer import Recognizer

    recognizer = Recognizer(options.chosen_grammars(grammars, patterns), model, reject)
    if not recognizer.takes_text and any(Path(file).suffix.lower() not in SUFFIXES for file in files):
        recognizer.prepare()
    work = _Recognizing(recognizer, as_json, bool(report))
    count = batches.count_inputs(files, lambda file: _has_lines(file, recognizer.takes_text))
    verdicts, sections = set[str](), []
    for printout in batches.printed(
        work, _inputs(files, recognizer), jobs, "Recognising", count, pack=_packed, lost=work.failure
    ):
        verdicts.update(printout.verdicts)
        sections += [printout.html] if printout.html else []
    if report:
        from patrec.report import write_page

        write_page(report, "patrec", *sections)
    sys.exit(exit_status(verdicts))


@dataclass(frozen=True)
class _Recognizing:
    recognizer: "Recognizer"
    as_json: bool
    as_html: bool

    def __call__(self, one: _Input) -> Printout:
        if isinstance(one.pattern, Exception):
            return self._error(one.name, explain(one.pattern))
        try:
            return self._printout(one, self.recognizer(one.pattern))
        except FAULTS as fault:
            return self.failure(one, fault)

    def _printout(self, one: _Input, result: "Recognition") -> Printout:
        if self.as_json:
            text = json_line(record_of(one.name, result))
        else:
            text = "\n".join(report_of(one.name, result, self.recognizer, one.is_alone))
        if not self.as_html:
            return Printout((result.verdict,), text)
        from patrec.report import result_html

        return Printout((result.verdict,), text, html=result_html(result, one.name))

    def failure(self, one: _Input, fault: Exception) -> Printout:
        return self._error(one.name, attributed(explain(fault), one.name))

    def _error(self, name: str, reason: str) -> Printout:
        text = json_line({"input": name, "verdict": "error", "reason": reason}) if self.as_json else None
        if not self.as_html:
            return Printout(("error",), text, reason)
        from patrec.report import failure_html

        return Printout(("error",), text, reason, failure_html(reason, name))


def _inputs(files: tuple[str, ...], recognizer: "Recognizer") -> Iterator[_Input]:
    for file in files:
        try:
            number = 0
            for pattern, is_only in _patterns(file, recognizer):
                number += pattern is not PAUSE
                one = _Input(file if is_only else f"{file}:{number}", pattern, is_only and len(files) == 1)
                yield PAUSE if pattern is PAUSE else one
        except FAULTS as fault:
            is_text = recognizer.takes_text and isinstance(fault, FileNotFoundError) and not Path(file).suffix
            hint = "; to recognise text itself, pipe it in and give `-`"
            yield _Input(file, InputError(explain(fault) + hint) if is_text else fault)


def _patterns(file: str, recognizer: "Recognizer") -> Iterator[tuple[Any, bool]]:
    """Each with whether it is the file's only one."""
    if rows := _rows(Path(file)):
        yield from ((pattern, len(rows) == 1) for pattern in rows)
    elif _has_lines(file, recognizer.takes_text):
        of_trees = not recognizer.classifier or recognizer.classifier.kind == "trees"
        for entry, is_only in stream_entries(file, of_trees):
            yield PAUSE if entry is PAUSE else entry.pattern, is_only
    elif file == "-":
        yield io.BytesIO(sys.stdin.buffer.read()), True
    elif found := read_patterns(Path(file)):
        yield from ((pattern, len(found) == 1) for pattern in found)
    else:
        raise InputError(f"{file} holds no pattern")


def _rows(path: Path) -> list[Any]:
    """The patterns of a table with labels, whose header and labels are no text to recognise."""
    if path.suffix.lower() in (*IMAGE_SUFFIXES, *SUFFIXES):  # These need not wait for the import.
        return []
    from patrec.datasets import TABLE_SUFFIXES, NoHeader, read_examples

    with suppress(NoHeader):
        if path.name.lower().endswith(TABLE_SUFFIXES):
            return [example.pattern for example in read_examples(path)]
    return []


def _has_lines(file: str, takes_text: bool) -> bool:
    suffix = Path(file).suffix.lower()
    return suffix in TEXT_SUFFIXES or (takes_text and suffix not in SUFFIXES + IMAGE_SUFFIXES)


def _packed(one: _Input) -> _Input:
    from patrec.recognition.batches import portable

    return one._replace(pattern=portable(one.pattern))
