"""The lattice: an acyclic graph of scored arcs, and the one form in which parsers read strings."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from patrec_base import Array, InputError, Kernel
from patrec_syntax.inputs.scores import LARGEST, as_numbers, as_text, in_order, require_finite

SKIP = -1
"""The label of an arc that carries no symbol."""


@dataclass(frozen=True, eq=False, repr=False)
class Lattice:
    """Every path from node 0 to node `last` is one way to read the input. Arcs are sorted by start.

    Build one with `from_symbols`, `from_probs`, `from_arcs`, `from_spans` or `from_ctc`.

    >>> lattice = Lattice.from_probs([[0.6, 0.4], [0.1, 0.9]], "ab")
    >>> lattice.symbols_of(lattice.best_path())
    ['a', 'b']
    """

    last: int
    starts: Array
    ends: Array
    labels: Array
    """Each arc's index into `alphabet`, or `SKIP`."""
    logps: Array
    alphabet: tuple[str, ...]
    spans: Array
    """Shape (arcs, 2): where each arc lies in the input's own terms, such as characters of text."""
    places: Array | None = None
    """One row an arc, where the input has more to say than `spans`: the box in an image, for example."""
    text: str | None = None

    _BY_ARC: ClassVar[tuple[str, ...]] = "starts", "ends", "labels", "logps", "spans", "places"

    @classmethod
    def from_symbols(cls, symbols: Iterable[object]) -> "Lattice":
        """One path, one arc a symbol."""
        return cls.from_labels(*numbered(symbols))

    @classmethod
    def from_labels(
        cls, alphabet: tuple[str, ...], labels: Array, spans: Array | None = None, text: str | None = None
    ) -> "Lattice":
        """The same, from each symbol's index in `alphabet`, and perhaps its place in a text."""
        nodes = np.arange(len(labels) + 1, dtype=np.int32)
        starts, ends = nodes[:-1], nodes[1:]
        spans = np.array([starts, ends]).T if spans is None else spans
        return cls(len(labels), starts, ends, labels, np.zeros(len(labels)), alphabet, spans, text=text)

    @classmethod
    def from_probs(cls, matrix: ArrayLike, alphabet: Iterable[object]) -> "Lattice":
        """One row of probabilities a position, one column a symbol of `alphabet`. A zero gives no arc."""
        probabilities = as_numbers(matrix)
        if (probabilities < 0).any():
            raise InputError("probabilities cannot be negative; for logs, pass np.exp(matrix)")
        names, columns = numbered(in_order(alphabet))
        _require_shape(probabilities, len(probabilities), len(columns))
        probabilities = probabilities.reshape(len(probabilities), len(columns))
        require_finite(np.log1p(probabilities.max(initial=0)))
        # A dense lattice is large, so its arrays are made once each, and the spans are its starts and ends.
        kept = probabilities > 0
        logps, labels = (
            probabilities[kept].astype(np.float64, copy=False),
            np.broadcast_to(columns, kept.shape)[kept],
        )
        nodes = np.arange(len(kept), dtype=np.int32) + np.array([[0], [1]], np.int32)
        spans = nodes.repeat(kept.sum(axis=1), axis=1)
        return cls(len(kept), spans[0], spans[1], labels, np.log(logps, out=logps), names, spans.T)

    @classmethod
    def from_spans(
        cls, spans: ArrayLike, logps: ArrayLike, alphabet: Iterable[object], places: ArrayLike | None = None
    ) -> "Lattice":
        """Overlapping segments: a (start, end) pair, a row of log probabilities and perhaps a place for each.

        A column that `alphabet` names None holds the score of skipping the segment.
        """
        names, columns = numbered(in_order(alphabet))
        spans, logps = _spans(spans), as_numbers(logps)
        _require_shape(logps, len(spans), len(columns))
        if places is not None and np.shape(places)[:1] != (len(spans),):
            raise InputError(f"`places` needs one row for each of the {len(spans)} segments")
        rows, labels = np.repeat(np.arange(len(spans)), len(columns)), np.tile(columns, len(spans))
        return cls.assembled(spans, rows, labels, logps.ravel(), names, places)

    @classmethod
    def from_arcs(cls, arcs: Iterable[tuple[float, float, object, float]]) -> "Lattice":
        """Arcs as (start, end, symbol or None, logp). Paths lead from the lowest node to the highest."""
        try:
            listed = [((start, end), symbol, logp) for start, end, symbol, logp in arcs]
        except (TypeError, ValueError):
            raise InputError(
                "an arc is (start, end, symbol or None, logp), and a lattice a list of them"
            ) from None
        spans, symbols, scores = zip(*listed, strict=True) if listed else ((), (), ())
        if (logps := as_numbers(scores)).ndim != 1:
            raise InputError("an arc has one score, its log probability")
        alphabet, labels = numbered(symbols)
        return cls.assembled(_spans(spans), np.arange(len(listed)), labels, logps, alphabet)

    @staticmethod
    def from_ctc(scores: ArrayLike, alphabet: Iterable[object], blank: int = 0) -> "Lattice":
        """The output of a CTC network for one line: probabilities, their logs or logits, one row a frame.

        `alphabet` names every column, the blank's too. Each alignment is one path, and spans count frames.
        """
        from patrec_syntax.inputs.frames import Frames

        return Frames(scores, alphabet, blank)

    @classmethod
    def assembled(
        cls,
        spans: Array,
        rows: Array,
        labels: Array,
        logps: Array,
        alphabet: tuple[str, ...],
        places: ArrayLike | None = None,
    ) -> "Lattice":
        """Arc `a` lies over `spans[rows[a]]`."""
        logps = logps.astype(np.float64, copy=False)
        require_finite(logps)
        nodes, numbers = np.unique(spans, return_inverse=True)
        starts, ends = numbers.reshape(-1, 2).astype(np.int32).T
        kept = np.flatnonzero(logps > -LARGEST)
        kept = kept[np.argsort(starts[rows[kept]], kind="stable")]
        rows = rows[kept]
        located = None if places is None else np.asarray(places)[rows]
        last = max(len(nodes) - 1, 0)
        return cls(last, starts[rows], ends[rows], labels[kept], logps[kept], alphabet, spans[rows], located)

    def __repr__(self) -> str:
        return f"<Lattice of {self.last + 1} nodes and {len(self.labels)} arcs>"

    def symbols_of(self, arcs: Sequence[int] | Array) -> list[str]:
        """The symbols on some arcs, without those that carry none."""
        return [self.alphabet[label] for label in self.labels[arcs].tolist() if label != SKIP]

    def select(self, arcs: Array | slice) -> Self:
        """The same nodes with only these arcs, given as a mask, indices or a slice."""
        columns = ((name, getattr(self, name)) for name in self._BY_ARC)
        return replace(self, **{name: column[arcs] for name, column in columns if column is not None})

    def narrowed(self, wanted: Array) -> "Lattice":
        """At least the best path and all whose labels are `wanted`, a mask with `SKIP` at its end.

        This spares a lattice that makes its arcs on demand from making them all.
        """
        return self

    def best_ahead(self) -> Array:
        """For each node, the score of the best path from it to the last."""
        return best_to_end(self.last, self.starts, self.ends, self.logps)

    def best_path(self) -> list[int]:
        """The arcs of the best path when no grammar has a say. Empty if there is no path."""
        ahead = self.best_ahead()
        on_best = np.flatnonzero(self.logps + ahead[self.ends] == ahead[self.starts])[::-1]
        leaving = dict(zip(self.starts[on_best].tolist(), on_best.tolist(), strict=True))
        path, node = [], 0
        while node != self.last and ahead[0] > -np.inf:
            path.append(leaving[node])
            node = int(self.ends[path[-1]])
        return path

    def pruned(self, beam: float) -> "Lattice":
        """Only the arcs that lie on a path within `beam` nats of the best."""
        ahead = self.best_ahead()
        order = np.argsort(-self.ends, kind="stable")
        mirrored = self.last - self.ends[order], self.last - self.starts[order]
        behind = best_to_end(self.last, *mirrored, self.logps[order])[::-1]
        return self.select(behind[self.starts] + self.logps + ahead[self.ends] >= ahead[0] - beam)


