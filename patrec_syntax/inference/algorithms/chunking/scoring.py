"""The description length of a grammar and of a sample under it.

A string is described given its length, so that it does not matter how the lengths were drawn. One that the
grammar does not derive yet is described as a loose row of pieces, which are symbols of the grammar, at a
surcharge for each. So a grammar is paid for the parts that it explains.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np

from patrec_base import Array
from patrec_syntax.inference.algorithms.chunking import chart as kernels
from patrec_syntax.inference.algorithms.chunking.chart import (
    FIRST_FREE,
    LEFT,
    LOOSE,
    PIECE,
    RIGHT,
    RULE,
    WHOLE,
)
from patrec_syntax.inference.algorithms.chunking.sketch import (
    FIRST_TERMINAL,
    TOP,
    Sketch,
    terminal,
    unit_order,
    well_defined,
)

_ROUNDS = 5
_LEAST_USES = 0.2
_NATS_PER_WEIGHT = 1.5
_EDGES_PER_SYMBOL = 120
_MOST_LABELS = 400
_STEPS_PER_GRAMMAR = 30_000


@dataclass(frozen=True)
class Scored:
    sketch: Sketch
    """Without the rules that the sample does not use."""
    nats: float
    is_complete: bool
    """It derives every string."""


class _Binarised:
    """A sketch's rules are numbered from 1. Those of loose rows follow, and end in one for each piece."""

    def __init__(self, sketch: Sketch, order: list[str], terminals: int) -> None:
        self.rules = sorted(sketch)
        self.pieces = [*map(terminal, range(terminals)), *order]
        label = dict(zip(self.pieces, count(FIRST_FREE), strict=False)) | {TOP: WHOLE}
        self.loose = loose = len(self.rules) + 1
        pairs = [(LOOSE, LOOSE, PIECE, loose + 2)]
        singles: list[tuple[int, int, int, int]] = []
        for number, rule in enumerate(self.rules, 1):
            for end in range(3, len(rule)):
                if (prefix := rule[1:end]) not in label:
                    label[prefix] = len(label) + FIRST_FREE - 1
                    pairs.append((label[prefix], label[prefix[:-1]], label[prefix[-1]], 0))
            step = label[rule[0]], label.get(rule[1:-1], 0), label[rule[-1]], number
            (pairs if len(rule) > 2 else singles).append(step)
        singles.sort(key=lambda step: step[0] or math.inf)
        singles += [(PIECE, 0, label[piece], number) for number, piece in enumerate(self.pieces, loose + 3)]
        singles += [(LOOSE, 0, PIECE, loose + 1), (WHOLE, 0, LOOSE, loose)]
        self.steps = kernels.Steps(np.array(pairs), np.array(singles), len(label) + FIRST_FREE)
        own = [label[rule[0]] for rule in self.rules]
        self.heads = np.array([self.steps.labels, *own, WHOLE, LOOSE, LOOSE, *[PIECE] * len(self.pieces)])

    def normalised(self, counts: Array) -> Array:
        weights: Array = counts / np.bincount(self.heads, counts)[self.heads].clip(min=1e-300)
        return weights


