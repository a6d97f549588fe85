"""Copies of a character as other hands might write it: out of shape, and with slips of the pen."""

from itertools import pairwise

import numpy as np
from numpy.random import Generator

from patrec.classes.characters.traces import Strokes
from patrec_base import Array

_WAVES = 6


def distorted(strokes: Strokes, random: Generator) -> Strokes:
    """Slanted, stretched and bent as a whole, with runs of strokes and each stroke out of place."""
    trace = strokes.normalised(0)[0].traced(0.12, 1)
    lines = [line[:-1] for line in np.split(trace.points.astype(complex), 2 * trace.firsts[1:])]
    # A hand may be steady and still slant, or the other way round.
    strength, shakiness = random.uniform([0.5, 0.2], [1.5, 1.2])
    # Strokes that follow one another tend to make a component, which moves as one.
    cuts = [0, *(1 + (random.random(len(lines) - 1) < 0.3).nonzero()[0]).tolist(), len(lines)]
    moved = []
    for start, stop in pairwise(cuts):
        run = Strokes.joined([_unsteady(line, random, shakiness) for line in lines[start:stop]])
        moved += run._replace(points=_nudged(run.points, random, 0.025 * shakiness, 0.08 * shakiness)).split()
    whole = Strokes.joined(moved)
    points = _bent(whole.points, random, 0.04 * strength, 3.5)
    return whole._replace(points=_nudged(points, random, 0, 0.07 * strength))


def slipped(strokes: Strokes, random: Generator) -> Strokes:
    """Perhaps with strokes out of order, backwards, joined, broken, missing or extra."""
    lines = strokes.split()
    for chance, slip in _SLIPS:
        # More strokes give more occasions. One stroke alone has none, since its reverse may be another class.
        for _ in range(random.poisson(chance * (len(lines) - 1))):
            if len(lines) > 1:
                slip(lines, int(random.integers(len(lines) - 1)), random)
    return Strokes.joined(lines)


def _noise(random: Generator, size: int) -> Array:
    return random.standard_normal(2 * size).view(complex)


def _nudged(points: Array, random: Generator, shift: float, strain: float) -> Array:
    """Under a random affine map about their middle."""
    offsets, (moved, turned, sheared) = points - points.mean(), _noise(random, 3)
    nudged: Array = points + shift * moved + strain * (turned * offsets + sheared * offsets.conj())
    return nudged


def _bent(points: Array, random: Generator, size: float, frequency: float) -> Array:
    """Under a smooth random field."""
    phases = (points[:, None] * _noise(random, _WAVES)).real * frequency + random.uniform(0, 7, _WAVES)
    bent: Array = points + np.sin(phases) @ _noise(random, _WAVES) * (size * np.sqrt(2 / _WAVES))
    return bent


def _unsteady(line: Array, random: Generator, strength: float) -> Array:
    """One stroke, perhaps cut short at either end, where hooks come and go."""
    first, last = np.minimum(random.geometric(0.6, 2) - 1, len(line) // 5)
    line = line[first : len(line) - last]
    # A short stroke's length and direction are the least sure.
    strain = 0.05 + 0.14 / (1 + len(line) / 6)
    return _nudged(_bent(line, random, 0.01 * strength, 7), random, 0.018 * strength, strain * strength)


def _move(lines: list[Array], at: int, random: Generator) -> None:
    lines.insert(at + int(random.geometric(0.5)), lines.pop(at))


def _reverse(lines: list[Array], at: int, random: Generator) -> None:
    at += int(random.integers(2))
    lines[at] = lines[at][::-1]


def _join(lines: list[Array], at: int, random: Generator) -> None:
    # The nearer two strokes are, the likelier the pen stays down.
    other = int(random.integers(len(lines) - 1))
    at = min(at, other, key=lambda place: abs(lines[place][-1] - lines[place + 1][0]))
    lines[at : at + 2] = [np.concatenate(lines[at : at + 2])]


def _break(lines: list[Array], at: int, random: Generator) -> None:
    cut = int(len(lines[at]) * random.uniform(0.3, 0.7))
    lines[at : at + 1] = lines[at][: cut + 1], lines[at][cut:]


def _drop(lines: list[Array], at: int, random: Generator) -> None:
    if len(lines) > 4:
        del lines[at]


def _add(lines: list[Array], at: int, random: Generator) -> None:
    lines.insert(at + 1, random.choice(lines[at]) + 0.04 * _noise(random, 2))


_SLIPS = (0.04, _move), (0.015, _reverse), (0.05, _join), (0.012, _break), (0.004, _drop), (0.004, _add)