class LazyLattice(Lattice):
    """A lattice that is kept in a smaller form. Whoever asks for its arcs gets those of `_written_out`."""

    def __getattr__(self, name: str) -> Any:
        if name in Lattice.__dataclass_fields__:
            return getattr(self._written_out, name)
        raise AttributeError(name)

    @property
    def places(self) -> Array | None:
        places: Array | None = self._written_out.places
        return places

    def select(self, arcs: Array | slice) -> Any:
        return self._written_out.select(arcs)


def best_to_end(last: int, starts: Array, ends: Array, logps: Array) -> Array:
    """Viterbi's backward scores, for arcs sorted by start."""
    best = np.full(last + 1, -np.inf)
    best[last] = 0.0
    _backward(starts, ends, logps, best, work=len(starts) / 3)
    return best


@Kernel
def _backward(starts: Array, ends: Array, logps: Array, best: Array) -> None:
    for arc in range(len(starts) - 1, -1, -1):
        best[starts[arc]] = max(best[starts[arc]], logps[arc] + best[ends[arc]])


def numbered(symbols: Iterable[object]) -> tuple[tuple[str, ...], Array]:
    """The distinct symbols as text, and each symbol's index among them."""
    numbers: dict[str, int] = {}
    labels = [
        SKIP
        if symbol is None
        else numbers.setdefault(symbol if type(symbol) is str else as_text(symbol), len(numbers))
        for symbol in symbols
    ]
    return tuple(numbers), np.array(labels, np.int32)


def _require_shape(scores: Array, rows: int, columns: int) -> None:
    if scores.shape != (rows, columns) and (rows or scores.size):
        raise InputError(
            f"the scores have shape {scores.shape}, but need one row a position or segment"
            f" and one column for each of the alphabet's {columns} symbols"
        )


def _spans(pairs: ArrayLike) -> Array:
    try:
        spans = np.asarray(pairs)
    except ValueError:
        spans = np.array(None)
    if not spans.size:
        return np.zeros((0, 2), np.int64)
    if spans.shape[1:] != (2,) or spans.dtype.kind not in "iuf" or not (spans[:, 0] < spans[:, 1]).all():
        raise InputError("a lattice's nodes are numbers, and each arc ends at a higher one than it starts")
    if spans.dtype.kind != "i" and not (np.abs(spans) < (2**63 if spans.dtype.kind == "u" else 2**53)).all():
        raise InputError(
            "a lattice's nodes are integers of 64 bits, or floats small enough to tell whole numbers apart"
        )
    return spans if spans.dtype.kind == "f" else spans.astype(np.int64, copy=False)