class Sample:
    """Distinct strings of terminals, none empty, and room to parse them."""

    def __init__(self, strings: Sequence[str], terminals: int) -> None:
        self.strings, self.terminals = strings, terminals
        self.steps = 0
        self._lengths = np.array([len(string) for string in strings], np.int64)
        labels = (
            np.array([ord(symbol) for symbol in "".join(strings)], np.int64) - FIRST_TERMINAL + FIRST_FREE
        )
        self._flat = kernels.Strings(labels, np.cumsum([0, *self._lengths]), np.zeros(len(strings), np.int64))
        cells = (self._lengths.max(initial=0) + 1) * _MOST_LABELS
        room = _EDGES_PER_SYMBOL * len(labels) + 2 * cells
        starts, earlier = np.zeros((2, room), np.uint32)
        by_start, by_end = np.zeros((2, cells), np.uint32)
        inside, outside = np.zeros((2, room))
        edges, sizes = np.zeros((room, 4), np.uint32), np.zeros(3, np.int64)
        self._chart = kernels.Chart(edges, starts, earlier, by_start, by_end, inside, outside, sizes)
        self._work = int(self._lengths @ self._lengths) + 100 * len(labels)

    def score(self, sketch: Sketch, surcharge: float) -> Scored | None:
        """None if the grammar is too ambiguous or too large to parse with."""
        if (grammar := self._parsed(sketch)) is None:
            return None
        charges = np.ones(len(grammar.heads))
        charges[grammar.loose + 3 :] = math.exp(-surcharge)
        counts = np.ones(len(charges))
        for _ in range(_ROUNDS):
            weights, counts = grammar.normalised(counts), np.zeros(len(charges))
            kernels.expect(self._chart, self._flat.goals, weights * charges, counts, work=self._work)
            self.steps += 2 * int(self._chart.sizes[1])
        used = frozenset(
            rule for rule, uses in zip(grammar.rules, counts[1:], strict=False) if uses > _LEAST_USES
        )
        nats = self._strings_nats(grammar, weights) + rules_nats(used)
        return Scored(well_defined(used), nats, counts[grammar.loose] < 0.5)

    def remainders(self, sketch: Sketch) -> list[str]:
        """Each string that the grammar does not derive, as the fewest and highest pieces that make it up."""
        if (grammar := self._parsed(sketch)) is None:
            return []
        costs = np.zeros(len(grammar.heads))
        costs[grammar.loose + 3 :] = 1 - 1e-5 * np.arange(len(grammar.pieces))
        best = np.full(self._chart.sizes[0], -1)
        kernels.cheapest(self._chart, costs, best, work=self._work)
        edges, found = self._chart.edges, []
        for last in edges[best[self._flat.goals]]:
            node, pieces = last[RIGHT] if last[RULE] == grammar.loose else 0, ""
            while node:
                node, piece = edges[best[node], LEFT], edges[best[node], RIGHT]
                pieces = grammar.pieces[edges[best[piece], RULE] - grammar.loose - 3] + pieces
            found += [pieces] * bool(pieces)
        return found

    def derived(self, sketch: Sketch) -> int:
        """How many of the strings the grammar derives. If it is too ambiguous to tell, all of them."""
        if not self.strings or (grammar := self._parsed(sketch)) is None:
            return len(self.strings)
        rules = self._chart.edges[: self._chart.sizes[1], RULE]
        return len(self.strings) - int((rules == grammar.loose).sum())

    def _parsed(self, sketch: Sketch) -> _Binarised | None:
        self.steps += _STEPS_PER_GRAMMAR
        if (order := unit_order(sketch)) is None:
            return None
        if (grammar := _Binarised(sketch, order, self.terminals)).steps.labels > _MOST_LABELS:
            return None
        edges = kernels.parse(grammar.steps, self._flat, self._chart, work=self._work)
        self.steps += 4 * int(self._chart.sizes[1])
        return grammar if edges >= 0 else None

    def _strings_nats(self, grammar: _Binarised, weights: Array) -> float:
        """Name one of the lengths that the grammar allows, then one of the strings of that length."""
        # Lengths somewhat past the longest count too, or recursion that no string needs would be free.
        totals = np.zeros((self._lengths.max() * 5 // 4 + 2, grammar.steps.labels))
        totals[1, FIRST_FREE : FIRST_FREE + self.terminals] = 1
        kernels.weigh_lengths(grammar.steps, weights, totals, work=len(totals) * totals.size)
        self.steps += len(totals) * totals.size // 16
        whole, insides = totals[:, WHOLE], self._chart.inside[self._flat.goals]
        if not insides.all():
            return math.inf
        naming = len(insides) * math.log(np.count_nonzero(whole))
        return naming + float((np.log(whole[self._lengths]) - np.log(insides)).sum())


def rules_nats(sketch: Sketch) -> float:
    """Saying which nonterminal is the start costs nothing."""
    tops = [rule for rule in sketch if rule[0] == TOP]
    rules = sketch - set(tops) if len("".join(tops)) == 2 else sketch
    symbols = "".join(rules)
    return len(symbols) * math.log(len(set(symbols)) + 1) + len(rules) * _NATS_PER_WEIGHT
