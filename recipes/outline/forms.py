"""Ideal figures at random: those that the library's grammars name, and many that they do not."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from patrec_base import Array


@dataclass(frozen=True)
class Form:
    """Complex vertices, clockwise with y down. A form of very many vertices is one smooth curve."""

    vertices: Array
    bulges: Array | float = 0.0
    """For each side, half of the angle that it turns through: 0 for a line, and positive for a convex arc."""
    is_oval: bool = False


def _turn(count: int) -> Array:
    return np.exp(2j * np.pi * np.arange(count) / count)


def _stretched(points: Array, factor: float) -> Array:
    return np.asarray(points.real * factor + 1j * points.imag)


def _symmetric(upper: list[complex], tip: complex) -> Form:
    return Form(np.array([*upper, tip, *np.conj(upper[::-1])]))


def triangle(random: Generator) -> Form:
    while (angles := random.dirichlet([2.5] * 3) * np.pi).min() < 0.2 or angles.max() > 2.5:
        pass
    return Form(np.exp(2j * angles.cumsum()))


def rectangle(random: Generator) -> Form:
    return Form(_stretched(_turn(4) * (1 + 1j), 12 ** (random.random() ** 2)))


def circle(random: Generator) -> Form:
    return Form(_stretched(_turn(400), 4.2 ** (random.random() ** 2)), is_oval=True)


def star(random: Generator) -> Form:
    count = random.choice([4, 5, 5, 5, 6, 6, 7, 8, 9])
    inner = random.uniform(0.22, 0.85 * np.cos(np.pi / count))
    return Form(_stretched(_turn(2 * count) * np.tile([1, inner], count), 1.3 ** (random.random() ** 3)))


def arrow(random: Generator) -> Form:
    head, wide = random.uniform(0.18, 0.62), random.uniform(0.13, 0.5)
    shaft = wide * random.uniform(0.15, 0.7)
    sweep = head * random.uniform(-0.1, 0.4) * (random.random() < 0.25)
    return _symmetric([-1j * shaft, 1 - head + sweep - 1j * shaft, 1 - head - 1j * wide], 1)


def stroked_arrow(random: Generator) -> Form:
    pen, back = random.uniform(0.008, 0.035), -np.exp(1j * (angle := random.uniform(0.45, 0.95)))
    end, side = 1 + random.uniform(0.27, 0.55) * back, 1j * pen * back
    upper = [-1j * pen, 1 - pen / np.tan(angle / 2) - 1j * pen, end - side, end + side]
    return _symmetric(upper, 1 + pen / np.sin(angle))


def cross(random: Generator) -> Form:
    half = random.uniform(0.02, 0.12) if random.random() < 0.25 else random.uniform(0.12, 0.58)
    reaches = 1 + random.uniform(0, 0.8, 4) * (random.random(4) < 0.2)
    arms = [np.array([reach - 1j * half, reach + 1j * half, half + 1j * half]) for reach in reaches]
    vertices = (np.array(arms) * _turn(4)[:, None]).ravel()
    is_saltire = half < 0.3 and random.random() < 0.25
    return Form(_stretched(vertices * (1 + 1j), random.uniform(1, 1.5)) if is_saltire else vertices)


def polygon(random: Generator) -> Form:
    """Regular or nearly so, of five to nine sides."""
    count = random.choice([5, 5, 5, 6, 6, 6, 7, 8, 8, 9])
    shifts = np.exp(1j * random.uniform(-1, 1, count) * random.choice([0, 0, 1.3]) / count)
    return Form(_stretched(_turn(count) * shifts, 1.6 ** (random.random() ** 3)))


def quadrilateral(random: Generator) -> Form:
    """A parallelogram or a trapezium."""
    slant, width = random.uniform(0.38, 1.1), random.uniform(0.7, 2.2)
    right = random.choice([width + slant, width + slant, width + 2 * slant])
    top = width + slant
    return Form(np.array([slant, top, (width if right == top and random.random() < 0.7 else right) + 1j, 1j]))


def jagged(random: Generator) -> Form:
    count = int(random.integers(4, 12))
    shifts = np.exp(1j * random.uniform(-1.8, 1.8, count) / count)
    return Form(_turn(count) * shifts * random.uniform(0.35, 1, count))


def block(random: Generator) -> Form:
    """An L, a T, a U, a house or a chevron."""
    a, b = random.uniform(0.2, 0.38, 2)
    shapes = (
        [0, 1.5 * a, 1.5 * a + (1 - b) * 1j, 1 + (1 - b) * 1j, 1 + 1j, 1j],
        [0, 1, 1 + b * 1j, 1 - a + b * 1j, 1 - a + 1j, a + 1j, a + b * 1j, b * 1j],
        [0, a, a + 2j * b, 1 - a + 2j * b, 1 - a, 1, 1 + 1j, 1j],
        [0.5, 1 + 1.5j * b, 1 + 1j, 1j, 1.5j * b],
        [0, 1 - a, 1 + 0.5j, 1 - a + 1j, 1j, a + 0.5j],
    )
    return Form(_stretched(np.array(shapes[random.integers(5)]), random.uniform(0.7, 1.5)))


def curved(random: Generator) -> Form:
    """Lines and arcs: part of a disc, a lens, crescent, sector, stadium, arch, heart or flower."""
    angle, half, quarter = random.uniform(0.7, 2.0), np.pi / 2, np.pi / 4
    box, petals = _stretched(_turn(4) * (1 + 1j), random.uniform(0.8, 2.5)), int(random.integers(3, 8))
    forms = (
        Form(_turn(2), np.array([half, 0])),
        Form(_turn(2), np.array([angle, 0])),
        Form(_turn(2), np.full(2, angle / 2 + 0.2)),
        Form(_turn(2), np.array([angle / 2 + 1.2, -angle / 2 - 0.2])),
        Form(np.array([0, 1, np.exp(1j * angle)]), np.array([0, angle / 2, 0])),
        Form(np.array([0, 1, np.exp(1j * (angle / 2 + 4.5))]), np.array([0, angle / 4 + 2.25, 0])),
        Form(box, np.array([0, half, 0, half])),
        Form(box, np.array([0, half, 0, 0])),
        Form(_turn(4), np.array([0, 0, half, half]) * random.uniform(1, 1.1)),
        Form(_turn(petals), np.full(petals, random.uniform(1.4, 1.9))),
        Form(box, random.choice([0, 0, quarter, -quarter / 1.5], 4)),
    )
    return forms[random.integers(len(forms))]


def stroke(random: Generator) -> Form:
    """A line that does not close: straight, bent at corners, or curved."""
    count, pen = random.integers(1, 4), random.uniform(0.015, 0.07)
    headings = np.exp(1j * (random.choice([-1, 1], count) * random.uniform(0.7, 2, count)).cumsum())
    middle = np.append(0, (headings * random.uniform(0.6, 1.4, count)).cumsum())
    bulge = random.uniform(0.4, 2.2) if count == 1 and random.random() < 0.7 else 0
    before, after = np.append(headings[0] / np.exp(1j * bulge), headings), np.append(headings, headings[-1])
    before[-1] = after[-1] = after[-1] * np.exp(1j * bulge)
    after[0] = before[0]
    across = 2j * pen / (before + after).conj()
    bulges = np.concatenate([[bulge] * count, [0], [-bulge] * count, [0]])
    return Form(np.append(middle - across, (middle + across)[::-1]), bulges)


def blob(random: Generator) -> Form:
    """Smooth, with at least one plain hollow."""
    while True:
        waves = np.arange(2, random.integers(4, 9))[:, None]
        sizes = random.normal(0, random.uniform(0.08, 0.25), waves.shape) / np.sqrt(waves - 1)
        radii = 1 + (sizes * (_turn(400) ** waves * np.exp(7j * random.random(waves.shape))).real).sum(axis=0)
        chords = np.roll(points := _turn(400) * radii, -25) - points
        if radii.min() > 0.3 and np.angle(chords * np.roll(chords, 25).conj()).min() < -0.3:
            return Form(points)


FORMS: dict[Callable[[Generator], Form], float] = {
    triangle: 8,
    rectangle: 9,
    circle: 9,
    star: 9,
    arrow: 11,
    stroked_arrow: 3,
    cross: 9,
    polygon: 9,
    quadrilateral: 4,
    jagged: 5,
    block: 4,
    curved: 11,
    stroke: 5,
    blob: 9,
}
"""With how often each is drawn."""
