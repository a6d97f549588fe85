"""Rows for a detector of stroke groups: right and wrong groups of marked ink, written anew for each copy."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from patrec.ink.features import describe, surroundings
from patrec.ink.groups import MOST_IN_SYMBOL, candidates, padded
from patrec.ink.line import InkLine
from patrec.models import NOT_A_SYMBOL
from patrec.training.ink.distortion import Writing
from patrec_base import Array, InputError
from patrec_base.progress import track
from patrec_syntax.parsing.failure import either

# Wrong groups far outnumber right ones, and the more symbols they touch, the easier they are to tell.
_WRONG_KEPT = (0.5, 0.3, 0.08)
_SHARE_DELAYED = 0.1
_BATCH = 20_000


@dataclass(frozen=True, eq=False)
class MarkedInk:
    """A line, and the label of each group of its strokes that is a symbol."""

    line: InkLine
    symbols: dict[tuple[int, ...], str]
    is_level: bool = False
    """Whether it is written as one line. Marked ink without a label may have indices or fractions."""

    @property
    def label(self) -> tuple[str, ...]:
        return tuple(self.symbols.values())


class GroupTable:
    """The groups of many lines, numbered as if the lines were one."""

    def __init__(self, lines: Sequence[MarkedInk], rng: Generator) -> None:
        _check_lengths(lines)
        members, around, owners, labels, chances = list[Array](), list[Array](), [], [], []
        first = 0
        lines = [_delayed(marked, rng) if rng.random() < _SHARE_DELAYED else marked for marked in lines]
        for marked in track(lines, "Grouping strokes"):
            groups, owner = _labelled_groups(marked)
            own = padded(list(groups))
            for rows, numbers in ((members, own), (around, surroundings(marked.line, own))):
                rows.append(np.where(numbers < 0, -1, numbers + first).astype(np.int32))
            owners.append(np.array(owner) + first)
            labels += [label for label, _ in groups.values()]
            chances += [chance for _, chance in groups.values()]
            first += len(marked.line)
        self._members, self._around = np.concatenate(members), np.concatenate(around)
        self.classes, self._labels, counts = np.unique(labels, return_inverse=True, return_counts=True)
        # Common symbols are thinned out, so that more of the rows go to the rare ones.
        is_symbol = self.classes != NOT_A_SYMBOL
        kept = np.sqrt(np.median(counts[is_symbol]) / counts).clip(max=1)
        kept[~is_symbol] = np.average(kept[is_symbol], weights=counts[is_symbol])
        self._chances = np.array(chances) * kept[self._labels]
        is_right = is_symbol[self._labels]
        self._writing = Writing(
            np.concatenate([marked.line.points for marked in lines]),
            np.repeat(np.arange(len(lines)), [len(marked.line) for marked in lines]),
            np.unique(np.concatenate(owners), return_inverse=True)[1],
            self._members[is_right],
            self._labels[is_right],
        )

    def rows(self, count: int, rng: Generator) -> tuple[Array, Array]:
        """About so many rows, from one copy of the ink or more, and their indices into `classes`."""
        copies = max(1, round(count / self._chances.sum()))
        chosen = [np.flatnonzero(rng.random(len(self._chances)) < self._chances) for _ in range(copies)]
        width = describe(self._writing.points, self._members[:1], self._around[:1]).shape[1]
        rows, done = np.empty((sum(map(len, chosen)), width), np.uint8), 0
        for kept in track(chosen, "Distorting ink"):
            points = self._writing.rewritten(rng)
            for batch in np.array_split(kept, len(kept) // _BATCH + 1):
                rows[done : done + len(batch)] = self._described(points, batch)
                done += len(batch)
        return rows, self._labels[np.concatenate(chosen)]

    def _described(self, points: Array, batch: Array) -> Array:
        """Only the lines that the batch is from are measured."""
        line = self._writing.line
        low, high = line.searchsorted(line[self._members[batch[[0, -1]], 0]] + [0, 1])
        return describe(
            points[low:high], *((table[batch] - low).clip(-1) for table in (self._members, self._around))
        )


def _check_lengths(lines: Sequence[MarkedInk]) -> None:
    """Warn of symbols that never fit in a group. Raises InputError if none does."""
    symbols = [(label, len(group)) for marked in lines for group, label in marked.symbols.items()]
    learned = {label for label, strokes in symbols if strokes <= MOST_IN_SYMBOL}
    if lost := sorted({label for label, _ in symbols} - learned):
        message = (
            f"a reader's symbols have at most {MOST_IN_SYMBOL} strokes, so it cannot learn "
            f"{either(lost)}; for single characters, train without `--reader`"
        )
        if not learned:
            raise InputError(message)
        warnings.warn(message, stacklevel=2)


def _labelled_groups(marked: MarkedInk) -> tuple[dict[tuple[int, ...], tuple[str, float]], list[int]]:
    """Each group's label and its chance to be in a copy; and for each stroke, the first of its symbol."""
    owner = list(range(len(marked.line)))
    groups = {group: (label, 1.0) for group, label in marked.symbols.items() if len(group) <= MOST_IN_SYMBOL}
    for group in marked.symbols:
        for stroke in group:
            owner[stroke] = group[0]
    known = {stroke for group in marked.symbols for stroke in group}
    for group in candidates(marked.line):
        if known.issuperset(group):
            touched = len({owner[stroke] for stroke in group})
            groups.setdefault(group, (NOT_A_SYMBOL, _WRONG_KEPT[min(touched, len(_WRONG_KEPT)) - 1]))
    return groups, owner


def _delayed(marked: MarkedInk, rng: Generator) -> MarkedInk:
    """With the last strokes of some symbols put off to the end, as dots and bars often are."""
    late = [group[-1] for group in marked.symbols if len(group) > 1 and rng.random() < 0.4]
    order = np.argsort(np.isin(np.arange(len(marked.line)), late), kind="stable")
    places = order.argsort().tolist()
    symbols = {tuple(places[stroke] for stroke in group): label for group, label in marked.symbols.items()}
    return MarkedInk(replace(marked.line, points=marked.line.points[order]), symbols)
