"""The output of a network trained with connectionist temporal classification (CTC), as a lattice.

An alignment takes one column in each frame. It spells one symbol for each run of a column, and none for the
blank, so a doubled letter needs a blank between its halves. The arcs for all alignments are many, and a
grammar needs few of them, so only the scores are kept and arcs are written out on demand.
"""

import math
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from patrec_base import Array, InputError
from patrec_syntax.inputs.alignments import Alignments, write_out
from patrec_syntax.inputs.lattice import SKIP, Lattice, LazyLattice, numbered
from patrec_syntax.inputs.scores import LARGEST, as_numbers, as_text, in_order, require_finite

_ROUNDING = 0.01
"""Frames whose probabilities sum to 1 this closely are left as they are, and others are normalised."""
_NEGLIGIBLE = 1e-6
"""Rounding may leave a probability this far below 0."""
_BLANKS = "", "blank", "<blank>", "[blank]"

_latest_names: tuple[list[str], tuple[str, ...]] = [], ()
"""An engine sends the same list of thousands with each line, and comparing it is quicker than checking it."""


class Frames(LazyLattice):
    """What `Lattice.from_ctc` returns. `boxes` may give each frame's (left, top, right, bottom).

    >>> frames = Frames([[0.1, 0.9], [0.2, 0.8], [0.7, 0.3], [0.4, 0.6]], "-a")
    >>> frames.symbols_of(frames.best_path())
    ['a', 'a']
    """

    names: tuple[str, ...]
    """The symbol of each column."""
    blank: int
    length: int
    boxes: Array | None
    likeliest: Array
    """The best column of each frame."""
    _values: Array
    _are_logs: bool
    _offsets: Array

    def __init__(
        self, scores: ArrayLike, alphabet: Iterable[object], blank: int = 0, boxes: Array | None = None
    ) -> None:
        names = _names(alphabet)
        values = _table(scores, len(names))
        _require_blank(blank, names)
        likeliest = values.argmax(axis=1)
        highest = values[np.arange(len(values)), likeliest]
        require_finite(highest)
        are_logs = not _mend(values, highest)
        vars(self).update(
            names=names,
            blank=int(blank) % len(names),
            length=len(values),
            boxes=boxes,
            likeliest=likeliest,
            _values=values,
            _are_logs=are_logs,
            _offsets=_log_sums(values, highest, are_logs),
        )

    def __repr__(self) -> str:
        return f"<Lattice of {self.length} CTC frames and {len(self.names)} columns>"

    @property
    def alphabet(self) -> tuple[str, ...]:
        return self._numbered[0]

    def narrowed(self, wanted: Array) -> Lattice:
        columns = np.flatnonzero(wanted[self._numbered[1]])
        kept = np.zeros(self._values.shape, np.bool_)
        kept[:, columns] = kept[np.arange(len(kept)), self.likeliest] = True
        return self.alignments(*kept.nonzero())

    def symbols_in(self, columns: Iterable[int]) -> list[str | None]:
        """What the columns spell: None for the blank, and for a column without a name."""
        return [None if column == self.blank else self.names[column] or None for column in columns]

    def logs(self, columns: Array) -> Array:
        """The log probabilities in some columns, one row a frame."""
        return self._as_logs(self._values.take(columns, axis=1), self._offsets[:, None])

    def beside_greedy(self, alignment: Array) -> Alignments:
        """Two arcs a frame: the even ones follow the best columns, and the odd ones follow `alignment`.

        A symbol stands on the likeliest frame of its run, and its span is the whole run.
        """
        columns = np.array([self.likeliest, alignment]).T.ravel()
        starts = np.arange(len(columns), dtype=np.int32) >> 1
        logps = self._as_logs(self._values[starts, columns], self._offsets[starts])
        symbols: list[str | None] = [None] * len(columns)
        column_of, logp_of = [*columns.tolist(), -1, -1], logps.tolist()
        firsts, ends = starts.tolist(), (starts + 1).tolist()
        for side in (0, 1):
            first = peak = side
            for arc in range(side + 2, len(column_of), 2):
                if column_of[arc] != (column := column_of[first]):
                    if column != self.blank:
                        symbols[peak], firsts[peak], ends[peak] = (
                            self.names[column] or None,
                            first // 2,
                            arc // 2,
                        )
                    first = peak = arc
                elif logp_of[arc] > logp_of[peak]:
                    peak = arc
        spans = np.array([firsts, ends], np.int32).T
        alphabet, labels = numbered(symbols)
        arcs = starts, starts + 1, labels, logps, alphabet, spans, self._places(spans)
        return Alignments(self.length, *arcs, frames=starts, columns=columns)

    def alignments(self, frames: Array, columns: Array) -> Alignments:
        """The alignments that keep to these entries of the scores, which are in the order of the rows."""
        logps = self._as_logs(self._values[frames, columns], self._offsets[frames])
        possible = logps > -np.inf
        entries = frames[possible], columns[possible], logps[possible]
        lattice = write_out(*entries, self.length, self.symbols_in)
        return replace(lattice, places=self._places(lattice.spans))

    @cached_property
    def _numbered(self) -> tuple[tuple[str, ...], Array]:
        return numbered(self.symbols_in(range(len(self.names))))

    @cached_property
    def _written_out(self) -> Alignments:
        lattice = self.alignments(*np.indices(self._values.shape).reshape(2, -1))
        # A column that is impossible throughout has no arcs, but its symbol is in the alphabet.
        labels = np.where(lattice.labels == SKIP, SKIP, self._numbered[1][lattice.columns])
        return replace(lattice, alphabet=self.alphabet, labels=labels)

    def _as_logs(self, values: Array, offsets: Array) -> Array:
        with np.errstate(divide="ignore"):
            logs: Array = (values if self._are_logs else np.log(values, dtype=np.float64)) - offsets
        return logs

    def _places(self, spans: Array) -> Array | None:
        if self.boxes is None:
            return None
        first, last = self.boxes[spans[:, 0]], self.boxes[spans[:, 1] - 1]
        return np.hstack([np.minimum(first, last)[:, :2], np.maximum(first, last)[:, 2:]])


