"""Files of samples: one string or tree a line, graph formats, and those of Abbadingo and PAutomaC."""

import os
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

from patrec_base import InputError, decode, read_text
from patrec_syntax.graphs.files import SUFFIXES, read_graphs
from patrec_syntax.inputs.trees import is_bracketed

_TOO_MANY_FOR_CHANCE = 5
_TITLE_LINES = 3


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
    entries = read_entries(path)
    if Path(path).suffix.lower() in (".csv", ".tsv") and any(map(_names_labels, entries[:_TITLE_LINES])):
        raise InputError(
            f"{path} is a table with labels, and not one sample a line; "
            "`patrec train` learns a grammar for each label"
        )
    negatives = [entry.pattern for entry in entries if entry.label == "0"]
    return [entry.pattern for entry in entries if entry.label in (None, "1")], negatives


def _names_labels(entry: Entry) -> bool:
    cells = [cell.strip(' "').lower() for cell in re.split("[,;\t]", str(entry.pattern).strip())]
    return len(cells) > 1 and "label" in cells


def read_entries(path: str | os.PathLike[str]) -> list[Entry]:
    """Every pattern in a file, in order. `-` is standard input."""
    name = os.fspath(path)
    if name == "-":
        return entries_in(decode(sys.stdin.buffer.read(), "standard input"), "standard input")
    if Path(name).suffix.lower() in SUFFIXES:
        return [Entry(graph, number) for number, graph in enumerate(read_graphs(path), 1)]
    return entries_in(read_text(path), name)


def entries_in(text: str, name: str) -> list[Entry]:
    """Blank lines are passed over, and a line of only `ε` is the empty string.

    >>> [entry.pattern for entry in entries_in("ab\\n\\nε\\n", "plain")]
    ['ab', '']
    >>> [(entry.pattern, entry.label) for entry in entries_in("2 2\\n1 2 0 1\\n0 0\\n", "Abbadingo")]
    [(['0', '1'], '1'), ([], '0')]
    """
    if "\0" in text:
        raise InputError(f"{name} is not a text file")
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    return _competition_entries(lines, name) or plain_entries(lines)


def plain_entries(lines: list[tuple[int, str]]) -> list[Entry]:
    """From numbered lines, of which none is blank."""
    return [Entry("" if line.strip() == "ε" else line, number) for number, line in _whole_trees(lines)]


def starts_entry(line: str) -> bool:
    """Whether it cannot be the further part of a tree."""
    return not (line[0].isspace() or line[0] == ")")


def is_header(line: str) -> bool:
    """Whether a file in a competition's format may start with it."""
    words = line.split()
    return len(words) == 2 and all(map(str.isdecimal, words)) and len(words[0]) <= 15


def _whole_trees(lines: list[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """A tree may go on over further lines, if those are indented or only close it."""
    starts = [at for at, (_, line) in enumerate(lines) if not at or starts_entry(line)]
    for start, end in pairwise([*starts, len(lines)]):
        joined = " ".join(line.strip() for _, line in lines[start:end]) if end - start > 1 else ""
        yield from [(lines[start][0], joined)] if joined and is_bracketed(joined) else lines[start:end]


def _competition_entries(lines: list[tuple[int, str]], name: str) -> list[Entry] | None:
    """None unless the lines are a header `count alphabet`, then rows `[label] length symbol...`."""
    if not lines or not is_header(lines[0][1]):
        return None
    header = lines[0][1].split()
    rows = [(number, line.split()) for number, line in lines[1:]]
    readings = [[read(*row) for row in rows] for read in (_abbadingo_row, _pautomac_row)]
    entries = max(([entry for entry in reading if entry] for reading in readings), key=len)
    if len(entries) == len(rows) == int(header[0]):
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
