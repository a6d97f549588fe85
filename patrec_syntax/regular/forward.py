"""The forward, Viterbi and forward-backward algorithms over sparse automata, for many strings at a time.

Each position visits only the arcs that carry its symbol and leave the window of states that are alive. So
a deterministic automaton costs a binary search a symbol, and a left-to-right one costs its band.

Sums are first tried with plain numbers, scaled at each position. Scaling cannot save a state that falls far
behind the others and later wins, so a string for which that may have happened is summed again in logs.
"""

import math
from typing import NamedTuple

import numpy as np

from patrec_base import Array, Kernel, helper, limits, past_limit
from patrec_syntax.budget import slices
from patrec_syntax.regular.corpus import Corpus
from patrec_syntax.regular.layout import Arcs, Layout
from patrec_syntax.regular.semirings import BEST, LOGS, MARGIN, SCALED, clear, plain, plus, times, zero

_TINY = 1e-200
_LOG_TINY = math.log(_TINY)
_TURNS_A_STEP = 10


class _Trellis(NamedTuple):
    """Position `t` has row `t % len(low)`, in which the states from `low` up to `high` are alive."""

    values: Array
    low: Array
    high: Array
    scale: Array
    behind: Array
    """Two rows of backward values."""


class _Sums(NamedTuple):
    logps: Array
    arcs: Array
    """Empty unless counts are wanted."""
    final: Array


def totals(layout: Layout, corpus: Corpus) -> Array:
    return _summed(layout, corpus, _Sums(np.full(len(corpus), np.nan), np.zeros(0), np.zeros(0))).logps


def bests(layout: Layout, corpus: Corpus) -> Array:
    sums = _Sums(np.full(len(corpus), np.nan), np.zeros(0), np.zeros(0))
    _sweep(BEST, layout, corpus, sums)
    return sums.logps


def counts(layout: Layout, corpus: Corpus) -> tuple[Array, Array, Array]:
    """The expected counts of the arcs and of ending in each state, and each string's log total."""
    empty = _Sums(np.full(len(corpus), np.nan), np.zeros(len(layout.order)), np.zeros(len(layout.number)))
    sums = _summed(layout, corpus, empty)
    arcs = np.empty_like(sums.arcs)
    arcs[layout.order] = sums.arcs
    return arcs, sums.final[layout.number], sums.logps


def _summed(layout: Layout, corpus: Corpus, sums: _Sums) -> _Sums:
    if layout.is_moderate:
        _sweep(SCALED, layout, corpus, sums)
    if np.isnan(sums.logps).any():
        _sweep(LOGS, layout, corpus, sums)
    return sums


def _sweep(mode: int, layout: Layout, corpus: Corpus, sums: _Sums) -> None:
    """Fill in the strings whose `logps` are NaN, in calls short enough for Ctrl-C."""
    arcs, states = layout.plain if mode == SCALED else layout.logs, len(layout.number)
    rows = int(corpus.lengths.max(initial=0)) + 1 if len(sums.final) else 2
    if rows * states > 2 * limits.chart:
        raise past_limit("a string is too long to train so large an automaton on", "chart")
    low, high = np.zeros((2, rows), np.int64)
    trellis = _Trellis(np.empty(rows * states), low, high, np.ones(rows), np.empty(2 * states))
    work = (len(corpus.symbols) + len(corpus)) * layout.work_per_symbol * (3 if len(sums.final) else 1)
    strings = corpus.symbols, corpus.bounds, corpus.weights
    for start, end in slices(len(corpus), work / _TURNS_A_STEP):
        _strings(mode, arcs, layout.is_bounded, strings, start, end, trellis, sums, work=work)


@Kernel
def _strings(
    mode: int,
    arcs: Arcs,
    is_bounded: bool,
    strings: tuple[Array, Array, Array],
    start: int,
    end: int,
    trellis: _Trellis,
    sums: _Sums,
) -> None:
    symbols, bounds, weights = strings
    for index in range(start, end):
        if math.isnan(sums.logps[index]):
            string = symbols[bounds[index] : bounds[index + 1]]
            logp, lost = _forward(mode, arcs, string, trellis)
            if lost == -math.inf or (is_bounded and lost + MARGIN < logp):
                sums.logps[index] = logp
                if len(sums.final) and logp > -math.inf:
                    _backward(mode, arcs, string, weights[index], trellis, sums)


@helper
def _forward(mode: int, arcs: Arcs, string: Array, trellis: _Trellis) -> tuple[float, float]:
    """The string's log weight, and the log of the heaviest prefix that may have been lost to underflow."""
    states, rows, nothing = len(arcs.final), len(trellis.low), zero(mode)
    now = trellis.values[:states]
    now[arcs.start] = 1.0 if mode == SCALED else 0.0
    low, high, logp, lost = arcs.start, arcs.start + 1, 0.0, -math.inf
    for position in range(len(string) + 1):
        row = position % rows
        if position:
            before, now = now, trellis.values[row * states :]
            low, high = _read(mode, arcs, string[position - 1], before, low, high, now)
        high = _jump(mode, arcs, now, low, high)
        if mode == SCALED:
            scale, underflowed = _rescale(now, low, high)
            if scale == math.inf:
                return math.nan, math.inf
            logp += math.log(scale)
            lost = max(lost, logp + _LOG_TINY - min(math.log(scale), 0.0)) if underflowed else lost
            trellis.scale[row] = scale
        while low < high and now[low] == nothing:
            low += 1
        while low < high and now[high - 1] == nothing:
            high -= 1
        if low >= high:
            return -math.inf, lost
        trellis.low[row], trellis.high[row] = low, high
    ending = _ending(mode, arcs, now, low, high)
    if mode == SCALED:
        ending = math.log(ending) if ending else -math.inf
    return logp + ending, lost


