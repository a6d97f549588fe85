"""Regular positive and negative inference for trees (García and Oncina).

Each subtree, lowest first, joins the first state that it can join without accepting a negative sample. So it
finds what no window shows, such as whether a formula is true.
"""

from collections.abc import Sequence

from patrec_base.progress import track
from patrec_syntax.budget import Budget, OutOfBudget
from patrec_syntax.grammar import Grammar
from patrec_syntax.inference.algorithms.merging.quotient import NO_NEGATIVES
from patrec_syntax.inference.algorithms.tree_rules.subtrees import Subtrees
from patrec_syntax.inference.task import Task
from patrec_syntax.inputs.trees import FlatTree

NEEDS_NEGATIVES = True

_STEPS = 10_000_000


def learn(task: Task[FlatTree], *, open_alphabet: int = 0) -> Grammar:
    """A deterministic bottom-up automaton that fits the samples. Too many raise `OutOfBudget`."""
    subtrees = Subtrees(task)
    try:
        states = _states(subtrees, Budget(round(_STEPS * task.effort)))
    except OutOfBudget as error:
        raise OutOfBudget(f"the trees are too many for `rpni`: {error}, which `effort` multiplies") from None
    remark = "" if task.negatives else f" {NO_NEGATIVES}"
    return subtrees.tally(states, f"Learned by RPNI for trees.{remark}").grammar(task, open_alphabet)


def _states(subtrees: Subtrees, budget: Budget) -> list[int]:
    """For each subtree of a positive sample, one that stands for its state."""
    heights: list[int] = []
    for _, children in subtrees.nodes:
        heights.append(1 + max((heights[child] for child in children), default=0))
    seen = [subtree for subtree, count in enumerate(subtrees.counts) if count]
    order = sorted(seen, key=lambda subtree: (heights[subtree], -subtrees.counts[subtree]))
    states = list(range(len(heights)))
    kept: list[int] = []
    for subtree in track(order, "Merging states"):
        if any(states[subtree] == states[other] for other in kept):
            continue
        for other in kept:
            merged = _merged(subtrees, order, states, (subtree, other), budget)
            budget.spend(len(states))
            if not subtrees.accepts_a_negative(merged):
                states = merged
                break
        else:
            kept.append(subtree)
    return states


def _merged(
    subtrees: Subtrees, order: Sequence[int], states: list[int], pair: tuple[int, int], budget: Budget
) -> list[int]:
    """The states once a pair is joined, and all else that must be, to keep the automaton deterministic."""
    leaders = list(states)

    def find(subtree: int) -> int:
        while leaders[subtree] != subtree:
            leaders[subtree] = leaders[leaders[subtree]]
            subtree = leaders[subtree]
        return subtree

    def join(one: int, other: int) -> bool:
        one, other = find(one), find(other)
        leaders[one] = other
        return one != other

    changed = join(*pair)
    while changed:
        budget.spend(len(order))
        changed, firsts = False, dict[tuple[object, ...], int]()
        for subtree in order:
            label, children = subtrees.nodes[subtree]
            changed |= join(subtree, firsts.setdefault((label, *map(find, children)), subtree))
    return [find(subtree) for subtree in range(len(leaders))]
