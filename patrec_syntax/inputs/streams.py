"""Reading a file of samples, or standard input, as it comes and in constant memory."""

import codecs
import io
import select
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from itertools import chain
from pathlib import Path
from typing import IO

from patrec_base import InputError, decode
from patrec_base.batches import PAUSE
from patrec_syntax.graphs.files import SUFFIXES
from patrec_syntax.inputs.files import (
    Entry,
    entries_in,
    is_header,
    is_read_whole,
    plain_entries,
    read_entries,
    starts_entry,
)
from patrec_syntax.inputs.trees import is_bracketed

_BLOCK = 1 << 16
_READ_WHOLE = 1 << 20
"""In bytes."""
_SECONDS_TO_END = 0.3
_LONGEST_TREE = 100_000
"""In lines."""


def stream_entries(file: str, of_trees: bool = False) -> Iterator[tuple[Entry, bool]]:
    """What `read_entries` gives, each with whether it is the only one. PAUSE comes where a pipe runs dry.

    With `of_trees`, an open tree waits there for its end. Graphs and competition formats are read whole.
    Raises InputError if there is no entry.
    """
    name, is_empty = "standard input" if file == "-" else file, True
    for entry, is_only in _streamed(file, name, of_trees):
        is_empty &= entry is PAUSE
        yield entry, is_only
    if is_empty:
        raise InputError(f"{name} holds no pattern")


def _streamed(file: str, name: str, of_trees: bool) -> Iterator[tuple[Entry, bool]]:
    if is_read_whole(file):
        yield from _listed(read_entries(file))
        return
    with nullcontext(sys.stdin.buffer) if file == "-" else Path(file).open("rb") as source:
        head, is_all = _head(source)
        if is_all or is_header(_decoder(head).decode(head).lstrip().partition("\n")[0]):
            yield from _listed(entries_in(decode(head if is_all else head + source.read(), name), name))
        else:
            yield from ((entry, False) for entry in _entries(_lines(source, head, name), of_trees))


def count_lines(file: str) -> int | None:
    """About how many a file has, judged by its start. None for a pipe."""
    if file == "-" or not (path := Path(file)).is_file():
        return None
    if path.suffix.lower() in SUFFIXES:
        return 1
    with path.open("rb") as source:
        head = source.read(_READ_WHOLE)
    return max(1, head.count(b"\n") * path.stat().st_size // max(len(head), 1))


def _listed(entries: list[Entry]) -> Iterator[tuple[Entry, bool]]:
    return ((entry, len(entries) == 1) for entry in entries)


def _head(source: IO[bytes]) -> tuple[bytes, bool]:
    """The start, and whether that is all."""
    head = b""
    while len(head) < _READ_WHOLE and (b"\n" not in head or _is_ready(source, _SECONDS_TO_END)):
        if not (block := _read(source)):
            return head, True
        head += block
    return head, False


def _lines(source: IO[bytes], head: bytes, name: str) -> Iterator[tuple[list[tuple[int, str]], bool]]:
    """The numbered lines of each block that are not blank, and whether the source has run dry after them."""
    decoder, count, unfinished = _decoder(head), 0, list[str]()
    for block in chain([head], iter(lambda: _read(source), b""), [b""]):
        text = decoder.decode(block, final=not block) + ("" if block else "\n")
        if "\0" in text:
            raise InputError(f"{name} is not a text file")
        *lines, last = text.split("\n")
        if lines:
            lines[0], unfinished = "".join([*unfinished, lines[0]]), []
        unfinished.append(last)
        numbered = enumerate(lines, count + 1)
        yield [(at, _mended(line)) for at, line in numbered if line.strip()], not _is_ready(source, 0)
        count += len(lines)


def _entries(blocks: Iterator[tuple[list[tuple[int, str]], bool]], of_trees: bool) -> Iterator[Entry]:
    """What may be a tree that goes on in the next block is held back."""
    held: list[tuple[int, str]] = []
    for lines, is_dry in blocks:
        lines = held + lines
        start = next((at for at in reversed(range(len(lines))) if starts_entry(lines[at][1])), 0)
        last = [line for _, line in lines[start:]]
        may_go_on = 0 < len(last) < _LONGEST_TREE and last[0].lstrip().startswith("(")
        if not may_go_on or (is_dry and (not of_trees or is_bracketed(" ".join(last)))):
            start = len(lines)
        held = lines[start:]
        yield from plain_entries(lines[:start])
        if is_dry:
            yield PAUSE
    yield from plain_entries(held)


def _decoder(head: bytes) -> io.IncrementalNewlineDecoder:
    is_wide = head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    encoding, errors = ("utf-16", "replace") if is_wide else ("utf-8-sig", "surrogateescape")
    return io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(errors), translate=True)


def _mended(line: str) -> str:
    """A line that was not UTF-8 is taken for cp1252."""
    try:
        line.encode()
    except UnicodeEncodeError:
        return line.encode(errors="surrogateescape").decode("cp1252", "replace")
    return line


def _read(source: IO[bytes]) -> bytes:
    return bytes(source.read1(_BLOCK))  # type: ignore[attr-defined]


def _is_ready(source: IO[bytes], seconds: float) -> bool:
    """Whether reading would not wait. True where that cannot be known, as on Windows."""
    try:
        return bool(select.select([source], [], [], seconds)[0])
    except (OSError, ValueError):
        return True
