"""Where a tree stops fitting: the first place in its brackets that no derivation gets past."""

from collections.abc import Iterable
from itertools import chain

from patrec_syntax.inputs.trees import FlatTree
from patrec_syntax.parsing.failure import Failure, either
from patrec_syntax.trees.parsing.automaton import State, TreeAutomaton
from patrec_syntax.trees.parsing.chart import Cell, Chart, Choices
from patrec_syntax.trees.text import shown


class _Stuck(Exception):
    def __init__(self, node: int, cell: Cell, is_down: bool) -> None:
        self.node, self.cell, self.is_down = node, cell, is_down


class _Predicting(Chart):
    """Begins only the patterns that some item waits for, so an empty cell is the first fault."""

    def __init__(self, automaton: TreeAutomaton) -> None:
        super().__init__(automaton)
        self._starts: dict[tuple[object, ...], list[State]] = {}
        self._below: dict[str, list[str]] = {}
        for name, heads in automaton.chains.items():
            for head in heads:
                self._below.setdefault(head, []).append(name)

    def awaited(self, cell: Cell) -> set[str]:
        """The nonterminals that could derive the next subtree."""
        found, pending = set(), [name for state in cell for name in state.after]
        while pending:
            if (name := pending.pop()) not in found:
                found.add(name)
                pending += self._below.get(name, ())
        return found

    def starts(self, label: str, before: Cell) -> list[State]:
        if (key := (label, *before)) not in self._starts:
            self._starts[key] = self.automaton.starts_for(label, self.awaited(before))
        return self._starts[key]

    def descend(self, node: int, before: Cell, choices: Choices) -> Cell:
        if not (inside := super().descend(node, before, choices)):
            raise _Stuck(node, before, True)
        return inside

    def ascend(self, node: int, before: Cell, inside: Cell) -> Cell:
        if not (after := super().ascend(node, before, inside)):
            raise _Stuck(node, inside, False)
        return after


def first_fault(
    automaton: TreeAutomaton, tree: FlatTree, choices: Iterable[Choices], start: State
) -> Failure:
    """The tree must have no derivation."""
    chart = _Predicting(automaton)
    try:
        chart.fill(tree, choices, start)
    except _Stuck as stuck:
        return _described(stuck, tree, *_expected(automaton, stuck.cell, chart.awaited(stuck.cell)))
    raise AssertionError("the tree has a derivation")


def _expected(automaton: TreeAutomaton, cell: Cell, awaited: set[str]) -> tuple[list[str], list[str]]:
    """The labels and the regexes that could come next."""
    labels, regexes = (
        [
            name
            for name, entries in table.items()
            if any(automaton.rules[rule].head in awaited for rule, _ in entries)
        ]
        for table in (automaton.labels, automaton.regexes)
    )
    return (
        sorted({*labels, *chain.from_iterable(state.labels for state in cell)}),
        sorted({*regexes, *chain.from_iterable(state.regexes for state in cell)}),
    )


def _described(stuck: _Stuck, tree: FlatTree, labels: list[str], regexes: list[str]) -> Failure:
    node, name = stuck.node, tree.names[stuck.node]
    could_end = any(state.left for state in stuck.cell)
    if not stuck.is_down:
        reason = f"{shown(name)} needs {'another' if tree.arities[node] else 'a'} child"
    elif node:
        parent = tree.parents[node]
        number = tree.children(parent).index(node) + 1
        reason = f"unexpected {shown(name)} as child {number} of {shown(tree.names[parent])}"
    else:
        reason = f"unexpected {shown(name)} at the root"
    others = [f"/{regex}/" if regex else "any label" for regex in regexes] + ["no child there"] * could_end
    if labels or others:
        reason += f"; expected {either(labels, *others)}"
    return Failure(reason, *tree.spans[node], name if stuck.is_down else None, tuple(labels), could_end)
