"""Beam search over red-blue moves, scored by evidence.

A hypothesis scores its log posterior under a random automaton of some expected size: each two labels that a
merge brings together are evidence for it, a merge pays for naming its target, and a promotion pays more as
the expected states run out. Each level settles each hypothesis's heaviest blue state in all possible ways.
The hypotheses form a tree of moves, and one folding walks that tree, so that none is ever copied.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from patrec_base import Array, Kernel, helper
from patrec_syntax.budget import Budget
from patrec_syntax.inference.algorithms.merging.folding import (
    CONFLICT,
    PROMOTE,
    Folding,
    move,
    next_blue,
    trial,
    undo,
)

NATS_PER_UNIT = 1 / 1024
"""What a label's size counts for."""
_MARGIN = 20.0
"""A hypothesis so many nats behind the best is dropped."""
_STEPS_PER_CALL = 20_000_000
_STEPS_PER_LEVEL = 5_000
_ROOM = 20_000


class Prior(NamedTuple):
    """What moves cost, and how an earlier automaton's opinion of them counts."""

    size: float
    """How many states are expected."""
    guide_state: Array
    """For each node of the tree, its state in the earlier automaton."""
    likeness: Array
    """For each two of those states, from 0 to 1."""
    trust: float
    """The nats that a move gains if the earlier automaton wholly agrees with it."""


class _Moves(NamedTuple):
    """Hypothesis `h` is hypothesis `parent[h]` and one more move. An edge of 0 says that none was left."""

    parent: Array
    edge: Array
    red: Array
    score: Array


class _Path(NamedTuple):
    """By level: the hypothesis that the folding passed through, the journal's mark and the count of reds."""

    hypothesis: Array
    mark: Array
    reds: Array


@dataclass
class Beam:
    """One search. It leaves `folding` at the first hypothesis to run out of blue states."""

    folding: Folding
    prior: Prior
    width_at: Callable[[int], int]
    budget: Budget

    def run(self) -> None:
        nodes = len(self.folding.reds)
        path = _Path(*np.zeros((3, nodes), np.uint32))
        path.reds[0] = 1
        tree, first, last = _empty(_ROOM), 0, 1
        found = _empty(_ROOM + nodes)
        for level in range(nodes):
            kept = self._successors(tree, path, found, level, range(first, last))
            if not kept.edge.all():
                best = np.where(kept.edge == 0, kept.score, -np.inf).argmax()
                _settle(self.folding, tree, path, level, int(kept.parent[best]), work=nodes)
                return
            first, last = last, last + len(kept.edge)
            if last > len(tree.edge):
                tree = _joined(tree, _empty(last))
            for column, values in zip(tree, kept, strict=True):
                column[first:last] = values

    def _successors(self, tree: _Moves, path: _Path, found: _Moves, level: int, leaves: range) -> _Moves:
        """The best that are one move on from `leaves`, in their parents' order."""
        kept, leaf = _empty(0), leaves.start
        while leaf < leaves.stop:
            span = level, leaf, leaves.stop
            work = len(leaves) * len(self.folding.reds)
            leaf, count, steps = _expand(self.folding, self.prior, tree, path, found, span, work=work)
            self.budget.spend(steps + _STEPS_PER_LEVEL)
            kept = _best(_joined(kept, _taken(found, slice(count))), self.width_at(level))
        return kept


def _empty(count: int) -> _Moves:
    parent, edge, red = np.zeros((3, count), np.uint32)
    return _Moves(parent, edge, red, np.zeros(count))


def _joined(first: _Moves, second: _Moves) -> _Moves:
    return _Moves(*map(np.concatenate, zip(first, second, strict=True)))


def _taken(moves: _Moves, chosen: Array | slice) -> _Moves:
    return _Moves(*(column[chosen] for column in moves))


def _best(moves: _Moves, width: int) -> _Moves:
    scores = moves.score
    least = scores.max() - _MARGIN
    if len(scores) > width:
        least = max(least, np.partition(scores, -width)[-width])
    chosen = scores > least
    chosen[(scores == least).nonzero()[0][: width - chosen.sum()]] = True
    return _taken(moves, chosen)


@Kernel
def _expand(
    folding: Folding, prior: Prior, tree: _Moves, path: _Path, found: _Moves, span: tuple[int, int, int]
) -> tuple[int, int, int]:
    """Write the moves of as many leaves as fit. Gives the next leaf, and the counts of moves and steps."""
    level, leaf, end = span
    count, steps = 0, 0
    while leaf < end and count < _ROOM and steps < _STEPS_PER_CALL:
        steps += _visit(folding, tree, path, level, leaf)
        edge, reds, stride = next_blue(folding, True), folding.reds[0], folding.stride
        steps += reds * stride // 8
        if not edge:
            count = _offer(found, count, leaf, 0, PROMOTE, tree.score[leaf])
        else:
            blue, closest = prior.guide_state[folding.cells[edge] // stride - 1], 0.0
            merging = tree.score[leaf] - math.log(prior.size)
            for rank in range(1, reds + 1):
                red = folding.reds[rank]
                evidence, taken = trial(folding, edge, red)
                steps += taken
                if evidence != CONFLICT:
                    likeness = prior.likeness[blue, prior.guide_state[red // stride - 1]]
                    closest = max(closest, likeness)
                    score = merging + evidence * NATS_PER_UNIT + prior.trust * likeness
                    count = _offer(found, count, leaf, edge, red, score)
            promoting = merging + math.log(max(prior.size - reds, 0.5)) + prior.trust * (1 - closest)
            count = _offer(found, count, leaf, edge, PROMOTE, promoting)
        leaf += 1
    return leaf, count, steps


@helper
def _offer(found: _Moves, count: int, parent: int, edge: int, red: int, score: float) -> int:
    found.parent[count], found.edge[count], found.red[count], found.score[count] = parent, edge, red, score
    return count + 1


@helper
def _visit(folding: Folding, tree: _Moves, path: _Path, level: int, leaf: int) -> int:
    """Bring the folding to a hypothesis, by way of the last one that it shares with the path so far."""
    shared, steps = level, 0
    while path.hypothesis[shared] != leaf:
        path.hypothesis[shared] = leaf
        leaf = tree.parent[leaf]
        shared -= 1
    undo(folding, path.mark[shared])
    folding.reds[0] = path.reds[shared]
    for later in range(shared + 1, level + 1):
        steps += move(folding, tree.edge[path.hypothesis[later]], tree.red[path.hypothesis[later]])
        path.mark[later], path.reds[later] = folding.journal[0], folding.reds[0]
    return steps


_settle = Kernel(_visit)
