"""The distance detector, the prototypes' primitives, and the search for the prototypes that a figure fits."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from patrec.classes.prototypes.cyclic import align_rings
from patrec.classes.prototypes.shortlists import shortlist
from patrec.classes.shapes.views import Shape, View
from patrec_base import Array

RING = 16.0
"""In nats: what a whole ring costs if each step lies at a distance of 1 from its symbol."""
GAP = 0.6
"""The distance that an insertion or a deletion counts as."""
LOOK = 0.18
"""The weight of the distance between looks, beside the mean distance between steps."""

# How many prototypes are laid rigidly on a figure; how many are then aligned; and how many classes at least.
_GLANCED, _ALIGNED, _CLASSES = 400, 10, 6
_HARMONICS = 14


class Probe(NamedTuple):
    """A figure in the detector's own terms, where distances are Euclidean."""

    views: Sequence[View]
    """As it is, and in a mirror if mirrors are tried."""
    steps: Array
    """Shape (views, steps, dimensions)."""
    look: Array


class Detector(NamedTuple):
    steps: int
    mirrors: bool
    of_steps: Array
    of_looks: Array
    """Each a matrix that projects the first so many features."""

    def probe(self, shape: Shape, views: Sequence[View] = ()) -> Probe:
        """`views` spares the work of making them again."""
        count = 1 + self.mirrors
        views = views[:count] or [shape.view(self.steps, bool(one)) for one in range(count)]
        steps = np.array([view.steps[:, : len(self.of_steps)] for view in views]) @ self.of_steps
        return Probe(views, steps, shape.look[: len(self.of_looks)] @ self.of_looks)


class Glance(NamedTuple):
    """Some prototypes, each laid on a figure step for step, where it fits best."""

    prototypes: Array
    views: Array
    shifts: Array
    """The symbol that lies on the first step."""
    entries: Array
    """The cost of the look."""
    costs: Array
    """Of the look and the steps."""


class Match(NamedTuple):
    """The best parse of a figure as one prototype."""

    cost: float
    prototype: int
    view: int
    start: int
    entry: float
    reading: Array
    """The cost of each step as each symbol, in the shape (symbols, steps)."""


@dataclass(frozen=True, eq=False)
class Bank:
    detector: Detector
    symbols: Array
    """Shape (prototypes, steps, dimensions)."""
    looks: Array
    owners: Array
    weights: Array
    """Of each prototype's rule."""

    @classmethod
    def of(cls, detector: Detector, probes: Sequence[Probe], owners: Array) -> Self:
        # Half precision is what a model file holds.
        symbols = np.array([probe.steps[0] for probe in probes], np.float16).astype(np.float32)
        return cls(
            detector, symbols, np.array([probe.look for probe in probes]), owners, np.ones(len(owners))
        )

    def __len__(self) -> int:
        return len(self.owners)

    @property
    def gap(self) -> float:
        return GAP * RING / self.detector.steps

    def glance(self, probe: Probe, allowed: Array) -> Glance:
        """At the allowed prototypes that look most alike. The FFT tries all shifts at once."""
        entries = np.where(allowed, LOOK * RING * np.linalg.norm(self.looks - probe.look, axis=1), np.inf)
        chosen, steps = shortlist(entries, self.owners, _GLANCED, _GLANCED), self.detector.steps
        spectra, energies = self._spectra
        own = np.fft.rfft(probe.steps, axis=1)[:, :_HARMONICS].conj().transpose(1, 2, 0)
        products = np.fft.irfft((spectra[:, chosen] @ own).transpose(1, 2, 0), steps)
        squares = np.square(probe.steps).sum(axis=(1, 2))[:, None] - 2 * products
        squares = squares.reshape(len(chosen), len(probe.steps) * steps)
        distances = np.sqrt(np.maximum(energies[chosen] + squares.min(axis=1), 0) / steps)
        views, shifts = np.divmod(squares.argmin(axis=1), steps)
        return Glance(chosen, views, shifts, entries[chosen], entries[chosen] + RING * distances)

    def matches(self, probe: Probe, allowed: Array) -> list[Match]:
        """With the few allowed prototypes that fit best at a glance. The cheapest comes first."""
        if not allowed.any():
            return []
        glance = self.glance(probe, allowed)
        handicaps = -np.log(self.weights[glance.prototypes])
        best = shortlist(glance.costs + handicaps, self.owners[glance.prototypes], _ALIGNED, _CLASSES)
        prototypes, views, _, entries, _ = (column[best] for column in glance)
        symbols, steps = self.symbols[prototypes], probe.steps[views]
        squares = np.square(symbols).sum(axis=2)[..., None] + np.square(steps).sum(axis=2)[:, None]
        squares -= 2 * symbols @ steps.transpose(0, 2, 1)
        readings = np.sqrt(np.maximum(squares, 0)).astype(float) * (RING / self.detector.steps)
        costs, starts = align_rings(readings, self.gap)
        columns = (
            column.tolist()
            for column in (costs + entries + handicaps[best], prototypes, views, starts, entries)
        )
        return sorted(map(Match, *columns, readings), key=lambda match: match.cost)

    @cached_property
    def _spectra(self) -> tuple[Array, Array]:
        spectra = np.fft.rfft(self.symbols, axis=1)[:, :_HARMONICS].transpose(1, 0, 2)
        return np.ascontiguousarray(spectra), np.square(self.symbols).sum(axis=(1, 2))
