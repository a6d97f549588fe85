"""How `patrec recognize` finds the patterns in its files."""

import io
import re
import stat
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from patrec.patterns import IMAGE_SUFFIXES, SUFFIXES, TEXT_SUFFIXES, read_patterns
from patrec_base import InputError, decode
from patrec_base.batches import PAUSE
from patrec_base.errors import FAULTS, explain
from patrec_syntax.inputs.files import entries_in
from patrec_syntax.inputs.streams import stream_entries
from patrec_syntax.library import library_path

if TYPE_CHECKING:
    from patrec.recognition.recognizer import Recognizer

# Binary data, or one of Netpbm's formats, which may be all ASCII.
_IMAGE = re.compile(r"\AP[1-7]\s|\x00")


class Input(NamedTuple):
    name: str
    pattern: Any
    """Or the error that reading its file ended in."""
    is_alone: bool = False

    def packed(self) -> "Input":
        from patrec.recognition.batches import portable

        return self._replace(pattern=portable(self.pattern))


def inputs(files: tuple[str, ...], recognizer: "Recognizer") -> Iterator[Input]:
    for file in files:
        try:
            number = 0
            for pattern, is_only in _patterns(file, recognizer):
                number += pattern is not PAUSE
                one = Input(file if is_only else f"{file}:{number}", pattern, is_only and len(files) == 1)
                yield PAUSE if pattern is PAUSE else one
        except FAULTS as fault:
            yield Input(file, InputError(explain(fault) + _hint(file, fault)))


def _hint(file: str, fault: Exception) -> str:
    if isinstance(fault, FileNotFoundError) and library_path(file):
        return f"; for the grammar, write -g {file}"
    if isinstance(fault, FileNotFoundError) and not Path(file).suffix:
        return "; to recognise text itself, pipe it in and give `-`"
    return ""


def has_lines(file: str, takes_text: bool) -> bool:
    suffix = Path(file).suffix.lower()
    return suffix in TEXT_SUFFIXES or (takes_text and suffix not in SUFFIXES + IMAGE_SUFFIXES)


def _patterns(file: str, recognizer: "Recognizer") -> Iterator[tuple[Any, bool]]:
    """Each with whether it is the file's only one."""
    if file != "-" and stat.S_ISDIR(Path(file).stat().st_mode):
        raise InputError(f"{file} is a folder; give its files, as in {Path(file, '*')}")
    found = _rows(Path(file))
    if found is None and has_lines(file, recognizer.takes_text):
        of_trees = not recognizer.classifier or recognizer.classifier.kind == "trees"
        for entry, is_only in stream_entries(file, of_trees):
            yield PAUSE if entry is PAUSE else entry.pattern, is_only
        return
    if found is None:
        found = _piped() if file == "-" else read_patterns(Path(file))
    if not found:
        raise InputError(f"{'standard input' if file == '-' else file} holds no pattern")
    yield from ((pattern, len(found) == 1) for pattern in found)


def _piped() -> list[Any]:
    """An image or lines of text, as the content shows."""
    data, text = sys.stdin.buffer.read(), None
    with suppress(InputError):
        text = decode(data, "standard input")
    if text is None or _IMAGE.search(text):
        return [io.BytesIO(data)]
    return [entry.pattern for entry in entries_in(text, "standard input")]


def _rows(path: Path) -> list[Any] | None:
    suffix = path.suffix.lower()
    if suffix in (*IMAGE_SUFFIXES, *SUFFIXES) and suffix != ".jsonl":  # These need not wait for the import.
        return None
    from patrec.datasets import table_patterns

    return table_patterns(path)
