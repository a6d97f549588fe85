"""From a partition of the prefix tree to a grammar, weighted by how often the samples take each rule."""

import numpy as np

from patrec_base import Array
from patrec_syntax.grammar import Grammar
from patrec_syntax.inference.algorithms.merging.prefix_tree import PrefixTree
from patrec_syntax.inference.algorithms.weighting.smoothing import smoothed
from patrec_syntax.inference.task import String, Task
from patrec_syntax.regular.automaton import Automaton
from patrec_syntax.regular.writing import grammar_of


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


def finished(task: Task[String], automaton: Automaton, method: str, remark: str = "") -> Grammar:
    """The automaton's grammar, with a comment on how it was learned, and smoothed if the task asks."""
    states = int(automaton.useful().sum())
    comment = f"Learned by {method} from {task_size(task)}: {states:,} state{'s' * (states > 1)}.\n{remark}"
    grammar = grammar_of(automaton, comment.strip())
    return smoothed(grammar, task.positives, task.alphabet) if task.smooth else grammar


def task_size(task: Task[String]) -> str:
    negatives = f" positive and {len(task.negatives):,} negative" if task.negatives else ""
    return f"{len(task.positives):,}{negatives} sample{'s' * (len(task.positives + task.negatives) > 1)}"
