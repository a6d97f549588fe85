"""The figure as a whole, whatever the order and direction of its strokes: maps of ink by orientation.

The maps (Bai and Huo, 2005) are compared after whitening by how examples of one class differ.
"""

import numpy as np

from patrec.classes.characters.traces import Strokes
from patrec_base import Array

_CELLS = np.linspace(-0.49, 0.49, 8, dtype=np.float32)
_BLUR = 0.075
_STEP = 0.06
_SQUARENESS = 0.8
_TURNS = 4
SIZE = len(_CELLS) ** 2 * _TURNS
_KEPT = 96
_SHRINKAGE = 0.5


def look_of(strokes: Strokes) -> Array:
    """How much ink runs in each of four orientations near each point of a grid."""
    trace = strokes.normalised(_SQUARENESS)[0].traced(2 * _STEP, 2)
    starts, inked = trace.points[::2], ~trace.lifted
    middles, chords = trace.points[1::2][inked], np.diff(starts)[inked[:-1]]
    turns = np.angle(chords)[:, None] * np.float32(_TURNS / np.pi) - np.arange(_TURNS, dtype=np.float32)
    shares = np.maximum(np.abs(turns % _TURNS - _TURNS / 2) - (_TURNS / 2 - 1), 0)
    # A dot leaves a mark in every orientation.
    amounts = shares * np.abs(chords)[:, None] + np.float32(0.002)
    # The floor spares the processor denormal numbers, which are slow.
    across, down = (
        np.exp(np.maximum(-((part[:, None] - _CELLS) ** 2) / (2 * _BLUR**2), -20))
        for part in (middles.real, middles.imag)
    )
    maps = (down[:, :, None] * amounts[:, None]).reshape(len(amounts), -1).T @ across
    look: Array = np.sqrt(maps.ravel() / maps.sum())
    return look


def projection_for(looks: Array, differences: Array) -> Array:
    """The axes along which figures differ most, in units of how much those of one class do (Fisher)."""
    within = differences.T.astype(float) @ differences / len(differences)
    within += (_SHRINKAGE * within.trace() / SIZE + 1e-8) * np.eye(SIZE)
    values, axes = np.linalg.eigh(within)
    whitening = axes / np.sqrt(values)
    spread = (looks - looks.mean(axis=0)) @ whitening
    # With few examples, what they leave undecided goes to the axes along which handwriting varies at all.
    prior = np.diag(values / values.max())
    projection = whitening @ np.linalg.eigh(spread.T @ spread + prior)[1][:, -_KEPT:]
    usual = np.sqrt(((differences @ projection) ** 2).sum(axis=1).mean())
    scaled: Array = (projection / max(usual, 1.0)).astype(np.float32)
    return scaled
