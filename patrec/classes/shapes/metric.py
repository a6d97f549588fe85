"""Learning the detector's distance: Fisher's criterion, on the differences between aligned figures.

A direction counts if a figure differs more along it from the nearest of other classes than from the nearest
of its own. Which are nearest depends on the distance, so the two are found by turns.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.linalg import eigh

from patrec.classes.shapes.bank import Bank, Detector, Glance
from patrec.classes.shapes.views import TURNED_LOOK_FEATURES, UPRIGHT_STEP_FEATURES, Shape, View
from patrec_base import Array
from patrec_base.progress import track

_DIMENSIONS, _NEIGHBOURS, _ROUNDS = 24, 5, 2
_NOISE = 2e-4
"""The variance that any feature has from pixels alone."""


class Pose(NamedTuple):
    """What makes no difference to a figure's class."""

    turns: bool
    mirrors: bool
    words: str


POSES = (
    Pose(True, True, "turned or mirrored in any way"),
    Pose(True, False, "turned in any way but not mirrored"),
    Pose(False, False, "upright"),
)


class Study:
    """Some examples with both their views, and what can be learned by laying each on the others."""

    def __init__(self, shapes: Sequence[Shape], owners: Array, steps: int) -> None:
        self._shapes, self._owners, self._steps = shapes, owners, steps
        self._views: list[list[View]] = [[shape.view(steps), shape.view(steps, True)] for shape in shapes]

    def detector(self, pose: Pose) -> tuple[Detector, Array]:
        """With it comes, for each example, whether the nearest other one is of its class."""
        steps = np.array([[view.steps for view in views] for views in self._views])
        looks = np.array([shape.look for shape in self._shapes])
        if pose.turns:
            steps, looks = steps[..., :-UPRIGHT_STEP_FEATURES], looks[:, :TURNED_LOOK_FEATURES]
        rows = steps[:, 0].reshape(-1, steps.shape[-1])
        detector = Detector(self._steps, pose.mirrors, _standardising(rows), _standardising(looks))
        for _ in range(_ROUNDS):
            glances = self._glances(detector)
            own, rival = (self._differences(glances, steps, looks, is_own) for is_own in (True, False))
            detector = detector._replace(
                of_steps=_discriminating(rows, own[0], rival[0], len(looks)),
                of_looks=_discriminating(looks, own[1], rival[1], len(looks) / 4),
            )
        nearest = [
            one.prototypes[one.costs.argmin()] if len(one.costs) else 0 for one in self._glances(detector)
        ]
        return detector, self._owners[nearest] == self._owners

    def _glances(self, detector: Detector) -> list[Glance]:
        probes = list(map(detector.probe, self._shapes, self._views))
        bank, numbers = Bank.of(detector, probes, self._owners), np.arange(len(probes))
        return [bank.glance(probes[one], numbers != one) for one in track(range(len(probes)), "Comparing")]

    def _differences(
        self, glances: Sequence[Glance], steps: Array, looks: Array, is_own: bool
    ) -> tuple[Array, Array]:
        """Of steps and of looks, between each example and the nearest few of its class, or of others."""
        pairs = []
        for one, glance in enumerate(glances):
            order = glance.costs.argsort()
            order = order[(self._owners[glance.prototypes[order]] == self._owners[one]) == is_own]
            pairs += [
                (one, glance.views[at], glance.prototypes[at], glance.shifts[at])
                for at in order[:_NEIGHBOURS]
            ]
        ones, views, others, shifts = np.array(pairs, int).reshape(-1, 4).T[..., None]
        every_other = np.arange(0, self._steps, 2)
        apart = steps[ones, views, every_other] - steps[others, 0, (every_other + shifts) % self._steps]
        return apart.reshape(-1, steps.shape[-1]), looks[ones[:, 0]] - looks[others[:, 0]]


def _standardising(rows: Array) -> Array:
    return np.diag((len(rows.T) * (rows.var(axis=0) + _NOISE)) ** -0.5).astype(np.float32)


def _discriminating(rows: Array, own: Array, rival: Array, witnesses: float) -> Array:
    """The projection, scaled so that `rows` spread by 1. With few `witnesses`, it leans to standardising."""
    variances, doubt = rows.var(axis=0) + _NOISE, 30 / (30 + witnesses)

    def scatter(differences: Array, usual: float) -> Array:
        seen = differences.T @ differences / max(len(differences), 1)
        lean = doubt if len(differences) else 1.0
        return np.asarray(
            (1 - lean) * (seen + 0.1 * np.diag(seen.diagonal())) + np.diag(lean * usual * variances + _NOISE)
        )

    between = scatter(rival, 0.3) + doubt * np.cov(rows.T, bias=True)
    ratios, directions = eigh(between, scatter(own, 0.3))
    projection = directions[:, -_DIMENSIONS:] * np.sqrt(ratios[-_DIMENSIONS:])
    spread = (rows @ projection).var(axis=0).sum() + 10 * _NOISE * np.square(projection).sum() * doubt
    return np.ascontiguousarray(projection / np.sqrt(spread), np.float32)
