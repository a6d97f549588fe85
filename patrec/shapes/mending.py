"""What a hand meant to draw: gaps in an outline are bridged, and the ends that overshoot are cut off."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from PIL import Image, ImageDraw
from scipy.sparse.csgraph import dijkstra

from patrec.images.blobs import find_blobs
from patrec.images.morphology import dilate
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
_MOST_PAIRS = 3_000_000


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
    is_line = blobs.thicknesses < _WIDEST_PEN * blobs.sizes
    pixels = thinned(blobs.mask(is_line))
    is_end = pixels.degrees == 1
    if not 0 < is_end.sum() * len(is_end) < _MOST_PAIRS:
        return
    owners = blobs.labels[pixels.points.imag.astype(int), pixels.points.real.astype(int)] - 1
    is_open = _are_open(page)[owners]
    for end in np.flatnonzero(is_end).tolist():
        gaps, detours = np.abs(pixels.points - pixels.points[end]), dijkstra(pixels.links, indices=end)
        sizes = np.maximum(blobs.sizes[owners], blobs.sizes[owners[end]])
        is_far_round = detours > np.maximum(_DETOUR * gaps, 0.6 * sizes)
        allowed = np.where(np.isfinite(detours), is_far_round, is_open & is_open[end])
        costs = np.where(
            allowed & (gaps < _WIDEST_GAP * sizes), gaps * np.where(is_end, _END_TO_END, 1), np.inf
        )
        if costs[best := costs.argmin()] < np.inf:
            yield pixels.points[end], pixels.points[best], sizes[best]


def _are_open(page: Figure) -> Array:
    """Which blobs enclose next to nothing, and so may be pieces of one outline."""
    if page.blobs.count == 1:
        return np.ones(1, bool)
    filled = [page.part(np.array([blob])).filled().mask.sum() for blob in range(page.blobs.count)]
    return np.asarray(filled < 1.2 * page.blobs.areas)


def _with_lines(page: Figure, bridges: list[tuple[complex, complex, float]]) -> Figure:
    image = Image.fromarray(page.mask).convert("L")
    for start, end, _ in bridges:
        ImageDraw.Draw(image).line([start.real, start.imag, end.real, end.imag], 255, 2)
    return replace(page, mask=np.asarray(image) > 0)
