"""The k-testable tree language of the samples (García; Knuutila), with relative frequencies as weights.

A node's k-fork is the top k levels of its subtree. A tree belongs if all its k-forks were seen, and its top
k − 1 levels were the top of a sample. So there is a nonterminal for each (k − 1)-fork, and a rule a k-fork.
"""

from collections.abc import Iterator

from patrec_base import InputError
from patrec_syntax.grammar import Grammar
from patrec_syntax.inference.algorithms.tree_rules.subtrees import Subtrees
from patrec_syntax.inference.task import Task, whole_number
from patrec_syntax.inputs.trees import FlatTree

_DEEPEST = 100


def learn(task: Task[FlatTree], *, k: int | None = None, open_alphabet: int = 0) -> Grammar:
    """By default `k` is the least, from 2 on, that rejects the negatives. With 1, only arities count."""
    windows = range(2, _DEEPEST + 1) if k is None else [whole_number("k", k, most=_DEEPEST)]
    subtrees = Subtrees(task)
    for depth, states in zip(range(1, windows[-1] + 1), _forks(subtrees), strict=False):
        if depth in windows and not (task.negatives and subtrees.accepts_a_negative(states)):
            comment = f"Learned as a k-testable tree language, with k = {depth}."
            return subtrees.tally(states, comment).grammar(task, open_alphabet)
    if k is not None:
        raise InputError(f"with k = {k} the grammar accepts a negative sample; raise k, or leave it out")
    comment = f"The samples themselves, since no k up to {_DEEPEST} rejects the negatives."
    return subtrees.tally(range(len(subtrees.nodes)), comment).grammar(task, open_alphabet)


def _forks(subtrees: Subtrees) -> Iterator[list[int]]:
    """The number of each subtree's 0-fork, then of its 1-fork, and so on."""
    yield [0] * len(subtrees.nodes)
    forks: list[object] = [label for label, _ in subtrees.nodes]
    while True:
        numbers: dict[object, int] = {}
        states = [numbers.setdefault(fork, len(numbers)) for fork in forks]
        yield states
        forks = [(label, *[states[child] for child in children]) for label, children in subtrees.nodes]
