"""Cutting text into a grammar's primitives, in every possible way."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from patrec_syntax.inputs.lattice import Lattice, numbered
from patrec_syntax.inputs.spelling import respelled

Span = tuple[int, int]

_WORD = re.compile(r"[^\W\d_]{2,}")
_MOST_IN_A_PATTERN = 500


def named_spaces(primitives: Collection[str]) -> str:
    """The whitespace characters that do not separate pieces, in order."""
    named = "".join(name for name in primitives if name != name.strip())
    return "".join(sorted(set(filter(str.isspace, named))))


def spans_in(text: str | None, symbols: Sequence[str]) -> tuple[Sequence[int], Sequence[int]]:
    """Where each symbol starts and ends: in text with only whitespace between them, or in their list."""
    if text is None or len(text) == len(symbols):
        return range(len(symbols)), range(1, len(symbols) + 1)
    starts, ends, end = [], [], 0
    for symbol in symbols:
        start = text.index(symbol, end)
        end = start + len(symbol)
        starts.append(start)
        ends.append(end)
    return starts, ends


class Cutter:
    """Turns text into a lattice. Whitespace that no primitive names separates pieces.

    >>> Cutter(["sin", "(", ")", "1"]).lattice("sin( 1)").alphabet
    ('sin', '(', '1', ')')
    """

    def __init__(self, primitives: Collection[str], cut_pieces: bool = True) -> None:
        self._primitives = primitives
        self._cut_pieces = cut_pieces
        self._lengths = sorted({len(name) for name in primitives if name})
        self._has_words = any(_WORD.search(name) for name in primitives)
        self._piece = re.compile(f"[\\S{re.escape(named_spaces(primitives))}]+")
        self._phrases = [name for name in primitives if len(self._piece.findall(name)) > 1]
        self._by_characters = cut_pieces and self._lengths == [1]

    def __getstate__(self) -> dict[str, Any]:
        """A copy, since another thread's parse may add to it meanwhile."""
        return vars(self).copy()

    def symbols(self, text: str) -> Sequence[str] | None:
        """The one cut that could give only primitives, or None if there may be others.

        >>> Cutter(["id", "+"]).symbols("id+ id"), Cutter(["a", "aa"]).symbols("aaa")
        (['id', '+', 'id'], None)
        """
        if self._phrases:
            return None
        pieces = self._piece.findall(text)
        if self._by_characters:
            return "".join(pieces)
        if not self._cut_pieces or all(map(self._primitives.__contains__, pieces)):
            return pieces
        if self._longest_first is None:
            return None
        symbols = self._longest_first.findall(text)
        return symbols if self._extending.isdisjoint(symbols) else None

    def lattice(self, text: str) -> Lattice:
        if text.isascii() or (other := respelled(text, self._known)) is None:
            return self._lattice(text)
        lattice = self._lattice(other.text)
        return replace(lattice, spans=other.in_original(lattice.spans), text=text)

    def _lattice(self, text: str) -> Lattice:
        if self._by_characters:
            return self._characters(text)
        symbols = self.symbols(text)
        if symbols is not None and all(map(self._primitives.__contains__, symbols)):
            places = np.array(spans_in(text, symbols), np.int64).T
            return Lattice.from_labels(*numbered(symbols), places, text)
        pieces = [match.span() for match in self._piece.finditer(text)]
        found = chain(chain.from_iterable(self._cut(text, *piece) for piece in pieces), self._phrased(text))
        starts, ends = np.fromiter(chain.from_iterable(found), np.int64).reshape(-1, 2).T
        keys = np.sort(starts << 32 | ends)
        starts, ends = np.divmod(keys[np.diff(keys, prepend=-1) > 0], 1 << 32)
        # The end of one piece and the start of the next are the same node.
        node, gaps = np.arange(len(text) + 1), np.array(pieces, np.int64).ravel()[1:-1]
        node[gaps[::2]] = gaps[1::2]
        alphabet, labels = numbered(map(text.__getitem__, map(slice, starts.tolist(), ends.tolist())))
        nodes, rows = np.array([starts, node[ends]]).T, np.arange(len(starts))
        lattice = Lattice.assembled(nodes, rows, labels, np.zeros(len(rows)), alphabet)
        return replace(lattice, spans=np.array([starts, ends]).T, text=text)

    def skips(self, symbol: str) -> bool:
        """Whether a symbol in a lattice is whitespace that the grammar does not name."""
        return not symbol.strip() and symbol not in self._primitives

    @cached_property
    def _known(self) -> frozenset[str]:
        return frozenset("".join(self._primitives))

    @cached_property
    def _longest_first(self) -> re.Pattern[str] | None:
        """Matches the longest primitive, or else one character of a piece."""
        if len(self._primitives) > _MOST_IN_A_PATTERN:
            return None
        names = sorted((name for name in self._primitives if len(name) > 1), key=len, reverse=True)
        return re.compile("|".join([*map(re.escape, names), self._piece.pattern.removesuffix("+")]))

    @cached_property
    def _extending(self) -> set[str]:
        """The primitives that begin with another, and then go on as some primitive could."""
        known = self._primitives
        rests = [
            (name, name[len(head) :])
            for name in known
            for head in known
            if name != head and name.startswith(head)
        ]
        return {name for name, rest in rests for other in known if other[: len(rest)] == rest[: len(other)]}

    def _characters(self, text: str) -> Lattice:
        alphabet = sorted(character for character in set(text) if not self.skips(character))
        codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.int32)
        known = np.array([*map(ord, alphabet), 1 << 30], np.int32)
        labels = known.searchsorted(codes).astype(np.int32)
        offsets = (known[labels] == codes).nonzero()[0]
        return Lattice.from_labels(tuple(alphabet), labels[offsets], np.array([offsets, offsets + 1]).T, text)

    def _cut(self, text: str, start: int, end: int) -> Iterable[Span]:
        if not self._cut_pieces or text[start:end] in self._primitives:
            return [(start, end)]
        found = [
            (at, at + length)
            for at in range(start, end)
            for length in self._lengths
            if at + length <= end and text[at : at + length] in self._primitives
        ]
        reached = {start}
        for begin, finish in found:
            if begin in reached:
                reached.add(finish)
        return found if end in reached else chain(found, self._unknown(text, start, end, bool(found)))

    def _unknown(self, text: str, start: int, end: int, partly_known: bool) -> Iterator[Span]:
        """Arcs across what no primitive matches, for a rejection to name and for an edit to repair."""
        if not partly_known and max(self._lengths, default=1) > 1:
            yield start, end
            return
        yield from (match.span() for match in _WORD.finditer(text, start, end) if self._has_words)
        yield from zip(range(start, end), range(start + 1, end + 1), strict=True)

    def _phrased(self, text: str) -> Iterator[Span]:
        """Primitives with spaces inside them, such as `"New York"`, reach across pieces."""
        for phrase in self._phrases:
            for match in re.finditer(f"(?={re.escape(phrase)})", text):
                yield match.start(), match.start() + len(phrase)
