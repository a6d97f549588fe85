"""The automaton of a type 3 grammar, with one path for each of the grammar's derivations.

The parser's automata for the right sides are joined by jumps. Unlike the approximation of a grammar, this
needs none of the parser's tables, and no arc weighs more than one rule, so that training can tell them apart.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate
from typing import TYPE_CHECKING

from patrec_base import InputError, collector_paused
from patrec_syntax.regular.automaton import Automaton
from patrec_syntax.regular.layout import JUMP
from patrec_syntax.rules import automata
from patrec_syntax.strings.network import right_sides

if TYPE_CHECKING:
    from patrec_syntax.grammar import Grammar

Arc = tuple[int, int, int, float]


def automaton_of(grammar: "Grammar") -> Automaton | None:
    """An automaton that scores strings as parsing them does.

    It is None for a grammar that needs the parser: one that is not of type 3, is closed, has checks, or
    has a cycle that consumes no input.

    >>> from patrec_syntax import Grammar
    >>> automaton_of(Grammar.from_text("S -> a S [0.5] | b [0.5]")).states
    2
    """
    if grammar.chomsky_type < 3 or grammar.closed or grammar.checks or grammar.as_written is not grammar:
        return None
    with collector_paused():
        joined = _Joined(grammar).automaton()
    try:
        joined.layout  # noqa: B018
    except InputError:
        return None
    return joined


class _Joined:
    """The nonterminals' automata side by side, the start symbol's first."""

    def __init__(self, grammar: "Grammar") -> None:
        self._grammar = grammar
        primitives = {name: index for index, name in enumerate(grammar.primitives)}
        _, number, parts = right_sides(grammar.rules, primitives, len(primitives))
        self._parts = {number[grammar.start]: parts[number[grammar.start]]} | parts

    def automaton(self) -> Automaton:
        arcs, final = self._left_linear() if self._goes_on() else self._right_linear()
        return Automaton.of(self._grammar.primitives, arcs, final).trimmed()

    def _goes_on(self) -> bool:
        """Whether anything follows a nonterminal, so that the grammar is not right-linear."""
        parts = self._parts
        return any(
            part.moves[moves[code]]
            for part in parts.values()
            for moves in part.moves
            for code in moves
            if code in parts
        )

    def _weights(self, part: automata.Automaton) -> list[float]:
        return [self._grammar.rules[rule].weight if rule >= 0 else 0.0 for rule in part.accepts]

    def _firsts(self, reserved: int) -> dict[int, int]:
        """The number of each part's first state."""
        sizes = (len(part.moves) for part in self._parts.values())
        return dict(zip(self._parts, accumulate(sizes, initial=reserved), strict=False))

    def _right_linear(self) -> tuple[list[Arc], list[float]]:
        """A nonterminal is a jump to its start. `A -> a B` becomes a single arc, as in the textbook."""
        firsts, arcs, final = self._firsts(0), list[Arc](), list[float]()
        for part, first in zip(self._parts.values(), firsts.values(), strict=True):
            weights = self._weights(part)
            final += weights
            entries = Counter(target for moves in part.moves for target in moves.values())
            calls = [
                [(firsts[code], weights[target]) for code, target in moves.items() if code in firsts]
                for moves in part.moves
            ]
            for state, moves in enumerate(part.moves):
                is_passed = state > 0 and _only_calls(moves, calls[state], entries[state])
                if not is_passed:
                    arcs += [(first + state, JUMP, *call) for call in calls[state]]
                for code, target in moves.items():
                    if code in firsts:
                        continue
                    if _only_calls(part.moves[target], calls[target], entries[target]):
                        arcs += [(first + state, code, *call) for call in calls[target]]
                        if not weights[target]:
                            continue
                    arcs.append((first + state, code, first + target, 1.0))
        return arcs, final

    def _left_linear(self) -> tuple[list[Arc], list[float]]:
        """Every rule begins at the start. Each nonterminal has a state for the prefixes that it derives."""
        after = {code: state for state, code in enumerate(self._parts, 1)}
        arcs, final = list[Arc](), [0.0, 1.0] + [0.0] * (len(after) - 1)
        for (head, part), first in zip(self._parts.items(), self._firsts(len(final)).values(), strict=True):
            arcs.append((0, JUMP, first, 1.0))
            final += [0.0] * len(part.moves)
            for state, (moves, weight) in enumerate(zip(part.moves, self._weights(part), strict=True)):
                arcs.append((first + state, JUMP, after[head], weight))
                for code, target in moves.items():
                    origin = (after[code], JUMP) if code in after else (first + state, code)
                    arcs.append((*origin, first + target, 1.0))
        return arcs, final


def _only_calls(moves: dict[int, int], calls: Sequence[object], entries: int) -> bool:
    """Whether the arcs into a state can lead straight to its nonterminals, without multiplying."""
    return len(calls) == len(moves) and (entries == 1 or len(calls) == 1)
