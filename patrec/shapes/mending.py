"""What a hand meant to draw: gaps in an outline are bridged, and the ends that overshoot are cut off."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw
from scipy.sparse.csgraph import dijkstra

from patrec.images.pixels.blobs import find_blobs
from patrec.images.pixels.morphology import dilate
from patrec.shapes.figure import Figure
from patrec.shapes.thinning import thinned
from patrec_base import Array

# Shares of a blob's size: the widest pen, the widest gap, and a gap so narrow that it need close no loop.
_WIDEST_PEN, _WIDEST_GAP, _CRACK = 0.2, 0.33, 0.06
_DETOUR = 4.0
"""A gap within one blob is bridged if the way round along the line is so many times as long."""
_END_TO_END = 0.4
"""Another loose end counts as this much nearer than it is."""
_PINHOLE = 6
_MOST_ENDS = 100
"""A blob with more loose ends is a scribble or a texture, and is left as it is."""
_MAIN_PATH = 0.7
"""The least share of a piece of an outline that lies on its longest path."""


class _Line(NamedTuple):
    """The skeleton of one blob."""

    points: Array
    ends: Array
    detours: Array
    """From each end to each point, along the line."""
    length: float

    def target(
        self, start: complex, size: float, allowed: Array | bool = True
    ) -> tuple[float, complex, float]:
        """The cost of the cheapest bridge to this line, where it lands, and `size`."""
        gaps = np.abs(self.points - start)
        costs = np.where(allowed & (gaps < _WIDEST_GAP * size), gaps, np.inf)
        costs[self.ends] *= _END_TO_END
        return costs.min(), self.points[costs.argmin()], size


def bridged(page: Figure) -> Figure:
    """With a line from each loose end to what it was meant to meet."""
    # Round a pinhole the skeleton is a loop, where it should have an end.
    holes = find_blobs(page.filled().mask & ~page.mask)
    page = replace(page, mask=page.mask | holes.mask(holes.areas <= _PINHOLE))
    bridges = list(_bridges(page))
    if not bridges:
        return page
    trial = _with_lines(page, bridges)
    borders_loop = dilate(trial.filled().mask & ~trial.mask, 2, 2)

    def is_wanted(start: complex, end: complex, size: float) -> bool:
        along = np.linspace(start, end, 15).round()
        return (
            abs(end - start) < _CRACK * size
            or borders_loop[along.imag.astype(int), along.real.astype(int)].any()
        )

    return _with_lines(page, [bridge for bridge in bridges if is_wanted(*bridge)])


def silhouette(figure: Figure) -> Figure:
    """One blob, filled. If it was an outline, a morphological opening rids it of what only a pen drew."""
    filled = figure.filled()
    if filled.mask.sum() < 1.1 * figure.mask.sum():
        return filled
    radius = min(0.65 * float(figure.blobs.thicknesses[0]), 0.05 * figure.size) + 1
    core = filled.grown(-radius)
    if not core.blobs.count:
        return filled
    areas = core.blobs.areas
    body = core.part(np.array([areas.argmax()]))
    # The shaft of an arrow is no overshoot.
    is_all = body.size + 2 * radius > 0.66 * figure.size and areas.max() > 0.9 * areas.sum()
    return body.grown(max(0.6 * radius, 1.5)) if is_all else filled


def _bridges(page: Figure) -> Iterator[tuple[complex, complex, float]]:
    """The two ends of each, and the size of what it joins."""
    blobs = page.blobs
    lines = _lines(page)
    is_piece = np.zeros(blobs.count, bool)
    is_piece[[blob for blob, line in lines.items() if len(lines) > 1 and _is_piece(page, blob, line)]] = True
    for blob, line in lines.items():
        if not len(line.ends):
            continue
        sizes = np.maximum(blobs.sizes, blobs.sizes[blob])
        apart = np.maximum(
            blobs.boxes[:, :2] - blobs.boxes[blob, 2:], blobs.boxes[blob, :2] - blobs.boxes[:, 2:]
        )
        is_near = is_piece & is_piece[blob] & (apart.max(axis=1) < _WIDEST_GAP * sizes)
        others = [(lines[one], sizes[one]) for one in np.flatnonzero(is_near).tolist() if one != blob]
        for end, detours in zip(line.points[line.ends], line.detours, strict=True):
            is_far_round = detours > np.maximum(_DETOUR * np.abs(line.points - end), 0.6 * sizes[blob])
            targets = [
                line.target(end, sizes[blob], is_far_round),
                *(one.target(end, size) for one, size in others),
            ]
            cost, point, size = min(targets, key=lambda target: target[0])
            if cost < np.inf:
                yield end, point, size


def _lines(page: Figure) -> dict[int, _Line]:
    """For each blob that a pen may have drawn."""
    blobs = page.blobs
    points, links = pixels = thinned(blobs.mask(blobs.thicknesses < _WIDEST_PEN * blobs.sizes))
    owners, is_end = blobs.labels[points.imag.astype(int), points.real.astype(int)] - 1, pixels.degrees == 1
    lines = {}
    for blob in np.unique(owners).tolist():
        own = np.flatnonzero(owners == blob)
        ends, own_links = np.flatnonzero(is_end[own]), links[own][:, own]
        if len(ends) <= _MOST_ENDS:
            lines[blob] = _Line(points[own], ends, dijkstra(own_links, indices=ends), own_links.sum() / 2)
    return lines


def _is_piece(page: Figure, blob: int, line: _Line) -> bool:
    """A piece of an outline is mostly one path, unlike a cross, and encloses next to nothing."""
    is_path = line.detours.max(initial=0) > _MAIN_PATH * line.length
    return bool(is_path and page.part(np.array([blob])).filled().mask.sum() < 1.2 * page.blobs.areas[blob])


def _with_lines(page: Figure, bridges: list[tuple[complex, complex, float]]) -> Figure:
    image = Image.fromarray(page.mask).convert("L")
    for start, end, _ in bridges:
        ImageDraw.Draw(image).line([start.real, start.imag, end.real, end.imag], 255, 2)
    return replace(page, mask=np.asarray(image) > 0)
