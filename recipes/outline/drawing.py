"""Drawing a form roughly, and keeping track of what each part of it was meant to be."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw

from patrec.shapes.contours import around, directions, evenly, smoothed
from patrec_base import Array
from recipes.outline.forms import Form

_POINTS = 600
_SMOOTH, _NEARLY_RIGHT = np.radians(20), np.radians(12)


class Drawing(NamedTuple):
    image: Image.Image
    path: Array
    """Complex points along the figure, in the image."""
    sides: Array
    """For each, 0 on a line, 1 on a convex arc and -1 on a concave one."""
    corners: Array
    """Indices into `path`."""
    turns: Array
    """In radians, at each corner of the ideal form."""


def corner_name(turn: float) -> str:
    if turn < 0:
        return "notch"
    return "right" if abs(turn - np.pi / 2) < _NEARLY_RIGHT else "acute" if turn > np.pi / 2 else "obtuse"


def draw(form: Form, random: Generator) -> Drawing:
    roughness = random.choice([0, 0.4, 0.7, 1, 1.4]) * random.uniform(0.6, 1.15)
    tracing = _curve if len(form.vertices) > 100 else _polygon
    path, sides, corners, turns, detail = tracing(form, roughness, random)
    size = np.abs(path - path.mean()).max()
    path = _wobbled((path - path.mean()) / size, roughness, min(detail / size, 1), random)
    path *= np.exp(7j * random.random())
    pixels = max(40 * 8 ** random.random(), min(5 * size / detail, 250))
    path *= pixels / max(np.ptp(path.real), np.ptp(path.imag))
    path -= complex(path.real.min(), path.imag.min()) - (0.16 * pixels + 4) * (1 + 1j)
    widest = min(0.07, 0.25 * detail / size) * pixels
    pen = max(1.0, widest * random.uniform(0.05, 1)) if widest > 1 and random.random() < 0.62 else 0
    return Drawing(_inked(path, corners, pen, pixels, random), path, sides, corners, turns)


def _curve(form: Form, roughness: float, random: Generator) -> tuple[Array, Array, Array, Array, float]:
    path = evenly(form.vertices, _POINTS)
    chords = np.roll(path, -20) - path
    sides = np.where(np.angle(chords * np.roll(chords, 20).conj()) < -0.04, -1, 1)
    if form.is_oval:
        waves = np.arange(2, 8)[:, None]
        sizes = random.normal(0, 0.05 * roughness, waves.shape) / waves
        phases = waves * np.linspace(0, 2 * np.pi, _POINTS, endpoint=False) + 7 * random.random(waves.shape)
        path = path * (1 + (sizes * np.cos(phases)).sum(axis=0))
    return path, sides, np.zeros(0, int), np.zeros(0), 1.0


def _polygon(form: Form, roughness: float, random: Generator) -> tuple[Array, Array, Array, Array, float]:
    """The last value is the size of the finest detail: the shortest side, or the narrowest part."""
    ideal, bulges = form.vertices, np.broadcast_to(form.bulges, len(form.vertices))
    chords = np.roll(ideal, -1) - ideal
    turns = np.angle(chords * np.exp(-1j * bulges) / np.roll(chords * np.exp(1j * bulges), 1))
    lengths = np.abs(chords) / np.sinc(bulges / np.pi)
    thickness = np.abs((ideal.conj() * np.roll(ideal, -1)).imag.sum()) / lengths.sum()
    detail = float(lengths.min() if bulges.any() else min(lengths.min(), 2.5 * thickness))
    room = np.minimum(np.minimum(lengths, np.roll(lengths, 1)), 2.5 * detail)
    vertices = ideal + 0.055 * roughness * room * (random.normal(size=(len(ideal), 2)) @ [1, 1j])
    bows = (
        bulges + roughness * random.normal(0, 0.11, len(ideal)) * np.minimum(1, 2 * detail / lengths) + 1e-6
    )
    counts = np.maximum(np.round(_POINTS * lengths / lengths.sum()), 1).astype(int)
    side, corners = np.repeat(np.arange(len(ideal)), counts), counts.cumsum() - counts
    along = (np.arange(len(side)) - corners[side]) / counts[side]
    shares = np.sin(along * bows[side]) / np.sin(bows[side]) * np.exp(1j * (along - 1) * bows[side])
    path = vertices[side] + shares * (np.roll(vertices, -1) - vertices)[side]
    rounding = random.choice([0, 0.05, 0.1, 0.17]) * random.uniform(0.5, 1) * counts.min()
    path = smoothed(path, min(rounding, 20) + 0.1)
    is_corner = np.abs(turns) > _SMOOTH
    return path, np.sign(bulges[side]).astype(int), corners[is_corner], turns[is_corner], detail


def _wobbled(path: Array, roughness: float, detail: float, random: Generator) -> Array:
    """The sheet is warped, the hand sways, and it may tremble or jerk."""
    for _ in range(3):
        wave, push = random.normal(size=(2, 2)) @ [1, 1j]
        path = path + 0.012 * roughness * push * np.sin(2 * (path * wave).real + 7 * random.random())
    sway, tremor, jolts = random.normal(size=(3, len(path), 2)) @ [1, 1j]
    knots = np.arange(0, len(path), random.integers(6, 45))
    jerks = np.interp(np.arange(len(path)), knots, jolts[knots], period=len(path))
    for noise, size in (
        (smoothed(sway, random.uniform(6, 25)), 0.022),
        (smoothed(tremor, random.uniform(1, 4)), 0.007),
        (jerks, random.choice([0, 0.02])),
    ):
        path = path + noise / noise.std() * size * roughness * random.random() * min(1.4, 0.3 + 2 * detail)
    return path


def _inked(path: Array, corners: Array, pen: float, pixels: float, random: Generator) -> Image.Image:
    """Filled, if the pen has no width."""
    fineness, margin = random.choice([1, 2]), 0.16 * pixels + 4
    size = (np.array([path.real.max(), path.imag.max()]) + margin).astype(int)
    image = Image.new("L", tuple((size * fineness).tolist()), 255)
    canvas = ImageDraw.Draw(image)
    if not pen:
        canvas.polygon((fineness * path).view(float).tolist(), 0)
    for stroke in _strokes(path, corners, pixels, random) if pen else ():
        points = fineness * np.append(stroke[::3], stroke[-1])
        canvas.line(points.view(float).tolist(), 0, round(pen * fineness))
        for point in points.tolist() if pen * fineness > 2.5 else ():
            canvas.circle((point.real, point.imag), (pen * fineness - 1) / 2, 0)
    return image.reduce(int(fineness))


def _strokes(path: Array, corners: Array, pixels: float, random: Generator) -> list[Array]:
    """One stroke all round, or one a side. Each may stop short, or run on."""
    manner = random.random()
    if manner < 0.35:
        return [np.append(path, path[0])]
    if manner < 0.6 and not len(corners):
        # Round and a little further, but not quite in the same track.
        loop = around(path, random.integers(len(path), size=1), np.arange(len(path) + random.integers(90)))[0]
        return [
            path.mean()
            + (loop - path.mean()) * (1 + np.linspace(-1, 1, len(loop)) * random.uniform(-0.06, 0.06))
        ]
    starts = corners if len(corners) and manner < 0.8 else random.integers(len(path), size=1)
    starts = starts if manner < 0.5 and len(starts) < 8 else random.choice(starts, 1)
    strokes = []
    for start, end in zip(starts, [*starts[1:], starts[0] + len(path)], strict=True):
        stroke = around(path, np.array([start]), np.arange(end - start + 1))[0]
        for _ in range(2):
            more = random.uniform(-1, 1.5) * min(0.05 * pixels, 0.12 * np.abs(np.diff(stroke)).sum())
            heading = directions(stroke[-1] - stroke[-min(12, len(stroke))])
            behind = np.abs(np.diff(stroke[::-1])).cumsum().searchsorted(-more)
            stroke = np.append(stroke, [stroke[-1] + more * heading] * 3) if more > 0 else stroke
            stroke = stroke[::-1][behind:]
        strokes.append(stroke)
    return strokes
