"""Of the tree methods that reject the negatives, the one that gives held-out samples most probability."""

import math
import random
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import TypeAlias

import numpy as np

from patrec_base import InputError
from patrec_base.progress import track
from patrec_syntax.budget import OutOfBudget
from patrec_syntax.grammar import Grammar
from patrec_syntax.inference.algorithms.tree_rules.slots import VARIANTS, Variant
from patrec_syntax.inference.task import Task
from patrec_syntax.inference.trees import k_testable, rpni
from patrec_syntax.inputs.trees import FlatTree

Method: TypeAlias = Callable[..., Grammar]
Fold: TypeAlias = tuple[Task[FlatTree], list[FlatTree]]

_FOLDS = 5
_HELD_NODES = 4000
_MARGIN = 3.0
"""The nats by which a method must beat a bolder one."""
_SHARE_TO_NARROW = 0.12
"""Samples are seldom very deep or long. A language that stops there gains a little, but not this much."""


def learn(task: Task[FlatTree], *, open_alphabet: int = 0) -> Grammar:
    folds = list(_folds(task))
    alphabet = len({label for tree in task.positives for label in tree.names})
    best, least, share = None, math.inf, 0 if task.smooth else _SHARE_TO_NARROW
    for method in track(_methods(task), "Choosing a method"):
        try:
            grammar = method(task, open_alphabet=open_alphabet)
            cost = -sum(_held_out_logp(method, fold, alphabet) for fold in folds)
        except (InputError, OutOfBudget):
            continue  # It accepts a negative, or takes too long.
        if cost < least * (1 - share) - _MARGIN:
            best, least = grammar, cost
    if best is None:
        return k_testable.learn(task, open_alphabet=open_alphabet)
    if held := sum(len(trees) for _, trees in folds):
        best.comment += (
            f"\nChosen by validation: {least / held:.4g} nats a tree, on {held:,} held-out samples."
        )
    return best


def _methods(task: Task[FlatTree]) -> list[Method]:
    """The boldest first."""
    slots = [partial(_by_slots, variant) for variant in (VARIANTS if task.negatives else VARIANTS[:2])]
    return [*slots, *[rpni.learn] * bool(task.negatives), k_testable.learn, partial(k_testable.learn, k=3)]


def _by_slots(variant: Variant, task: Task[FlatTree], open_alphabet: int) -> Grammar:
    if not (tally := variant.tally(task.positives)).rejects(task.negatives):
        raise InputError(f"{variant} accepts a negative sample")
    return tally.grammar(task, open_alphabet)


def _folds(task: Task[FlatTree]) -> Iterator[Fold]:
    """What to learn from, and what to test on. Together the folds hold out a bounded number of nodes."""
    trees, left = list(task.positives), _HELD_NODES * task.effort
    random.Random(task.seed).shuffle(trees)
    for fold in range(min(_FOLDS, len(trees)) if len(trees) > 1 else 0):
        held = set()
        for number in range(fold, len(trees), _FOLDS):
            if left > 0:
                held.add(number)
                left -= len(trees[number])
        if held:
            kept = tuple(tree for number, tree in enumerate(trees) if number not in held)
            yield replace(task, positives=kept), [trees[number] for number in sorted(held)]


def _held_out_logp(method: Method, fold: Fold, alphabet: int) -> float:
    """A tree that is rejected is spelled out, with two bits a node for its shape."""
    task, held = fold
    grammar = method(task, open_alphabet=alphabet)
    spelled = [-len(tree) * math.log(4 * alphabet) - math.log(len(task.positives) + 1) for tree in held]
    return float(np.logaddexp([grammar.parse(tree).logp for tree in held], spelled).sum())
