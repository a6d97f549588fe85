"""A ceiling on the weight of any derivation, so that a search can stop at one that reaches it.

Give each nonterminal, each primitive and the node a potential, such that no production weighs more than its
left side, its primitives and its new nodes, less its nonterminals. Along a derivation the nonterminals cancel,
so the ceiling depends on the graph alone, and each production falls short of it by its own slack. If no
production has any, as for series-parallel graphs under any weights, the first derivation found is the best.
"""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from patrec_base import Array
from patrec_syntax.graphs.productions import Production

ROUNDING = 1e-9
NODE = None
Term = int | tuple[str, int] | None
"""A nonterminal, a primitive with the number of its ends, or `NODE`."""

_MOST_CELLS = 2_000_000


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
    rows = [_terms(production) for production in productions]
    columns = {term: index for index, term in enumerate(dict.fromkeys(term for row in rows for term in row))}
    caps = np.array([cap(term[0]) if isinstance(term, tuple) else math.inf for term in columns])
    entries = np.array(
        [(at, columns[term], count) for at, row in enumerate(rows) for term, count in row.items()]
    ).T
    values = _exact(entries, logps, caps) if len(rows) * len(columns) <= _MOST_CELLS else None
    if values is None:
        values = np.zeros(len(columns)) if logps.max() <= 0 else _feasible(entries, logps, caps)
    return None if values is None else Potentials(dict(zip(columns, values.tolist(), strict=True)))


def _terms(production: Production) -> Counter[Term]:
    terms = Counter[Term]({production.head: 1, NODE: len(production.names) - production.rank})
    for symbol, nodes in production.parts:
        if isinstance(symbol, int):
            terms[symbol] -= 1
        else:
            terms[symbol, len(nodes)] += 1
    return terms


def _exact(entries: Array, logps: Array, caps: Array) -> Array | None:
    """Potentials that leave no slack, by least squares."""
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