def _names(alphabet: Iterable[object]) -> tuple[str, ...]:
    global _latest_names
    listed, checked = _latest_names
    if isinstance(alphabet, list) and alphabet == listed:
        return checked
    alphabet = in_order(alphabet)
    names: tuple[Any, ...] = tuple(alphabet.tolist() if isinstance(alphabet, np.ndarray) else alphabet)
    try:
        "".join(names)  # The quickest test that thousands of names are all text already.
    except TypeError:
        return tuple("" if name is None else as_text(name) for name in names)
    if isinstance(alphabet, list):
        _latest_names = list(names), names
    return names


def _table(scores: Any, columns: int) -> Array:
    """A copy of the scores, since an engine may use its buffer again before a lazy answer is asked for."""
    values = as_numbers(scores).copy("C")
    if values.shape == (0,) or (values.ndim == 3 and 1 in values.shape[:2]):
        values = values.reshape(math.prod(values.shape[:2]), values.shape[-1] or columns)
    if values.ndim != 2 or values.shape[1] != columns or not columns:
        raise InputError(
            f"the scores have shape {values.shape}, but need one row a frame of one line, and one column"
            f" for each of the alphabet's {columns} names; the blank has a name too, such as ''"
        )
    return values


def _require_blank(blank: int, names: tuple[str, ...]) -> None:
    if not isinstance(blank, Integral) or not -len(names) <= blank < len(names):
        raise InputError(f"`blank` is the number of one of the {len(names)} columns, not {blank!r}")
    # PyTorch and PaddleOCR put the blank first, and TensorFlow's decoders last.
    name, other = names[blank], 0 if blank % len(names) else -1
    if len(name) == 1 and name.isascii() and name.isalnum() and names[other].lower() in _BLANKS:
        raise InputError(
            f"the blank's column is named {name!r} and another {names[other]!r}:"
            f" pass blank={other}, or give the blank no name"
        )


def _mend(values: Array, highest: Array) -> bool:
    """Whether the scores are probabilities. What stands for "impossible" is made exactly that, in place."""
    lowest = float(values.min(initial=0))
    if lowest < -LARGEST and values.dtype == np.float64:
        values[values < -LARGEST] = highest[highest < -LARGEST] = -np.inf
    if lowest < -_NEGLIGIBLE or not 0 < highest.max(initial=0) <= 1 + _ROUNDING:
        return False
    if lowest < 0 and (np.abs(values.sum(axis=1) - 1) < _ROUNDING).all():
        values[values < 0], lowest = 0, 0
    return lowest == 0


def _log_sums(values: Array, highest: Array, are_logs: bool) -> Array:
    """What to take from each frame's logs, so that its probabilities sum to 1."""
    shifts = np.where(highest > -np.inf, highest, 0) if are_logs else 0
    shares = np.exp(values - np.reshape(shifts, (-1, 1))) if are_logs else values
    sums = shares @ np.ones(shares.shape[1], shares.dtype)  # Several times as fast as `sum`.
    logs = np.log(np.where(sums > 0, sums, 1), dtype=np.float64) + shifts
    return np.zeros(len(logs)) if (np.abs(logs) < _ROUNDING).all() else logs
