"""The default networks of a reader of ink. They and their rows grow with the data."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.random import Generator

from patrec.ink.features import ASPECTS
from patrec.training.ink.rows import GroupTable, MarkedInk
from patrec_base import Array, InputError
from patrec_stat import Scorer, make_detector, scorer_of

_ROWS_A_SYMBOL = 40
_FEWEST_ROWS, _MOST_ROWS = 15_000, 1_500_000
_WIDEST_SPECIALIST = 256


@dataclass(frozen=True, eq=False)
class Lessons:
    """Rows of features, and for each its index into `classes`."""

    rows: Array
    labels: Array
    classes: Array
    epochs: int

    @classmethod
    def of(cls, lines: Sequence[MarkedInk], effort: float, rng: Generator, most: int = _MOST_ROWS) -> Self:
        """Where more rows are wanted than `most`, they are gone through several times."""
        if not (symbols := sum(len(line.symbols) for line in lines)):
            raise InputError(
                "no label could be matched with its strokes: each symbol needs a stroke of its own"
            )
        wanted = effort * np.clip(_ROWS_A_SYMBOL * symbols, _FEWEST_ROWS, 2 * _MOST_ROWS)
        table = GroupTable(lines, rng)
        rows, labels = table.rows(int(min(wanted, most)), rng)
        return cls(rows, labels, table.classes, max(1, round(wanted / len(rows))))

    def network(self, rng: Generator, widest: int = 768) -> Scorer:
        count = len(self.rows)
        width = min(widest, 768 if count > 1_000_000 else 384 if count > 100_000 else 192)
        network = make_detector(
            "mlp",
            hidden=(width, width // 2),
            anneal=True,
            # The rate falls in steps, and few rows would make only one.
            epochs=max(self.epochs, 4 if count < 100_000 else 1),
            batch_size=256,
            calibrate=False,
            random_state=int(rng.integers(2**31)),
        ).fit(self.rows, self.labels)
        return replace(scorer_of(network), classes_=self.classes[np.unique(self.labels)])

    def specialists(self, alphabet: Sequence[str], rng: Generator) -> tuple[Scorer, ...]:
        """A small network for each aspect, which sees only the groups that are symbols."""
        kept = np.flatnonzero(np.isin(self.classes, alphabet)[self.labels])
        labels = self.labels[kept]
        return tuple(
            replace(self, rows=self.rows[np.ix_(kept, columns)], labels=labels).network(
                rng, _WIDEST_SPECIALIST
            )
            for columns in (ASPECTS if np.ptp(labels) else ())
        )
