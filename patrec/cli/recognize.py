"""`patrec recognize`: recognise the patterns in files."""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import click

from patrec.cli.common import batches, options
from patrec.cli.common.batches import Printout
from patrec.cli.common.output import attributed, exit_status, json_line
from patrec.cli.common.values import FILE
from patrec.cli.recognize_inputs import Input, has_lines, inputs
from patrec.cli.recognize_report import record_of, report_of
from patrec.patterns import IMAGE_SUFFIXES
from patrec_base.batches import Jobs
from patrec_base.errors import FAULTS, explain

if TYPE_CHECKING:
    from patrec.recognition.recognizer import Recognizer
    from patrec.recognition.result import Recognition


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
    with one string or tree a line. `-` is an image or text on standard input. A file that cannot be read is
    reported, and the rest go on.

    \b
    Examples (`patrec train --help` shows how to make words.patrec):
      patrec demo --copy photos
      patrec recognize photos/product.jpg -g arithmetic --report why.html
      patrec recognize photos/product.jpg --pattern '\\d+×\\d+=\\d+' --json
      echo ababa | patrec recognize - -m words.patrec
    """
    from patrec.recognition.recognizer import Recognizer

    recognizer = Recognizer(options.chosen_grammars(grammars, patterns), model, reject)
    if not recognizer.takes_text and any(Path(file).suffix.lower() in IMAGE_SUFFIXES for file in files):
        recognizer.prepare()  # A grammar that the model cannot read is one fault, and not one for each image.
    work = _Recognizing(recognizer, as_json, bool(report))
    count = batches.count_inputs(files, lambda file: has_lines(file, recognizer.takes_text))
    verdicts, sections = set[str](), []
    for printout in batches.printed(
        work, inputs(files, recognizer), jobs, "Recognising", count, pack=Input.packed, lost=work.failure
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

    def __call__(self, one: Input) -> Printout:
        if isinstance(one.pattern, Exception):
            return self._error(one.name, explain(one.pattern))
        try:
            return self._printout(one, self.recognizer(one.pattern))
        except FAULTS as fault:
            return self.failure(one, fault)

    def _printout(self, one: Input, result: "Recognition") -> Printout:
        if self.as_json:
            text = json_line(record_of(one.name, result))
        else:
            text = "\n".join(report_of(one.name, result, self.recognizer, one.is_alone))
        if not self.as_html:
            return Printout((result.verdict,), text)
        from patrec.report import result_html

        return Printout((result.verdict,), text, html=result_html(result, one.name))

    def failure(self, one: Input, fault: Exception) -> Printout:
        return self._error(one.name, attributed(explain(fault), one.name))

    def _error(self, name: str, reason: str) -> Printout:
        text = json_line({"input": name, "verdict": "error", "reason": reason}) if self.as_json else None
        if not self.as_html:
            return Printout(("error",), text, reason)
        from patrec.report import failure_html

        return Printout(("error",), text, reason, failure_html(reason, name))
