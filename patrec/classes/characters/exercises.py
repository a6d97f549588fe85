"""Held-out examples made from the training data alone, however little of it there is."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from patrec.classes.characters.distortion import distorted, slipped
from patrec.classes.characters.looks import look_of
from patrec.classes.characters.traces import Strokes
from patrec_base import Array

_MOST_COPIES = 12
_PREFERENCE = 10
"""A copy shares details with its original that no other example would, so real pairs are drawn first."""


class Exercise(NamedTuple):
    strokes: Strokes
    look: Array
    truth: int
    barred: Array
    """The prototypes that it may not be matched with."""

    def allowed(self, count: int) -> Array:
        allowed = np.ones(count, bool)
        allowed[self.barred] = False
        return allowed


def exercises_from(
    examples: Sequence[Strokes], owners: Array, writers: Array, count: int, random: Generator
) -> list[Exercise]:
    """Up to so many, in random order.

    An example is kept from its own writer's prototypes, or else from itself. Where that would leave its
    class without a prototype, a distorted copy stands in for another hand.
    """
    by_writer = {writer: (writers == writer).nonzero()[0] for writer in np.unique(writers).tolist()}
    rounds = min(-(-count // len(examples)), _MOST_COPIES)
    waits = np.where(np.bincount(owners)[owners] > 1, 1, _PREFERENCE)
    chosen = np.concatenate([random.exponential(waits).argsort() for _ in range(rounds)])[:count]
    exercises = []
    for number, index in enumerate(chosen.tolist()):
        strokes, hands = examples[index], writers[owners == owners[index]]
        is_repeat, is_spared = number >= len(examples), random.random() < 0.5
        if (hands != writers[index]).any():
            barred, distorts = by_writer[writers[index]], is_repeat
        elif len(hands) > 1:
            barred, distorts = np.array([index]), is_repeat or not is_spared
        else:
            barred, distorts = np.zeros(0, np.int64), True
        strokes = distorted(strokes, random) if distorts else strokes
        strokes = strokes if is_spared else slipped(strokes, random)
        exercises.append(Exercise(strokes, look_of(strokes), int(owners[index]), barred))
    return exercises


def differences_within(exercises: Sequence[Exercise], looks: Array, owners: Array) -> Array:
    """From each exercise's look to the nearest of its own class that it may be matched with."""
    differences = []
    for exercise in exercises:
        gaps = looks[(owners == exercise.truth) & exercise.allowed(len(owners))] - exercise.look
        # A view of the row would keep all the others in memory.
        differences.append(gaps[np.einsum("ij,ij->i", gaps, gaps).argmin()].copy())
    return np.array(differences)
