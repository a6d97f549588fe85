"""From a partition of the prefix tree to a grammar, weighted by how often the samples take each rule."""

import numpy as np

from patrec_base import Array
from patrec_syntax.grammar import Grammar
from patrec_syntax.inference.algorithms.merging.prefix_tree import PrefixTree
from patrec_syntax.inference.task import String, Task
from patrec_syntax.regular.automaton import Automaton
from patrec_syntax.regular.writing import grammar_of

NO_NEGATIVES = "With no negative samples, nothing keeps any two states apart."


def sample_tree(task: Task[String]) -> PrefixTree:
    """The prefix tree of the positives and then the negatives, in which only the positives count."""
    repeats = np.repeat([1, 0], [len(task.positives), len(task.negatives)])
    return PrefixTree.of(task.positives + task.negatives, task.alphabet, repeats)


def quotient(tree: PrefixTree, states: Array) -> Automaton:
    """Node `v` becomes state `states[v]`, and the root state 0. Nodes without visits are left out."""
    visited = tree.visits.nonzero()[0]
    nodes = visited[1:]
    final = np.bincount(states[visited], tree.stops()[visited]).astype(np.float64)
    arcs = states[tree.parent[nodes]], tree.symbol[nodes].astype(np.int64), states[nodes]
    return Automaton(tree.alphabet, *arcs, tree.visits[nodes].astype(np.float64), final).summed().normalized()


def merged_grammar(
    task: Task[String], tree: PrefixTree, states: Array, method: str, remark: str = ""
) -> Grammar:
    """The quotient's grammar, with a comment on how it was learned."""
    automaton = quotient(tree, states)
    size = int(automaton.useful().sum())
    comment = f"Learned by {method} from {task}: {size:,} state{'s' * (size > 1)}.\n{remark}"
    return grammar_of(automaton, comment.strip())
