"""The samples' subtrees, which are the states of the bottom-up automaton that accepts just the samples."""

from collections.abc import Sequence

from patrec_base import InputError
from patrec_syntax.inference.algorithms.tree_rules.tally import START, Names, Tally, node
from patrec_syntax.inference.task import Task
from patrec_syntax.inputs.trees import FlatTree
from patrec_syntax.rules.expressions import Nonterminal


class Subtrees:
    """The distinct subtrees of the samples, each after its children."""

    def __init__(self, task: Task[FlatTree]) -> None:
        self._numbers: dict[tuple[str, tuple[int, ...]], int] = {}
        self.counts: list[int] = []
        """How often each occurs in the positive samples."""
        self.positives = [self._add(tree, 1) for tree in task.positives]
        self.negatives = [self._add(tree, 0) for tree in task.negatives]
        self.nodes = list(self._numbers)
        """The label and the children of each."""
        if not set(self.positives).isdisjoint(self.negatives):
            raise InputError("conflict: by its likeliest labels, a negative sample is also a positive one")

    def accepts_a_negative(self, states: Sequence[int]) -> bool:
        """Whether the grammar of `tally` does. A state must follow from a label and its children's states."""
        moves = {
            (label, *[states[child] for child in children]): state
            for (label, children), state, count in zip(self.nodes, states, self.counts, strict=True)
            if count
        }
        reached: list[int] = []
        for label, children in self.nodes:
            reached.append(moves.get((label, *[reached[child] for child in children]), -1))
        accepting = {states[root] for root in self.positives}
        return any(reached[root] in accepting for root in self.negatives)

    def tally(self, states: Sequence[int], comment: str) -> Tally:
        """The grammar that has one nonterminal for the subtrees that are in one state."""
        tally, fresh = Tally(comment=comment), Names()
        roots = {states[root] for root in self.positives}
        names = {state: Nonterminal(START) for state in roots if len(roots) == 1}
        seen = [subtree for subtree, count in enumerate(self.counts) if count]
        for subtree in sorted(seen, key=lambda subtree: -self.counts[subtree]):
            if states[subtree] not in names:
                names[states[subtree]] = Nonterminal(fresh.after(self.nodes[subtree][0]))
        for subtree in reversed(seen):
            label, children = self.nodes[subtree]
            right = node(label, (names[states[child]] for child in children))
            tally.uses[names[states[subtree]].name][right] += self.counts[subtree]
        for root in self.positives if len(roots) > 1 else ():
            tally.uses[START][names[states[root]]] += 1
        return tally

    def _add(self, tree: FlatTree, weight: int) -> int:
        stack: list[int] = []
        for label, arity in zip(reversed(tree.names), reversed(tree.arities), strict=True):
            children = tuple([stack.pop() for _ in range(arity)])
            stack.append(self._numbers.setdefault((label, children), len(self._numbers)))
            if stack[-1] == len(self.counts):
                self.counts.append(0)
            self.counts[stack[-1]] += weight
        return stack[0]
