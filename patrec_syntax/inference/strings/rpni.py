"""Regular positive and negative inference (Oncina and García).

Each prefix, shortest first, joins the first state that it can join without accepting a negative sample.
"""

from collections.abc import Iterator

import numpy as np

from patrec_base import Kernel
from patrec_base.progress import track
from patrec_syntax.grammar import Grammar
from patrec_syntax.inference.algorithms.merging.folding import (
    CONFLICT,
    PROMOTE,
    Folding,
    move,
    next_blue,
    trial,
)
from patrec_syntax.inference.algorithms.merging.quotient import NO_NEGATIVES, merged_grammar, sample_tree
from patrec_syntax.inference.task import String, Task

NEEDS_NEGATIVES = True

_STEPS_PER_CALL = 20_000_000


def learn(task: Task[String]) -> Grammar:
    """A deterministic automaton that fits the samples, and is the right one if they are characteristic."""
    tree = sample_tree(task)
    folding = Folding.of(tree, 2 + (tree.repeats > 0), np.arange(len(tree), 0.0, -1))

    def calls() -> Iterator[None]:
        while _merge_in_order(folding, work=20 * len(folding.cells)):
            yield

    for _ in track(calls(), "Merging states"):
        pass
    remark = "" if task.negatives else NO_NEGATIVES
    return merged_grammar(task, tree, folding.dfa().states_of(tree), "RPNI", remark)


@Kernel
def _merge_in_order(folding: Folding) -> bool:
    """Gives whether there is more to do."""
    steps = 0
    while steps < _STEPS_PER_CALL:
        edge, chosen = next_blue(folding, False), PROMOTE
        if not edge:
            return False
        for rank in range(1, folding.reds[0] + 1):
            evidence, taken = trial(folding, edge, folding.reds[rank])
            steps += taken
            if evidence != CONFLICT:
                chosen = folding.reds[rank]
                break
        steps += move(folding, edge, chosen) + folding.reds[0] * folding.stride
    return True
