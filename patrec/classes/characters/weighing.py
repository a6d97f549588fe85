"""Choosing the costs that best tell the right class from its rivals: conditional maximum likelihood.

The alignments are held as they were found, which makes each match's cost a smooth function of the costs.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from patrec.classes.characters.costs import EDITS, FIGURE, GAINS, GROUPS, SQUARES, Costs
from patrec.classes.characters.search import Match
from patrec.classes.prototypes.alignment import INSERTED
from patrec_base import Array

_STIFFNESS = 3.0
"""The precision of the prior on each cost's logarithm."""
_NOISE = 0.002
"""The chance that a label is wrong, so that no hopeless example bends the costs."""
_SUMS = np.eye(GROUPS.max() + 1, dtype=np.float32)[GROUPS]


class Evidence(NamedTuple):
    """All that the costs of one example's matches depend on."""

    is_right: Array
    """For each match, whether it is with the example's own class."""
    counts: Array
    """For each match, how much it has of each of the `FIGURE` and `EDITS` costs."""
    readings: Array
    """For each match, how many symbols read a segment."""
    squares: Array
    """For each of those, the `SQUARES` of its distance."""
    is_move: Array

    @classmethod
    def of(cls, matches: Sequence[Match], is_right: Array) -> "Evidence":
        counts, differences, is_move = [], [], []
        for match in matches:
            is_read = match.alignment.spans[:, 0] != INSERTED
            (starts, ends), offer = match.alignment.spans[is_read].T, match.offer
            seen, meant = offer.segments[: len(GROUPS), ends - starts - 1, starts], match.features[:, is_read]
            moves = offer.lifted.sum() - seen[-3].sum()
            steps = len(offer.lifted) - (ends - starts).sum()
            counts.append([*match.measures, (~is_read).sum(), steps - moves, moves])
            differences.append((seen - meant).T)
            is_move.append(meant[-3] > 0)
        readings, squares = np.array([*map(len, is_move)]), np.concatenate(differences) ** 2 @ _SUMS
        return cls(is_right, np.array(counts), readings, squares, np.concatenate(is_move))


class Likelihood:
    def __init__(self, examples: Sequence[Evidence]) -> None:
        self._all = Evidence(*map(np.concatenate, zip(*examples, strict=True)))
        sizes = np.array([len(example.is_right) for example in examples])
        self._firsts, self._examples = sizes.cumsum() - sizes, np.arange(len(sizes)).repeat(sizes)
        self._matches = np.arange(sizes.sum()).repeat(self._all.readings)
        self._kinds = self._all.is_move.astype(np.intp)

    def best(self, start: Costs) -> tuple[Costs, float]:
        """The likeliest costs, rounded as a grammar shows them, and the loss in nats."""
        from scipy.optimize import minimize

        bounds = [(usual - 4, usual + 4) for usual in np.log(Costs())]
        logs, options = np.log(start), {"maxiter": 30, "ftol": 1e-4}
        found = minimize(self.loss, logs, jac=True, method="L-BFGS-B", bounds=bounds, options=options)
        return Costs(*(float(f"{cost:.3g}") for cost in np.exp(found.x))), float(found.fun)

    def totals(self, costs: Array) -> tuple[Array, Array]:
        """The cost of each match, and for each segment that was read the root in its cost."""
        roots = np.sqrt(1 + self._all.squares @ costs[SQUARES].astype(np.float32))
        totals = self._all.counts @ costs[FIGURE.start : EDITS.stop]
        readings = np.bincount(self._matches, costs[GAINS][self._kinds] * (roots - 1), len(totals))
        return totals + readings, roots

    def loss(self, logs: Array) -> tuple[float, Array]:
        """And its gradient, at the logarithms of some costs."""
        costs, evidence = np.exp(logs), self._all
        (totals, roots), gains = self.totals(costs), costs[GAINS][self._kinds]
        shares = np.exp(np.minimum.reduceat(totals, self._firsts)[self._examples] - totals)
        shares /= np.add.reduceat(shares, self._firsts)[self._examples]
        right = np.add.reduceat(shares * evidence.is_right, self._firsts)
        slopes = shares * (evidence.is_right - right[self._examples]) / (right + _NOISE)[self._examples]
        each = slopes[self._matches]
        gradient = np.concatenate(
            [
                slopes @ evidence.counts,
                np.bincount(self._kinds, each * (roots - 1), 2),
                (each * gains / (2 * roots)).astype(np.float32) @ evidence.squares,
            ]
        )
        offsets = logs - np.log(Costs())
        loss = _STIFFNESS / 2 * offsets @ offsets - np.log((right + _NOISE) / (1 + _NOISE)).sum()
        return float(loss), gradient * costs + _STIFFNESS * offsets