@helper
def _read(
    mode: int, arcs: Arcs, symbol: int, before: Array, low: int, high: int, now: Array
) -> tuple[int, int]:
    """Follow the arcs that read a symbol, and give the window that they reach."""
    begin, end = _leaving(arcs, symbol, low, high)
    source, target, weight = arcs.source[begin:end], arcs.target[begin:end], arcs.weight[begin:end]
    low, high = len(arcs.final), 0
    for arc in range(len(target)):
        low, high = min(low, target[arc]), max(high, target[arc] + 1)
    clear(mode, now, low, high)
    for arc in range(len(target)):
        now[target[arc]] = plus(mode, now[target[arc]], times(mode, before[source[arc]], weight[arc]))
    return low, high


@helper
def _jump(mode: int, arcs: Arcs, now: Array, low: int, high: int) -> int:
    """Follow the jumps, which only lead to higher states, and give the window's new end."""
    begin, end = _bisect(arcs.source, 0, arcs.first[1], low), arcs.first[1]
    source, target, weight = arcs.source[begin:end], arcs.target[begin:end], arcs.weight[begin:end]
    for arc in range(len(target)):
        if source[arc] >= high:
            break
        if now[source[arc]] != zero(mode):
            while high <= target[arc]:
                now[high] = zero(mode)
                high += 1
            now[target[arc]] = plus(mode, now[target[arc]], times(mode, now[source[arc]], weight[arc]))
    return high


@helper
def _rescale(now: Array, low: int, high: int) -> tuple[float, bool]:
    """Divide by the sum and drop what is tiny. Gives the sum, and whether anything was dropped."""
    window, scale, dropped = now[low : max(low, high)], 0.0, 0
    for state in range(len(window)):
        scale += window[state]
    if scale == 0:
        return 1.0, False
    factor, least = 1 / scale, max(scale, 1.0) * _TINY
    for state in range(len(window)):
        dropped += (window[state] > 0) & (window[state] < least)
        window[state] = 0.0 if window[state] < least else window[state] * factor
    return scale, dropped > 0


@helper
def _backward(mode: int, arcs: Arcs, string: Array, weight: float, trellis: _Trellis, sums: _Sums) -> None:
    """Add a string's counts. Backward values are divided by the total, so that products are posteriors."""
    states, last = len(arcs.final), len(string)
    for position in range(last, -1, -1):
        low, high = trellis.low[position], trellis.high[position]
        ahead, now = trellis.values[position * states :], trellis.behind[position % 2 * states :]
        if position == last:
            ending = _ending(mode, arcs, ahead, low, high)
            for state in range(low, high):
                now[state] = arcs.final[state] / ending if mode == SCALED else arcs.final[state] - ending
                sums.final[state] += weight * plain(mode, times(mode, ahead[state], now[state]))
        else:
            clear(mode, now, low, high)
            after = trellis.behind[(position + 1) % 2 * states :]
            window = trellis.low[position + 1], trellis.high[position + 1]
            span = _leaving(arcs, string[position], low, high)
            _retrace(mode, arcs, span, window, ahead, after, now, weight, sums)
        _retrace(mode, arcs, _leaving(arcs, -1, low, high), (low, high), ahead, now, now, weight, sums)
        if mode == SCALED:
            factor = 1 / trellis.scale[position]
            for state in range(low, high):
                now[state] = now[state] * factor if ahead[state] else 0.0


@helper
def _retrace(
    mode: int,
    arcs: Arcs,
    span: tuple[int, int],
    window: tuple[int, int],
    ahead: Array,
    after: Array,
    now: Array,
    repeats: float,
    sums: _Sums,
) -> None:
    """Go backward along those of some arcs that lead into a window, and count them."""
    (begin, end), (low, high) = span, window
    source, target, weight = arcs.source[begin:end], arcs.target[begin:end], arcs.weight[begin:end]
    counted = sums.arcs[begin:end]
    for arc in range(len(target) - 1, -1, -1):
        if low <= target[arc] < high:
            onward = times(mode, weight[arc], after[target[arc]])
            now[source[arc]] = plus(mode, now[source[arc]], onward)
            counted[arc] += repeats * plain(mode, times(mode, ahead[source[arc]], onward))


@helper
def _ending(mode: int, arcs: Arcs, now: Array, low: int, high: int) -> float:
    ending = zero(mode)
    for state in range(low, high):
        ending = plus(mode, ending, times(mode, now[state], arcs.final[state]))
    return ending


@helper
def _leaving(arcs: Arcs, symbol: int, low: int, high: int) -> tuple[int, int]:
    """The range of the arcs that carry a symbol and leave a window."""
    end = arcs.first[symbol + 2]
    begin = _bisect(arcs.source, arcs.first[symbol + 1], end, low)
    return begin, _bisect(arcs.source, begin, end, high)


@helper
def _bisect(values: Array, begin: int, end: int, sought: int) -> int:
    if begin == end or values[begin] >= sought:
        return begin
    if values[end - 1] < sought:
        return end
    while begin < end:
        middle = (begin + end) >> 1
        begin, end = (middle + 1, end) if values[middle] < sought else (begin, middle)
    return begin
