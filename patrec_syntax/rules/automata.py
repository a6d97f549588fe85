"""The right sides of one left side as one deterministic automaton (Thompson's construction, then subsets).

Shared prefixes are parsed once, and `x?` does not double the rules. Being deterministic, the automaton has
one path for each sequence of children, so derivations that give the same tree are one derivation.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from patrec_base import limits
from patrec_syntax.rules.diagnostics import too_large
from patrec_syntax.rules.expressions import AnyOf, Group, Item, Nonterminal, Primitive, Repeat, Symbol, atoms
from patrec_syntax.rules.rule import Rule

Letter = TypeVar("Letter")
Encoder = Callable[[Symbol | AnyOf], Sequence[int]]
"""Gives the numbers that stand for a symbol or a set."""

_WORK_PER_STATE = 10


@dataclass(frozen=True)
class Automaton:
    """State 0 is the start."""

    moves: list[dict[int, int]]
    """For each state, the next state by symbol."""
    accepts: list[int]
    """For each state, the index of the heaviest rule that ends there, or -1."""


class Determinizer:
    """Makes the automata of one grammar, and counts their states together against the limit."""

    def __init__(self, rules: Sequence[Rule], encode: Encoder) -> None:
        self._rules, self._encode = rules, encode
        self._work = 0

    def automaton(self, indices: Sequence[int]) -> Automaton:
        """The automaton for the right sides of `rules[index]`, for each of `indices`."""
        rules = self._rules
        items = [item for index in indices for item in rules[index].right]
        if {Nonterminal, Primitive}.issuperset(map(type, items)):
            return _trie(rules, indices, self._encode)
        self._blamed = rules[indices[0]]
        self._work -= _WORK_PER_STATE * sum(
            1 for _ in atoms(items)
        )  # `limits.grammar` covers what is written.
        codes: dict[int, Sequence[int]] = {}

        def encode(atom: Symbol | AnyOf) -> Sequence[int]:
            symbols = codes[id(atom)] = codes.get(id(atom)) or self._encode(atom)
            self._spend(len(symbols) - 1)
            return symbols

        machine = Thompson(encode)
        return self._subsets(
            machine, {machine.sequence(rules[at].right, machine.entry()): at for at in indices}
        )

    def _subsets(self, machine: "Thompson[int]", ends: dict[int, int]) -> Automaton:
        rules, automaton = self._rules, Automaton([], [])
        subsets = [machine.closure([0])]
        numbers = {subsets[0]: 0}
        for subset in subsets:
            targets: dict[int, list[int]] = {}
            accepted = -1
            for state in subset:
                for symbol, target in machine.moves[state]:
                    targets.setdefault(symbol, []).append(target)
                if state in ends and (accepted < 0 or rules[ends[state]].weight > rules[accepted].weight):
                    accepted = ends[state]
            moves, work = {}, 0
            for symbol, reached in targets.items():
                following = machine.closure(reached)
                moves[symbol] = numbers.setdefault(following, len(subsets))
                if moves[symbol] == len(subsets):
                    subsets.append(following)
                work += len(following)
            self._spend(max(work, _WORK_PER_STATE))
            automaton.moves.append(moves)
            automaton.accepts.append(accepted)
        return automaton

    def _spend(self, work: int) -> None:
        self._work += work
        if self._work > _WORK_PER_STATE * limits.states:
            message = f"the rules up to those for `{self._blamed.head}` need too many states"
            raise too_large(message, "states", self._blamed.place, "use smaller repetition counts")


def _trie(rules: Sequence[Rule], indices: Sequence[int], encode: Encoder) -> Automaton:
    """The same automaton for right sides that are plain sequences, as a learned grammar's many are."""
    moves: list[dict[int, int]] = []
    accepts, subsets = [], [(0, indices)]
    for depth, subset in subsets:
        going_on: dict[int, list[int]] = {}
        accepted = -1
        for index in subset:
            right: Any = rules[index].right
            if depth < len(right):
                for symbol in encode(right[depth]):
                    going_on.setdefault(symbol, []).append(index)
            elif accepted < 0 or rules[index].weight > rules[accepted].weight:
                accepted = index
        own = {}
        for symbol, following in going_on.items():
            own[symbol] = len(subsets)
            subsets.append((depth + 1, following))
        moves.append(own)
        accepts.append(accepted)
    return Automaton(moves, accepts)


class Thompson(Generic[Letter]):
    """A nondeterministic automaton under construction. Each method gives the state in which it ends."""

    def __init__(self, encode: Callable[[Symbol | AnyOf], Sequence[Letter]]) -> None:
        self.moves: list[list[tuple[Letter, int]]] = [[]]
        self._jumps: dict[int, list[int]] = {}
        self._encode = encode

    def entry(self) -> int:
        return self._after(0)

    def sequence(self, items: Iterable[Item], state: int) -> int:
        for item in items:
            if isinstance(item, Group):
                state = self._after(*[self.sequence(option, state) for option in item.options])
            elif isinstance(item, Repeat):
                state = self._repeat(item, state)
            elif isinstance(item, Symbol | AnyOf):
                self.moves[state] += [(symbol, len(self.moves)) for symbol in self._encode(item)]
                state = len(self.moves)
                self.moves.append([])
        return state

    def closure(self, states: list[int]) -> tuple[int, ...]:
        """The states that `states` reach without reading, in order."""
        if len(states) == 1 and states[0] not in self._jumps:
            return (states[0],)
        seen = set(states)
        for state in states:
            for target in self._jumps.get(state, ()):
                if target not in seen:
                    seen.add(target)
                    states.append(target)
        return tuple(sorted(seen))

    def _repeat(self, repeat: Repeat, state: int) -> int:
        exits, loops = [], repeat.high is None
        for turn in range(repeat.copies - loops):
            if turn >= repeat.low:
                exits.append(state)
            state = self.sequence([repeat.item], state)
        if loops:
            again = self._after(state)
            end = self.sequence([repeat.item], again)
            self._jumps.setdefault(end, []).append(again)
            state = end if repeat.low else again
        return self._after(*exits, state)

    def _after(self, *sources: int) -> int:
        """A new state that each of `sources` reaches without reading."""
        for source in sources:
            self._jumps.setdefault(source, []).append(len(self.moves))
        self.moves.append([])
        return len(self.moves) - 1
