"""Files of samples: one string or tree a line, graph formats, and those of Abbadingo and PAutomaC."""

import os
import sys
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

from patrec_base import InputError, decode, read_text
from patrec_syntax.graphs.files import SUFFIXES, read_graphs
from patrec_syntax.inputs.sheets import column_of, is_headed
from patrec_syntax.inputs.trees import is_bracketed

_TOO_MANY_FOR_CHANCE = 5
_TITLE_LINES = 3
_SHEETS = ".csv", ".tsv"
_EMPTY = tuple("εϵɛ𝜀")
"""The letters that keyboards and equation editors give for epsilon."""


@dataclass(frozen=True)
class Entry:
    """One pattern of a file: a text, a list of symbols or a graph."""

    pattern: Any
    line: int
    """Its line, or in a file of graphs its number, from 1."""
    label: str | None = None
    """In an Abbadingo file, 1 for a string of the language, 0 for any other, and -1 where it is left open."""


def read_samples(path: str | os.PathLike[str]) -> tuple[list[Any], list[Any]]:
    """The positive samples in a file, and the negative ones, which only Abbadingo's format has."""
    entries = read_entries(path, may_have_labels=False)
    texts = [(entry.line, entry.pattern) for entry in entries if isinstance(entry.pattern, str)]
    if not is_read_whole(path) and is_headed(texts):
        number, first = texts[0]
        message = f"{path}:{number}: `{first:.60}` is taken for a sample; if it is a heading, delete it"
        warnings.warn(message, stacklevel=2)
    negatives = [entry.pattern for entry in entries if entry.label == "0"]
    return [entry.pattern for entry in entries if entry.label in (None, "1")], negatives


def read_entries(path: str | os.PathLike[str], may_have_labels: bool = True) -> list[Entry]:
    """Every pattern in a file, in order. `-` is standard input. The labels of a table are not read."""
    name, suffix = os.fspath(path), Path(path).suffix.lower()
    if name == "-":
        return entries_in(decode(sys.stdin.buffer.read(), "standard input"), "standard input")
    if suffix in SUFFIXES:
        return [Entry(graph, number) for number, graph in enumerate(read_graphs(path), 1)]
    if suffix in _SHEETS:
        return plain_entries(column_of(_lines(read_text(path), name), name, may_have_labels))
    return entries_in(read_text(path), name)


def is_read_whole(path: str | os.PathLike[str]) -> bool:
    """Whether a file's name shows that its lines cannot be read one by one."""
    return Path(path).suffix.lower() in (*SUFFIXES, *_SHEETS)


def entries_in(text: str, name: str) -> list[Entry]:
    """Blank lines are passed over, and a line of only `ε` is the empty string.

    >>> [entry.pattern for entry in entries_in("ab\\n\\nε\\n", "plain")]
    ['ab', '']
    >>> [(entry.pattern, entry.label) for entry in entries_in("2 2\\n1 2 0 1\\n0 0\\n", "Abbadingo")]
    [(['0', '1'], '1'), ([], '0')]
    """
    lines = _lines(text, name)
    return _competition_entries(lines, name) or plain_entries(lines)


def plain_entries(lines: list[tuple[int, str]]) -> list[Entry]:
    """From numbered lines, of which none is blank."""
    return [Entry("" if line.strip() in _EMPTY else line, number) for number, line in _whole_trees(lines)]


def starts_entry(line: str) -> bool:
    """Whether it cannot be the further part of a tree."""
    return not (line[0].isspace() or line[0] == ")")


def is_header(line: str) -> bool:
    """Whether a file in a competition's format may start with it."""
    words = line.split()
    return len(words) == 2 and all(map(str.isdecimal, words)) and len(words[0]) <= 15


def _lines(text: str, name: str) -> list[tuple[int, str]]:
    """Those that are not blank, with their numbers. Files that were joined keep their byte-order marks."""
    if "\0" in text:
        raise InputError(f"{name} is not a text file")
    lines = enumerate(text.replace("\n\ufeff", "\n").split("\n"), 1)
    return [(number, line) for number, line in lines if line.strip()]


def _whole_trees(lines: list[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """A tree may go on over further lines, if those are indented or only close it."""
    starts = [at for at, (_, line) in enumerate(lines) if not at or starts_entry(line)]
    for start, end in pairwise([*starts, len(lines)]):
        joined = " ".join(line.strip() for _, line in lines[start:end]) if end - start > 1 else ""
        yield from [(lines[start][0], joined)] if joined and is_bracketed(joined) else lines[start:end]


def _competition_entries(lines: list[tuple[int, str]], name: str) -> list[Entry] | None:
    """None unless any title is followed by `count alphabet`, and then by rows `[label] length symbol...`."""
    numbered = (at for at, (_, line) in enumerate(lines[: _TITLE_LINES + 1]) if line.lstrip()[0].isdigit())
    if (start := next(numbered, None)) is None or not is_header(lines[start][1]):
        return None
    header = lines[start][1].split()
    rows = [(number, line.split()) for number, line in lines[start + 1 :]]
    readings = [[read(*row) for row in rows] for read in (_abbadingo_row, _pautomac_row)]
    entries = max(([entry for entry in reading if entry] for reading in readings), key=len)
    if len(entries) == len(rows) == int(header[0]) and (not start or len(rows) > 1):
        return entries
    if len(entries) < max(_TOO_MANY_FOR_CHANCE, 0.9 * len(rows)):
        return None
    if damaged := {number for number, _ in rows} - {entry.line for entry in entries}:
        raise InputError(f"{name}:{min(damaged)}: this row does not have as many symbols as it says")
    raise InputError(f"{name} has {len(rows):,} strings, but its first line says {int(header[0]):,}")


def _abbadingo_row(number: int, words: list[str]) -> Entry | None:
    fits = words[0] in ("1", "0", "-1") and words[1:2] == [str(len(words) - 2)]
    return Entry(words[2:], number, words[0]) if fits else None


def _pautomac_row(number: int, words: list[str]) -> Entry | None:
    return Entry(words[1:], number) if words[0] == str(len(words) - 1) else None
