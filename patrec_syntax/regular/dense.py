"""The forward-backward algorithm over a fully connected automaton, for training.

The inner loops run along whole rows of single-precision numbers, so they compile to vector instructions.
States far below the others at a position are dropped there, so the work falls as the model grows sure.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from patrec_base import Array, Kernel, helper
from patrec_syntax.budget import slices
from patrec_syntax.regular.corpus import Corpus

_FLOOR = 1e-30
_PRODUCTS_A_STEP = 100


class Dense(NamedTuple):
    """Weights, or counts, in single precision."""

    initial: Array
    moves: Array
    """Shape (symbols, states, states)."""
    final: Array


class Pass(NamedTuple):
    counts: Dense
    logps: Array
    visited: int
    """The states that were alive, summed over all positions."""


class _Trellis(NamedTuple):
    """The first `alive[t]` entries of row `t` are the states alive at `t`, and their forward values."""

    state: Array
    value: Array
    alive: Array
    factor: Array
    now: Array
    other: Array


def forward_backward(weights: Dense, corpus: Corpus, beam: float = 0.0, count: bool = True) -> Pass:
    """The weights are positive, and the corpus has only their symbols.

    Args:
        beam: a state is dropped where it has less than this share of the forward values.
        count: if false, the counts stay 0.
    """
    states, rows = len(weights.final), int(corpus.lengths.max(initial=0)) + 1
    trellis = _Trellis(
        np.empty(rows * states, np.uint32),
        np.empty(rows * states, np.float32),
        np.empty(rows, np.int64),
        np.empty(rows, np.float32),
        *np.empty((2, states), np.float32),
    )
    counts, logps, visited = Dense(*map(np.zeros_like, weights)), np.empty(len(corpus)), 0
    flat, tallies = (Dense(*map(np.ravel, tables)) for tables in (weights, counts))
    for start, end in slices(len(corpus), len(corpus.symbols) * states**2 / _PRODUCTS_A_STEP):
        strings = corpus.symbols, corpus.bounds[start:], corpus.weights[start:end] * count
        # Python would round differently, and EM magnifies that, so the kernel always runs compiled.
        visited += _strings(flat, strings, np.float32(beam), trellis, tallies, logps[start:], work=math.inf)
    np.multiply(counts.moves, weights.moves, out=counts.moves)
    return Pass(counts, logps, visited)


def _each_string(
    weights: Dense,
    strings: tuple[Array, Array, Array],
    beam: Any,
    trellis: _Trellis,
    counts: Dense,
    logps: Array,
) -> int:
    (symbols, bounds, repeats), visited = strings, 0
    for index in range(len(repeats)):
        string = symbols[bounds[index] : bounds[index + 1]]
        logps[index] = _forward(weights, string, beam, trellis)
        if repeats[index]:
            _backward(weights, string, np.float32(repeats[index]), trellis, counts)
        for position in range(len(string) + 1):
            visited += trellis.alive[position]
    return visited


_strings = Kernel(_each_string, fastmath={"reassoc", "contract"}, error_model="numpy")


@helper
def _forward(weights: Dense, string: Array, beam: Any, trellis: _Trellis) -> float:
    now, logp = trellis.now, 0.0
    for state in range(len(now)):
        now[state] = weights.initial[state]
    for position in range(len(string) + 1):
        if position:
            _read(weights.moves[string[position - 1] * len(now) ** 2 :], trellis, position - 1, now)
        if position == len(string):
            for state in range(len(now)):
                now[state] *= weights.final[state]
        logp += math.log(_keep(now, beam, trellis, position))
    return logp


@helper
def _read(moves: Array, trellis: _Trellis, position: int, now: Array) -> None:
    """Add up the rows of the states that are alive, four at a time to spare loads and stores."""
    size, alive = len(now), trellis.alive[position]
    kept, values = trellis.state[position * size :], trellis.value[position * size :]
    for state in range(len(now)):
        now[state] = 0
    for slot in range(0, alive - 3, 4):
        a, b = moves[kept[slot] * size :], moves[kept[slot + 1] * size :]
        c, d = moves[kept[slot + 2] * size :], moves[kept[slot + 3] * size :]
        p, q, r, s = values[slot], values[slot + 1], values[slot + 2], values[slot + 3]
        for state in range(len(now)):
            now[state] += p * a[state] + q * b[state] + r * c[state] + s * d[state]
    for slot in range(alive & ~3, alive):
        row, value = moves[kept[slot] * size :], values[slot]
        for state in range(len(now)):
            now[state] += value * row[state]


@helper
def _keep(now: Array, beam: Any, trellis: _Trellis, position: int) -> Any:
    """Store the states within the beam, scaled by the sum of all, and give that sum."""
    scale = np.float32(_FLOOR)
    for state in range(len(now)):
        scale += now[state]
    least, factor, alive = scale * beam, np.float32(1) / scale, np.uint64(0)
    kept, values = trellis.state[position * len(now) :], trellis.value[position * len(now) :]
    for state in range(len(now)):
        kept[alive] = state
        alive += np.uint64(now[state] > least)
    for slot in range(alive):
        values[slot] = now[kept[slot]] * factor
    trellis.alive[position], trellis.factor[position] = alive, factor
    return scale


@helper
def _backward(weights: Dense, string: Array, repeats: Any, trellis: _Trellis, counts: Dense) -> None:
    """The counts of the moves are left without their own weights, which the caller multiplies in once."""
    after, now = trellis.other, trellis.now
    for position in range(len(string), -1, -1):
        size, factor = len(now), trellis.factor[position]
        kept, values = trellis.state[position * size :], trellis.value[position * size :]
        for state in range(len(now)):
            now[state] = 0
        if position == len(string):
            for slot in range(trellis.alive[position]):
                now[kept[slot]] = repeats * factor * weights.final[kept[slot]]
                counts.final[kept[slot]] += repeats * values[slot]
        else:
            for slot in range(trellis.alive[position]):
                row = (string[position] * size + kept[slot]) * size
                onward = _retrace(weights.moves[row:], after, values[slot], counts.moves[row:])
                now[kept[slot]] = factor * onward
        after, now = now, after
    for state in range(len(now)):
        counts.initial[state] += weights.initial[state] * after[state]


@helper
def _retrace(row: Array, after: Array, value: Any, tally: Array) -> Any:
    onward = np.float32(0)
    for state in range(len(after)):
        onward += row[state] * after[state]
        tally[state] += value * after[state]
    return onward
