"""Strongly connected components (Tarjan's algorithm) and closures, for grammars and forests alike."""

from collections.abc import Sequence
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np

from patrec_base import Array, Kernel


class Components(NamedTuple):
    """The nodes that the roots reach, grouped so that a component comes after all that it points to."""

    order: Array
    """The nodes, component by component."""
    bounds: Array
    """Component `c` is `order[bounds[c] : bounds[c + 1]]`."""
    component: Array
    """Each node's component, or -1 if no root reaches it."""


class _Search(NamedTuple):
    number: Array
    low: Array
    cursor: Array
    path: Array
    pending: Array


def components(first: Array, targets: Array, roots: Array) -> Components:
    """Node `v` points to `targets[first[v] : first[v + 1]]`. Negative targets are ignored."""
    size = len(first) - 1
    found = Components(np.empty(size, np.int32), np.zeros(size + 1, np.int32), np.full(size, -1, np.int32))
    search = _Search(*np.zeros((5, size), np.int32))
    count = _tarjan(first, targets, roots, search, found, work=len(targets) + size)
    return Components(found.order[: found.bounds[count]], found.bounds[: count + 1], found.component)


def components_of(successors: Sequence[Sequence[int]]) -> Components:
    """The components of a whole graph, given as one list of successors a node."""
    first = np.fromiter(accumulate(map(len, successors), initial=0), np.int64)
    targets = np.fromiter(chain.from_iterable(successors), np.int32)
    return components(first, targets, np.arange(len(successors), dtype=np.int32))


def close(bits: list[int], heirs: Sequence[Sequence[int]]) -> list[int]:
    """Grow the bit sets, in place, until each node's set is contained in those of its `heirs`."""
    changed = [node for node, value in enumerate(bits) if value]
    while changed:
        grown = {}
        for node in changed:
            value = bits[node]
            for heir in heirs[node]:
                joined = bits[heir] | value
                if joined != bits[heir]:
                    bits[heir] = joined
                    grown[heir] = True
        changed = list(grown)
    return bits


@Kernel
def _tarjan(first: Array, targets: Array, roots: Array, search: _Search, found: Components) -> int:
    number, low, cursor, path, pending = search
    numbered = waiting = placed = count = 0
    for root in roots:
        depth = 0 if number[root] else 1
        path[0] = root
        while depth:
            node = path[depth - 1]
            if not number[node]:
                numbered += 1
                number[node] = low[node] = numbered
                pending[waiting] = node
                waiting += 1
            if first[node] + cursor[node] < first[node + 1]:
                target = targets[first[node] + cursor[node]]
                if target >= 0 and not number[target]:
                    path[depth] = target  # The cursor stays, so this edge is seen again on the way back.
                    depth += 1
                    continue
                if target >= 0 and found.component[target] < 0:
                    low[node] = min(low[node], low[target])
                cursor[node] += 1
                continue
            depth -= 1
            if low[node] == number[node]:
                while found.component[node] < 0:
                    waiting -= 1
                    found.component[pending[waiting]] = count
                    found.order[placed] = pending[waiting]
                    placed += 1
                count += 1
                found.bounds[count] = placed
    return count
