"""A ceiling on the weight of any derivation, so that a search can stop at one that reaches it.

Give each nonterminal, each primitive and the node a potential, such that no production weighs more than its
left side, its primitives and its new nodes, less its nonterminals. Along a derivation the nonterminals
cancel, so the ceiling depends on the graph alone, and each production falls short of it by its own slack. If
none has any, as for series-parallel graphs under any weights, the first derivation found is the best.
"""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from patrec_base import Array
from patrec_syntax.digraphs import close, components_of
from patrec_syntax.graphs.productions import Production, children_of

ROUNDING = 1e-9
NEW_NODE = None
Term = int | tuple[str, int] | None
"""A nonterminal, a primitive with the number of its ends, or `NEW_NODE`."""

_MOST_CELLS = 500_000
_MOST_CYCLES = 8


@dataclass(frozen=True)
class Potentials:
    values: dict[Term, float]

    def __getitem__(self, term: Term) -> float:
        return self.values.get(term, 0.0)

    def slack(self, production: Production) -> float:
        slack = sum(count * self[term] for term, count in _terms(production).items()) - production.logp
        return slack if slack > ROUNDING else 0.0


def potentials_for(
    productions: Sequence[Production], cap: Callable[[str], float] = lambda _: math.inf
) -> Potentials | None:
    """`cap` limits each primitive's potential. None if there are none, because some cycle gains weight."""
    logps = np.array([production.logp for production in productions])
    if not logps.any():
        return Potentials({})
    columns, entries = _system(productions)
    caps = np.array([cap(term[0]) if isinstance(term, tuple) else math.inf for term in columns])
    values = _exact(entries, logps, caps)
    if values is None:
        values = np.zeros(len(columns)) if logps.max() <= 0 else _feasible(entries, logps, caps)
    return None if values is None else Potentials(dict(zip(columns, values.tolist(), strict=True)))


def evenly_weighted(productions: Sequence[Production]) -> set[int]:
    """Nonterminals under which all derivations of one labelled graph weigh the same. Some may be missed."""
    successors = children_of(productions)
    order, bounds, _ = (array.tolist() for array in components_of(successors))
    cycles = [
        order[begin]
        for begin, end in pairwise(bounds)
        if end - begin > 1 or order[begin] in successors[order[begin]]
    ]
    even: set[int] = set()
    for head in cycles[::-1][:_MOST_CYCLES]:
        if head not in even:
            reached = close([int(other == head) for other in range(len(successors))], successors)
            own = [production for production in productions if reached[production.head]]
            columns, entries = _system(own)
            if (
                _exact(entries, np.array([one.logp for one in own]), np.full(len(columns), math.inf))
                is not None
            ):
                even.update(production.head for production in own)
    return even


def _system(productions: Sequence[Production]) -> tuple[dict[Term, int], Array]:
    """A row for each production and a column for each term, as three arrays: rows, columns and counts."""
    columns: dict[Term, int] = {}
    entries = [
        (row, columns.setdefault(term, len(columns)), count)
        for row, production in enumerate(productions)
        for term, count in _terms(production).items()
    ]
    return columns, np.array(entries).T


def _terms(production: Production) -> Counter[Term]:
    terms = Counter[Term]({production.head: 1, NEW_NODE: len(production.names) - production.rank})
    for symbol, nodes in production.parts:
        if isinstance(symbol, int):
            terms[symbol] -= 1
        else:
            terms[symbol, len(nodes)] += 1
    return terms


def _exact(entries: Array, logps: Array, caps: Array) -> Array | None:
    """Potentials that leave no slack, by least squares."""
    if len(logps) * len(caps) > _MOST_CELLS:
        return None
    matrix = np.zeros((len(logps), len(caps)))
    matrix[entries[0], entries[1]] = entries[2]
    values: Array = np.linalg.lstsq(matrix, logps)[0]
    return values if np.abs(matrix @ values - logps).max() < ROUNDING and (values <= caps).all() else None


def _feasible(entries: Array, logps: Array, caps: Array) -> Array | None:
    """Potentials with the least slack in all, by linear programming."""
    from scipy.optimize import linprog
    from scipy.sparse import csr_array

    matrix = csr_array((entries[2], (entries[0], entries[1])), shape=(len(logps), len(caps)))
    values: Array | None = linprog(
        matrix.sum(axis=0), -matrix, -logps, bounds=[(None, cap) for cap in caps]
    ).x
    return values
