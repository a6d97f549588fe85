"""The `outline` model: a figure's contour as a lattice of sides and corners, for `%closed` grammars.

One detector says what each sharp place may be, and another what kind of side each point lies on. A side runs
from any cut to any later one, and pays for the corners that it passes over.
"""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from patrec.lookup import classes
from patrec.models.archive import read_archive
from patrec.recognition.primitives import ContourLattice
from patrec.shapes.alphabet import ALPHABET, CORNERS, SIDES, SMOOTH
from patrec.shapes.bends import POINTS, SIDE_STEP, Bends
from patrec.shapes.contours import directions
from patrec.shapes.figure import Figure
from patrec.shapes.finding import find_figures
from patrec.shapes.shafts import resampled
from patrec_base import Array, PatrecError
from patrec_stat import unpack
from patrec_stat.scoring.scorer import Scorer
from patrec_syntax import Grammar, Lattice
from patrec_syntax.inputs.lattice import SKIP, best_to_end

GRAMMARS = ("triangle", "rectangle", "circle", "star", "arrow", "cross")

_LEAST = 1e-4
"""No detector is taken to be surer than this."""
_POINTS_A_WITNESS = 10
"""Neighbouring points tell of the same bend, so this many count as one."""
_JOIN, _BEAM = 0.7, 20.0
"""In nats: the cost of two sides that meet without a corner, and how unlikely a reading may be."""
_TWIN = 2.0
"""In nats: the most that it costs to pass over one of two candidates on the same round corner."""
_BOW, _BOW_DEVIATION = 0.06, 0.035
"""In shares of its length: how far a line may bow for nothing, and how much further for one nat."""
_OVAL_DEVIATION = 0.0102
"""In shares of the radius, for one nat. A regular octagon is then just too far from a circle."""
_SLOW_WAVES, _SLOW_SHARE = 5, 0.65
"""A hand strays most in so few waves a round, so those count for this share of their height."""
_MOST_CUTS, _CORNER_REACH = 80, 2


