"""Inputs whose best derivation is found without their arcs, which are written out only if asked for."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from lark import Token

from patrec_base import Array
from patrec_syntax.inputs.edits import Edits
from patrec_syntax.inputs.lattice import Lattice
from patrec_syntax.inputs.text import spans_in
from patrec_syntax.parsing.arcs import Arcs
from patrec_syntax.parsing.derivation import Derivation, tokens
from patrec_syntax.parsing.events import KIND_BITS, READ, by_event

if TYPE_CHECKING:
    from patrec_syntax.strings.parser import Parser


class _Unwritten(Arcs):
    _input: Sequence[str] | Lattice
    _parser: "Parser"

    def __getattr__(self, name: str) -> Any:
        if name in Arcs.__dataclass_fields__:
            return getattr(self._written_out, name)
        raise AttributeError(name)

    @cached_property
    def _written_out(self) -> Arcs:
        return self._parser.arcs_of(self._input, self.edits)


class LongArcs(_Unwritten):
    """A lattice with many arcs, or whose arcs could each be repaired to each of many primitives."""

    def __init__(self, lattice: Lattice, edits: Edits | None, parser: "Parser") -> None:
        vars(self).update(lattice=lattice, edits=edits, last=lattice.last, _input=lattice, _parser=parser)

    def renumbered(self, events: Array, own: Arcs) -> Array:
        if own is self:
            return events
        whole, part = ((arcs.source.astype(np.int64) << 32) + arcs.primitive for arcs in (self, own))
        numbers = np.append(whole.searchsorted(part), len(whole))  # The last arc reads the end of the input.
        reads = by_event(events, {READ: numbers << KIND_BITS | READ}, np.int32)
        return np.where(reads, reads, events)


class PlainArcs(_Unwritten):
    """Text, or a list, that is one string of primitives: arc `a` reads `symbols[a]`, or `terminals[a]`."""

    symbols: Sequence[str]
    terminals: Array
    text: str | None
    edits = None
    has_one_reading = True

    def __init__(self, symbols: Sequence[str], terminals: Array, text: str | None, parser: "Parser") -> None:
        given = symbols if text is None else text
        vars(self).update(symbols=symbols, terminals=terminals, text=text, _input=given, _parser=parser)


class PlainDerivation(Derivation):
    """Every symbol is read as it stands, so the tree is built without looking at the arcs."""

    arcs: PlainArcs

    @cached_property
    def symbols(self) -> list[str]:
        return list(self.arcs.symbols)

    def _tokens(self) -> list[Token]:
        symbols, text = self.arcs.symbols, self.arcs.text
        return tokens(symbols, *spans_in(text, symbols), text)

    def _shown(self) -> list[int]:
        events: list[int] = self.events.tolist()
        events.pop()
        return events
