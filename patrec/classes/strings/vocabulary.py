"""How a model cuts text into symbols, and what it does with symbols that it never saw."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from typing import Any

import numpy as np

from patrec_base import InputError
from patrec_syntax import Lattice
from patrec_syntax.inference.samples import is_graph, symbols_in
from patrec_syntax.inference.task import String
from patrec_syntax.inputs.lattice import SKIP
from patrec_syntax.inputs.spelling import respelled
from patrec_syntax.regular.corpus import Corpus

_WORD = re.compile(r"\S+")
_CHARACTER = re.compile(r".", re.DOTALL)
_END = 3


@dataclass(frozen=True, eq=False)
class Described:
    """A pattern as a lattice, and as plain symbols unless it was given as a lattice."""

    lattice: Lattice
    symbols: String | None = None


@dataclass(frozen=True, eq=False)
class Vocabulary:
    alphabet: tuple[str, ...]
    is_spaced: bool
    """Text is cut at spaces, and otherwise by character."""
    surprise: float
    """The cost, in nats, of passing over a symbol that a grammar does not know. It favours no class."""
    usual_length: float
    """Of the training strings."""

    @cached_property
    def index(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.alphabet)}

    @cached_property
    def _characters(self) -> frozenset[str]:
        return frozenset("".join(self.alphabet))

    def fit(self, score: Any, length: Any) -> Any:
        """The score for each symbol. The end counts as a few, so that short strings do not look unlikely.

        It counts as more in a long string, which would otherwise fit worse for its length alone.
        """
        return score / (length + _END * np.maximum(1, length / self.usual_length))

    def describe(self, x: Any) -> Described:
        """Whitespace is left out, unless it was a symbol in training."""
        if isinstance(x, Lattice):
            return Described(x)
        other = respelled(x, self._characters) if isinstance(x, str) else None
        if isinstance(x, str):
            pieces = (_WORD if self.is_spaced else _CHARACTER).finditer(other.text if other else x)
            found = [(piece.group(), piece.span()) for piece in pieces]
        else:
            found = [(name, (at, at + 1)) for at, name in enumerate(_symbols(x))]
        found = [(name, span) for name, span in found if name in self.index or name.strip()]
        symbols, spans = tuple(name for name, _ in found), np.array([span for _, span in found], np.int64)
        spans = other.in_original(spans) if other else spans.reshape(-1, 2)
        text = x if isinstance(x, str) else None
        return Described(replace(Lattice.from_symbols(symbols), spans=spans, text=text), symbols)

    def known(self, symbols: String) -> Corpus:
        """The string without the symbols that were never seen."""
        numbers = np.array([self.index[name] for name in symbols if name in self.index], np.int32)
        return Corpus(self.alphabet, numbers, np.array([0, len(numbers)]), np.ones(1))

    def bridged(self, lattice: Lattice, primitives: Collection[str]) -> Lattice:
        """With an arc that passes over each symbol that neither training nor a grammar has."""
        new = [
            name.strip() != "" and name not in self.index and name not in primitives
            for name in lattice.alphabet
        ]
        is_new = np.array([*new, False])[lattice.labels]
        if not is_new.any():
            return lattice
        arcs = np.arange(len(is_new)).repeat(1 + is_new)
        doubled, is_bridge = lattice.select(arcs), np.diff(arcs, prepend=-1) == 0
        labels = np.where(is_bridge, SKIP, doubled.labels).astype(np.int32)
        return replace(doubled, labels=labels, logps=doubled.logps - self.surprise * is_bridge)

    def covers(self, primitives: Collection[str]) -> bool:
        """Whether a grammar reads the symbols just as they are cut here."""
        spaces = (name for name in self.alphabet if not name.strip())
        return all(name in self.index for name in primitives) and all(name in primitives for name in spaces)


def _symbols(x: Any) -> String:
    if (symbols := symbols_in(x)) is None:
        what = f"the file {x}" if isinstance(x, PathLike) else "a graph" if is_graph(x) else f"{x!r:.60}"
        raise InputError(f"this model classifies text, lists of symbols and lattices, and not {what}")
    return symbols
