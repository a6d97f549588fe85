"""The automaton of a type 3 grammar, with one path for each of the grammar's derivations.

The right sides of each nonterminal are made deterministic, as they are for the parser, and joined by jumps.
"""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from patrec_base import InputError, collector_paused
from patrec_syntax.regular.automaton import Automaton
from patrec_syntax.regular.layout import JUMP
from patrec_syntax.rules import automata
from patrec_syntax.rules.expressions import AnyOf, Nonterminal, Symbol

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
    """The nonterminals' automata side by side. A nonterminal's code is negative, and a primitive's is not."""

    def __init__(self, grammar: "Grammar") -> None:
        self._grammar = grammar
        self._primitives = {name: index for index, name in enumerate(grammar.primitives)}
        indices: dict[str, list[int]] = {grammar.start: []}
        for index, rule in enumerate(grammar.rules):
            indices.setdefault(rule.head, []).append(index)
        self._codes = {name: ~index for index, name in enumerate(indices)}
        self._parts = [automata.determinize(grammar.rules, own, self._encode) for own in indices.values()]

    def automaton(self) -> Automaton:
        goes_on = any(map(_goes_on, self._parts))
        arcs, final = self._left_linear() if goes_on else self._right_linear()
        return Automaton.of(self._primitives, arcs, final).trimmed()

    def _encode(self, atom: Symbol | AnyOf) -> Sequence[int]:
        if isinstance(atom, AnyOf):
            return [self._primitives[name] for name in atom.names]
        if isinstance(atom, Nonterminal):
            return [self._codes[atom.name]] if atom.name in self._codes else []
        return [self._primitives[atom.name]]

    def _weights(self, part: automata.Automaton) -> list[float]:
        return [self._grammar.rules[rule].weight if rule >= 0 else 0.0 for rule in part.accepts]

    def _firsts(self, reserved: int) -> list[int]:
        """The number of each part's first state, and last of all the number of states."""
        firsts = [reserved]
        for part in self._parts:
            firsts.append(firsts[-1] + len(part.moves))
        return firsts

    def _right_linear(self) -> tuple[list[Arc], list[float]]:
        """A nonterminal is a jump to its start. `A -> a B` becomes a single arc, as in the textbook."""
        firsts, arcs, final = self._firsts(0), list[Arc](), list[float]()
        for part, first in zip(self._parts, firsts, strict=False):
            weights = self._weights(part)
            final += weights
            entries = Counter(target for moves in part.moves for target in moves.values())
            calls = [
                [(firsts[~code], weights[target]) for code, target in moves.items() if code < 0]
                for moves in part.moves
            ]
            for state, moves in enumerate(part.moves):
                is_passed = state > 0 and _only_calls(moves, calls[state], entries[state])
                if not is_passed:
                    arcs += [(first + state, JUMP, *call) for call in calls[state]]
                for code, target in moves.items():
                    if code < 0:
                        continue
                    if _only_calls(part.moves[target], calls[target], entries[target]):
                        arcs += [(first + state, code, *call) for call in calls[target]]
                        if not weights[target]:
                            continue
                    arcs.append((first + state, code, first + target, 1.0))
        return arcs, final

    def _left_linear(self) -> tuple[list[Arc], list[float]]:
        """Every rule begins at the start. A prefix that nonterminal `n` derives leads to state `1 + n`."""
        firsts, arcs = self._firsts(1 + len(self._parts)), list[Arc]()
        for index, (part, first) in enumerate(zip(self._parts, firsts, strict=False)):
            arcs.append((0, JUMP, first, 1.0))
            for state, (moves, weight) in enumerate(zip(part.moves, self._weights(part), strict=True)):
                arcs.append((first + state, JUMP, 1 + index, weight))
                for code, target in moves.items():
                    origin = (1 + ~code, JUMP) if code < 0 else (first + state, code)
                    arcs.append((*origin, first + target, 1.0))
        return arcs, [float(state == 1) for state in range(firsts[-1])]


def _goes_on(part: automata.Automaton) -> bool:
    """Whether anything follows a nonterminal, so that the grammar is not right-linear."""
    return any(part.moves[target] for moves in part.moves for code, target in moves.items() if code < 0)


def _only_calls(moves: dict[int, int], calls: Sequence[object], entries: int) -> bool:
    """Whether the arcs into a state can lead straight to its nonterminals, without multiplying."""
    return len(calls) == len(moves) and (entries == 1 or len(calls) == 1)
