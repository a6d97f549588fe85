"""The forest of one tree, in one tour of its brackets: Earley's steps for a visibly pushdown language.

An item is a state of the automaton at a place in the tour. It needs no origin, because the depth of the
state tells at which ancestor its pattern began. So the work is linear in the tree.
"""

from array import array
from collections.abc import Iterable, Iterator, Mapping
from typing import TypeVar

import numpy as np

from patrec_base import Array, limits, past_limit
from patrec_syntax.inputs.trees import FlatTree
from patrec_syntax.parsing.events import ASCEND, CLOSE, NOTHING, OPEN, event
from patrec_syntax.trees.parsing.automaton import State, TreeAutomaton

Key = TypeVar("Key")
Cell = dict[State, int]
"""The items at one place, each with its node in the forest."""
Choices = Mapping[str, list[int]]
"""The labels that a tree node may be read as, each with the events that read it so."""

EMPTY, OPENING, LEAVING = range(3)
"""Forest nodes that every derivation shares, each with one event."""


class Chart:
    """The edges of the forest, as rows of head, left tail, right tail and event."""

    def __init__(self, automaton: TreeAutomaton) -> None:
        self.automaton = automaton
        self.size = 3
        self._edges = array("i", [EMPTY, -1, -1, NOTHING, OPENING, -1, -1, OPEN, LEAVING, -1, -1, ASCEND])

    @property
    def edges(self) -> Array:
        return np.frombuffer(self._edges, np.int32).reshape(-1, 4)

    def fill(self, tree: FlatTree, choices: Iterable[Choices], start: State) -> int | None:
        """The goal, if there is one. `start` is the state before the whole tree."""
        cell, above, next_choices = self.settled({start: EMPTY}), [], iter(choices).__next__
        for node, is_down in tree.tour():
            if is_down:
                above.append(cell)
                cell = self.settled(self.descend(node, cell, next_choices()))
            else:
                cell = self.settled(self.ascend(node, above.pop(), cell))
            if len(self._edges) > limits.chart:
                raise past_limit("the tree has too many partial derivations", "chart")
        (end,) = start.after.values()
        return cell.get(end)

    def add(self, nodes: dict[Key, int], key: Key, left: int, right: int, tag: int) -> None:
        head = nodes.setdefault(key, self.size)
        self.size += head == self.size
        self._edges.extend((head, left, right, tag))

    def settled(self, cell: Cell) -> Cell:
        """The cell with all that follows from it without moving on."""
        return cell

    def descend(self, node: int, before: Cell, choices: Choices) -> Cell:
        """The items inside a node, before its children: patterns begin at it, and others reach into it."""
        inside: Cell = {}
        for label, tags in choices.items():
            for state in self.starts(label, before):
                for tag in tags:
                    self.add(inside, state, OPENING, -1, tag)
        self.enter(before, choices, inside)
        return inside

    def starts(self, label: str, before: Cell) -> list[State]:
        return self.automaton.starts(label)

    def enter(self, before: Cell, choices: Choices, inside: Cell) -> None:
        for state, item in before.items():
            for label in choices if state.regexes or len(choices) < len(state.labels) else state.labels:
                if label in choices and (entered := state.enter(label)):
                    for tag in choices[label]:
                        self.add(inside, entered, item, -1, tag)

    def ascend(self, node: int, before: Cell, inside: Cell) -> Cell:
        """The items after a node, from those before it and those after its last child."""
        after: Cell = {}
        derived: dict[str, int] = {}
        self.leave(inside, after, derived)
        self.chain(derived)
        for state, item in before.items():
            self.pass_over(state, item, derived, after)
        return after

    def leave(self, inside: Cell, after: Cell, derived: dict[str, int]) -> None:
        """A pattern that began at this node derives it. Any other goes on after it."""
        for state, item in inside.items():
            if left := state.left:
                for name, rule in left.accepts.items():
                    self.add(derived, name, item, LEAVING, event(CLOSE, rule))
                if not left.accepts:
                    self.add(after, left, item, -1, ASCEND)

    def chain(self, derived: dict[str, int]) -> None:
        """Apply the rules whose right side is one nonterminal."""
        if self.automaton.chains:
            for head, tail, tag in self.chained(derived):
                self.add(derived, head, OPENING, tail, tag)

    def chained(self, derived: dict[str, int]) -> Iterator[tuple[str, int, int]]:
        """The head, tail and event of each such rule. The head must be in `derived` before the next."""
        names = list(derived)
        for name in names:
            for head, rule in self.automaton.chains.get(name, {}).items():
                if head not in derived:
                    names.append(head)
                yield head, derived[name], event(CLOSE, rule)

    def pass_over(self, state: State, item: int, derived: dict[str, int], after: Cell) -> None:
        moves = state.after
        for name in derived if len(derived) < len(moves) else moves:
            if name in derived and name in moves:
                self.add(after, moves[name], item, derived[name], NOTHING)
