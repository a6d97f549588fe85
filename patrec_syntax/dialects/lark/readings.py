"""Finding readings among an input's characters. Each reading gets its tree by being parsed as plain text."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from lark import Token

from patrec_base import Array, collector_paused
from patrec_syntax.budget import Budget
from patrec_syntax.dialects.lark.tokens import TokenParser
from patrec_syntax.grammar import Grammar
from patrec_syntax.inputs.lattice import SKIP, Lattice
from patrec_syntax.parsing.arcs import Arcs, arcs_for
from patrec_syntax.parsing.derivation import Derivation, line_starts
from patrec_syntax.parsing.events import KIND_BITS, READ
from patrec_syntax.parsing.failure import Failure
from patrec_syntax.parsing.result import Parse
from patrec_syntax.parsing.steps import Steps
from patrec_syntax.strings.parser import Parser

# What parsing a reading as plain text costs, in steps of a search.
_STEPS_PER_READING = 300
_STEPS_PER_CHARACTER = 3


@dataclass(frozen=True, eq=False, repr=False)
class Reading(Derivation):
    """A path through the characters, with one of Lark's trees over it: `chosen`, or else the best."""

    token_parser: TokenParser
    chosen: Derivation | None = None

    @cached_property
    def text(self) -> str:
        return "".join(self.symbols)

    @cached_property
    def parse(self) -> Parse:
        """The parse of the text's tokens."""
        return self.token_parser.parse(self.text)

    @property
    def effort(self) -> int:
        return _STEPS_PER_READING + _STEPS_PER_CHARACTER * len(self.text)

    @cached_property
    def tree(self) -> Any:
        types, spans = self.token_parser.matches(self._of_tokens)
        values = [self.text[start:end] for start, end in spans.tolist()]
        start, end = self._in_input(*spans.T)
        lines: list[Any] = [[None] * len(types)] * 4
        if (text := self.arcs.lattice.text) is not None:
            # Lark ends a token on the line of its last character, even if that is a newline.
            breaks = line_starts(text)
            first, last = breaks.searchsorted([start, np.maximum(start, end - 1)], "right")
            lines = np.array(
                [first, start - breaks[first - 1] + 1, last, end - breaks[last - 1] + 1]
            ).tolist()
        with collector_paused():
            tokens = map(Token, types, values, start.tolist(), *lines, end.tolist())
            return self.token_parser.tree(self._of_tokens, tokens)

    @cached_property
    def steps(self) -> Steps:
        """The leftmost derivation of the tokens."""
        return self._of_tokens.steps

    def failure(self) -> Failure | None:
        """Why Lark would refuse the text, in the input's own terms."""
        fault = self.parse.failure and self.token_parser.failure(self.text, self.parse.failure)
        if fault is None or fault.position is None or fault.end is None:
            return fault
        start, end = self._in_input(fault.position, fault.end)
        return replace(fault, position=int(start), end=int(end))

    @property
    def _of_tokens(self) -> Derivation:
        derivation = self.chosen or self.parse.best
        assert derivation, "the rules over characters derived a text that Lark refuses"
        return derivation

    def _in_input(self, start: Array | int, end: Array | int) -> tuple[Array, Array]:
        """Where stretches of the text start and end in the input."""
        spans = self._spans[self._path[1] != SKIP]
        ends = np.pad(spans[:, 1], (1, 0))
        return np.append(spans[:, 0], ends[-1])[start], ends[end]


class SpelledParser(Parser):
    """Searches a lattice under the rules over characters. Unless they are `exact`, they are only a cover."""

    def __init__(self, grammar: Grammar, exact: bool, token_parser: TokenParser) -> None:
        super().__init__(grammar, None if exact else Grammar(grammar.rules, grammar.start))
        self._token_parser = token_parser

    def derivation(self, arcs: Arcs, logp: float, events: Array) -> Reading:
        return Reading(logp, events, arcs, self.cover.rules, self.primitives, self._token_parser)

    def confirm(self, derivation: Derivation, budget: Budget) -> Derivation | None:
        assert isinstance(derivation, Reading)
        if self.cover is self.grammar or derivation.parse:
            return derivation
        budget.spend(derivation.effort)
        return None


class VerbatimParser(SpelledParser):
    """Plain text has one reading, itself, so there is nothing to search and no table to build."""

    def __init__(self, grammar: Grammar, lattice: Lattice, token_parser: TokenParser) -> None:
        self.grammar = self.cover = grammar
        self.parts_checked = set()
        self.primitives = np.array(lattice.alphabet, object)
        self._token_parser = token_parser
        indices = {name: index for index, name in enumerate(lattice.alphabet)}
        arcs = arcs_for(lattice, None, indices, lambda _: False)
        self.reading = self.derivation(arcs, 0.0, np.arange(len(arcs.source) + 1) << KIND_BITS | READ)

    def best(self, arcs: Arcs) -> Derivation | None:
        return self.reading if self.reading.parse else None

    def failure(self, arcs: Arcs) -> Failure:
        fault = self.reading.failure()
        assert fault
        return fault
