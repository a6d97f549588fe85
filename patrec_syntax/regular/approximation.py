"""A finite automaton that reads all that a context-free grammar derives, each string at no lower a score.

A call of a nonterminal gets its own copy of the callee, which returns to just that caller, until the room for
copies is used up. The remaining calls share one copy, which may return to any of its callers: only there
does the automaton read more than the grammar derives (Nederhof's approximation by a transition network, with
a stack of bounded depth). Left recursion needs no stack, since a complete left corner leads on to the rules
that begin with it. So with no room at all, a regular grammar still gives its own automaton.
"""

from collections import Counter
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from patrec_base import Array
from patrec_syntax.digraphs import components_of
from patrec_syntax.regular.viterbi import NOTHING, Moves
from patrec_syntax.strings.earley.records import Layout
from patrec_syntax.strings.network import Network

Place = tuple[int, int]
"""A copy, and a label of the network or `_BEGIN`."""

_BEGIN = -1


class Outline:
    """What the approximations of a network share. A group is a cycle of left recursion, or one symbol."""

    def __init__(self, network: Network, layout: Layout) -> None:
        self.network = network
        listed = list(zip(layout.step_target.tolist(), layout.step_score.tolist(), strict=True))
        self.steps = [tuple(listed[begin:end]) for begin, end in pairwise(layout.first_step.tolist())]
        parents = [[network.owner[head] for head, _ in steps] for steps in self.steps[: network.symbols]]
        self.group: list[int] = components_of(parents).component.tolist()
        self.sizes = Counter(self.group[owner] for owner in network.owner[network.top + 3 :])
        self.corners: dict[int, list[tuple[int, int, float]]] = {}
        """By group, how its rules begin other than by left recursion: symbol, state after it, and score."""
        for symbol in range(network.symbols):
            recursive = []
            for head, score in self.steps[symbol]:
                if (group := self.group[network.owner[head]]) == self.group[symbol]:
                    recursive.append((head, score))
                else:
                    self.corners.setdefault(group, []).append((symbol, head, score))
            self.steps[symbol] = tuple(recursive)
        # States that go on alike are one, so that the calls which return to them can share a copy.
        alike: dict[object, int] = {}
        self.twin = [
            alike.setdefault((tuple(moves), steps), label) if moves else label
            for label, (moves, steps) in enumerate(zip(network.moves, self.steps, strict=True))
        ]


class _Copy(NamedTuple):
    group: int
    callee: int
    back: Place | None
    """Where it returns to. None if it is shared."""


class Approximation:
    """`room` is how many of the network's states may go into copies that are not shared."""

    def __init__(self, outline: Outline, room: int) -> None:
        self._outline, self._network, self._room = outline, outline.network, room
        self._copies = [_Copy(-1, -1, None)]
        self._copy_numbers: dict[_Copy, int] = {}
        self._places: list[Place] = []
        self._states: dict[Place, int] = {}
        self._moves: list[tuple[int, int, int, float]] = []
        self._returns: set[tuple[Place, Place]] = set()
        start, final = self._state((0, self._network.top)), self._state((0, self._network.top + 2))
        for place in self._places:
            self._expand(place)
        *numbers, scores = zip(*self._moves, strict=True)
        source, terminal, target = np.array(numbers, np.int32)
        sizes = len(self._places), self._network.terminals
        self.moves = Moves(*sizes, start, final, source, terminal, target, np.array(scores))

    @property
    def is_exact(self) -> bool:
        """Whether the room sufficed, so that no copy is shared and the automaton reads only the language."""
        return self._room >= 0

    def places(self) -> tuple[Array, Array, Array]:
        """For each label, if there was no room: the state where its nonterminal begins, the state that the
        label leads to, and the score of getting there, which is `-inf` if no derivation has the label."""
        network, rows = self._network, []
        for label, owner in enumerate(network.owner):
            group = self._outline.group[owner if label >= network.symbols else label]
            is_top = network.top <= label <= network.top + 2
            copy = 0 if is_top else self._copy_numbers.get(_Copy(group, -1, None), 0)
            place, score = self._settled((copy, label))
            found = (self._states[place], score) if place in self._states else (0, -np.inf)
            rows.append((self._states.get((copy, _BEGIN), self.moves.start), *found))
        begins, states, scores = zip(*rows, strict=True)
        return np.array(begins, np.int32), np.array(states, np.int32), np.array(scores)

    def _expand(self, place: Place) -> None:
        copy, label = place
        if label == _BEGIN:
            for symbol, target, score in self._outline.corners.get(self._copies[copy].group, ()):
                self._read(place, symbol, target, score)
            return
        for symbol, target in self._network.moves[label]:
            self._read(place, symbol, target, 0.0)
        for after, score in self._onwards(place):
            after, forced = self._settled(after)
            self._add(place, NOTHING, after, score + forced)

    def _read(self, place: Place, symbol: int, target: int, score: float) -> None:
        after, forced = self._settled((place[0], target))
        if symbol < self._network.terminals:
            self._add(place, symbol, after, score + forced)
        else:
            self._add(place, NOTHING, (self._called(symbol, after), _BEGIN), score + forced)

    def _called(self, callee: int, back: Place) -> int:
        group = self._outline.group[callee]
        copy, size = _Copy(group, callee, back), self._outline.sizes[group] + 1
        if copy not in self._copy_numbers:
            self._room -= size
            copy = copy if self._room >= 0 else _Copy(group, -1, None)
        number = self._copy_numbers.setdefault(copy, len(self._copies))
        if number == len(self._copies):
            self._copies.append(copy)
        if copy.back is None and ((number, callee), back) not in self._returns:
            self._returns.add(((number, callee), back))
            self._add((number, callee), NOTHING, back, 0.0)
        return number

    def _onwards(self, place: Place) -> list[tuple[Place, float]]:
        """Where a place leads without reading or calling."""
        number, label = place
        _, callee, back = self._copies[number]
        onwards = [((number, head), score) for head, score in self._outline.steps[label]]
        return [*onwards, (back, 0.0)] if back and label == callee else onwards

    def _settled(self, place: Place) -> tuple[Place, float]:
        """Go on while there is no choice. A shared copy may yet be given more callers to return to."""
        total, network = 0.0, self._network
        while not network.moves[place[1]] and (place[1] >= network.symbols or self._copies[place[0]].back):
            if len(onwards := self._onwards(place)) != 1:
                break
            place, total = onwards[0][0], total + onwards[0][1]
        return (place[0], self._outline.twin[place[1]]), total

    def _add(self, source: Place, terminal: int, target: Place, score: float) -> None:
        self._moves.append((self._state(source), terminal, self._state(target), score))

    def _state(self, place: Place) -> int:
        if place not in self._states:
            self._states[place] = len(self._places)
            self._places.append(place)
        return self._states[place]