@dataclass(frozen=True)
class Outline:
    corners: Scorer
    sides: Scorer

    @classmethod
    def shipped(cls) -> Self:
        archive = read_archive(Path(__file__).with_name("outline.patrec"))

        def detector(name: str) -> Scorer:
            own = {key.removeprefix(f"{name}-"): array for key, array in archive.arrays.items()}
            return unpack(archive.settings[name], own)

        return cls(detector("corners"), detector("sides"))

    def __repr__(self) -> str:
        return f"<Outline model of {' '.join(ALPHABET)}>"

    @property
    def alphabet(self) -> tuple[str, ...]:
        return ALPHABET

    @property
    def grammars(self) -> Mapping[str, Grammar]:
        return classes(GRAMMARS)

    def figures(self, x: Any) -> list[Figure]:
        """Largest first. Raises Unreadable if there is none."""
        return find_figures(x)

    def lattice(self, x: Any) -> Lattice:
        """Of one figure, or of the largest in an image or in ink."""
        figure = x if isinstance(x, Figure) else find_figures(x)[0]
        seen, ring = resampled(figure.ring, POINTS)
        bends = Bends(seen, figure.scale)
        corners = _logps(self.corners, bends.features(bends.candidates), (*CORNERS, SMOOTH))
        corners[bends.twins, -1] = np.maximum(corners[bends.twins, -1], -_TWIN)
        sides = _logps(self.sides, bends.features(np.arange(SIDE_STEP // 2, POINTS, SIDE_STEP)), SIDES)
        sides = sides.repeat(SIDE_STEP, axis=0) / _POINTS_A_WITNESS
        places, corners = _cuts(bends.candidates, corners, sides)
        return _lattice(ring, _oval_cost(seen), places, *_segments(bends, places, corners, sides))

    def save(self, path: str | os.PathLike[str]) -> None:
        raise PatrecError("the model `outline` is built in, and has no file of its own to save")


def _logps(detector: Scorer, rows: Array, names: tuple[str, ...]) -> Array:
    columns = [list(detector.classes_).index(name) for name in names]
    return np.log(np.maximum(detector.predict_proba(rows)[:, columns], _LEAST))


def _cuts(candidates: Array, corners: Array, sides: Array) -> tuple[Array, Array]:
    """Where a side may end, in rising order from the surest such place, and the corners' scores there."""
    kept = np.argsort(corners[:, -1], kind="stable")[:_MOST_CUTS]
    kept = kept[: max(1, np.count_nonzero(corners[kept, -1] < -10 * _LEAST))]
    is_sure = corners[kept, -1] < np.log(0.5)
    kinds = sides.argmax(axis=1)
    changes = np.flatnonzero(kinds != np.roll(kinds, 1))
    apart = np.abs((changes[:, None] - candidates[kept] + POINTS // 2) % POINTS - POINTS // 2)
    joins = changes[(apart > np.where(is_sure, 2 * SIDE_STEP, 1)).all(axis=1)]
    places = np.append(candidates[kept], joins)
    scores = np.vstack([corners[kept], np.tile([-np.inf] * len(CORNERS) + [0], (len(joins), 1))])
    first = places[0] if is_sure[0] or not len(joins) else joins[0]
    places = first + (places - first) % POINTS
    return np.sort(places), scores[np.argsort(places)]


def _segments(bends: Bends, places: Array, corners: Array, sides: Array) -> tuple[Array, Array]:
    """The two nodes of each, and its score as each symbol and as none. Cut `i` lies between 2i and 2i + 1."""
    count = len(places)
    along = np.vstack([np.zeros(len(SIDES)), np.tile(sides, (2, 1)).cumsum(axis=0)])
    stops = np.append(places, places[0] + POINTS)
    along = along[stops]
    passed = np.append(0, corners[:, -1].cumsum())
    first, last = np.triu_indices(count + 1, 1)
    scores = np.full((count + len(first), len(ALPHABET) + 1), -np.inf)
    scores[:count, len(SIDES) :] = corners
    scores[1:count, -1] -= _JOIN
    scores[count:, : len(SIDES)] = along[last] - along[first] + (passed[last] - passed[first + 1])[:, None]
    scores[count:, SIDES.index("line")] -= _crookedness(bends, stops[first], stops[last])
    nodes = np.vstack([np.arange(2 * count).reshape(-1, 2), np.column_stack([2 * first + 1, 2 * last])])
    order = np.argsort(nodes[:, 0], kind="stable")
    return nodes[order], scores[order]


def _crookedness(bends: Bends, starts: Array, ends: Array) -> Array:
    """In nats, for pieces of the contour as lines. The detectors judge places, and not a side as a whole."""
    places = starts[:, None] + np.outer(ends - starts, np.linspace(0, 1, 17)).round().astype(int)
    points = bends.ring[places % POINTS]
    offsets = ((points - points[:, :1]) * directions(points[:, -1:] - points[:, :1]).conj()).imag
    strays = np.abs(offsets).max(axis=1) - bends.pixel - bends.step
    shares = strays / ((ends - starts) * bends.step + 1e-12)
    return np.asarray(np.square(np.maximum(shares - _BOW, 0) / _BOW_DEVIATION))


def _oval_cost(ring: Array) -> float:
    """In nats, from the distance to the ellipse that fits by least squares."""
    points = (ring - ring.mean()) / (ring.std() + 1e-12)
    terms = np.column_stack(
        [points.real**2, points.real * points.imag, points.imag**2, points.real, points.imag]
    )
    misses = (terms @ np.linalg.lstsq(terms, np.ones(len(ring)))[0] - 1) / 2
    waves = np.fft.rfft(misses)
    waves[: _SLOW_WAVES + 1] *= _SLOW_SHARE
    return _JOIN + float(np.square(np.fft.irfft(waves) / _OVAL_DEVIATION).mean())


def _lattice(ring: Array, oval_cost: float, places: Array, nodes: Array, scores: Array) -> Lattice:
    """Weight pushing keeps the odds between paths, and gives the best cuts' arcs their probabilities."""
    last, (starts, ends) = 2 * len(places), np.ascontiguousarray(nodes.T)
    ahead = best_to_end(last, starts, ends, np.logaddexp.reduce(scores, axis=1))
    scores = scores + (ahead[ends] - ahead[starts])[:, None]
    # Each wave of a shaky circle would testify to a polygon again, so the oval as a whole is heard too.
    oval = np.where(np.array([*ALPHABET, None]) == "arc", -oval_cost, -np.inf)
    oval += best_to_end(last, starts, ends, scores.max(axis=1))[0]
    close = Lattice.from_spans([*nodes, (0, last)], [*scores, oval], [*ALPHABET, None]).pruned(_BEAM)
    at = np.append(places, places[0] + POINTS)[close.spans // 2]
    is_corner = (close.labels >= len(SIDES)) | (close.labels == SKIP)
    spans = at + np.outer(is_corner, [-_CORNER_REACH, _CORNER_REACH])
    return ContourLattice(**vars(close) | {"spans": spans}, ring=ring)
