"""Error-correcting parsing of trees, with Selkow's edits: relabel a node, delete a subtree, insert a subtree.

Relabelling only widens a node's choices. What can be inserted does not depend on the place, so that part of
the forest is built once, and each place points into it.
"""

from collections.abc import Sequence

from patrec_base import limits, past_limit
from patrec_syntax.parsing.events import NOTHING
from patrec_syntax.trees.parsing.automaton import State, TreeAutomaton
from patrec_syntax.trees.parsing.chart import EMPTY, Cell, Chart, Choices

_HERE = 0
_SAMPLE = 8
"""In nodes. So many show how much each adds to the forest, once as many have set up its shared part."""


class RepairChart(Chart):
    def __init__(self, automaton: TreeAutomaton, insertions: Choices, deletions: Sequence[list[int]]) -> None:
        """`deletions` has for each node the events that delete it, one for each of its likely labels."""
        super().__init__(automaton)
        self._insertions = insertions
        self._deletions = deletions
        self._deleting: list[int | None] = [None]
        """For each node on the path, the forest node that deletes it and its children so far."""
        self._set_up = 0
        self._jumps: dict[State, Cell] = {}
        # Each nonterminal gets a node at once, since they need each other. Scoring drops the idle ones.
        heads = dict.fromkeys(rule.head for rule in automaton.rules) if insertions else {}
        self._inserted = {head: self.size + index for index, head in enumerate(heads)}
        self.size += len(heads)
        self.leave(self.settled(super().descend(-1, {}, insertions)), {}, self._inserted)
        self.chain(self._inserted)

    def settled(self, cell: Cell) -> Cell:
        states = list(cell)
        for state in states:
            for target, subtree in self._jumps_from(state).items():
                if target not in cell:
                    states.append(target)
                self.add(cell, target, cell[state], subtree, NOTHING)
        return cell

    def descend(self, node: int, before: Cell, choices: Choices) -> Cell:
        self._foresee(node)
        self._deleting.append(self._either([(-1, -1, tag) for tag in self._deletions[node]]))
        return super().descend(node, before, choices)

    def ascend(self, node: int, before: Cell, inside: Cell) -> Cell:
        after = super().ascend(node, before, inside)
        deleted, so_far = self._deleting.pop(), self._deleting.pop()
        self._deleting.append(self._either([(so_far, deleted, NOTHING)] if so_far and deleted else []))
        if deleted:
            for state, item in before.items():
                self.add(after, state, item, deleted, NOTHING)
        return after

    def _foresee(self, node: int) -> None:
        """Every node tries the whole grammar, so a forest that cannot fit shows long before it is full."""
        if node == _SAMPLE:
            self._set_up = len(self._edges)
        elif node >= 2 * _SAMPLE:
            each = (len(self._edges) - self._set_up) / (node - _SAMPLE)
            if each * (len(self._deletions) - _SAMPLE) > limits.chart:
                raise past_limit("the tree is too large to repair under this grammar", "chart")

    def _jumps_from(self, state: State) -> Cell:
        """The states that one inserted subtree leads to, each with the node that derives such subtrees."""
        if state not in self._jumps:
            inside: Cell = {}
            jumps = self._jumps[state] = {}
            self.enter({state: EMPTY}, self._insertions, inside)
            self.leave(self.settled(inside), jumps, {})
            self.pass_over(state, EMPTY, self._inserted, jumps)
        return self._jumps[state]

    def _either(self, edges: list[tuple[int, int, int]]) -> int | None:
        """A new node with these edges, if there are any."""
        made: dict[int, int] = {}
        for edge in edges:
            self.add(made, _HERE, *edge)
        return made.get(_HERE)
