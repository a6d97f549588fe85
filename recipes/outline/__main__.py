"""Draw figures, find their contours as the model does, and fit its two detectors."""

from pathlib import Path

import numpy as np

import patrec.shapes
from patrec.models.archive import Archive, write_archive
from patrec.shapes import find_figures
from patrec.shapes.alphabet import SIDES, SMOOTH
from patrec.shapes.bends import POINTS, Bends
from patrec.shapes.contours import area, evenly, perimeter
from patrec_base import Array
from patrec_base.progress import track
from patrec_stat import METHODS, pack, scorer_of
from recipes.outline.drawing import Drawing, corner_name, draw
from recipes.outline.forms import FORMS

FIGURES = 16_000
_SIDES_A_FIGURE = 10

Labelled = tuple[Bends, Array, Array]
"""A contour, the corner at each of its candidates, and the side at each of its points."""


def labelled(seed: int) -> Labelled | None:
    """None if the figure fell apart, or was closed where it should be open."""
    random, weights = np.random.default_rng(seed), np.array(list(FORMS.values()))
    drawing = draw(list(FORMS)[random.choice(len(FORMS), p=weights / weights.sum())](random), random)
    figure = find_figures(drawing.image)[0]
    bends = Bends(evenly(figure.ring, POINTS), figure.scale)
    meant = area(drawing.path)
    if not 0.6 * meant < area(bends.ring) < 2 * meant + perimeter(drawing.path):
        return None
    nearest = np.abs(bends.ring[:, None] - drawing.path).argmin(axis=1)
    return bends, _corners(bends, drawing), np.array(SIDES)[drawing.sides[nearest]]


def _corners(bends: Bends, drawing: Drawing) -> Array:
    """Each true corner goes to a near and sharp candidate that turns its way. Two at one make a hairpin."""
    places, step = bends.candidates, bends.step
    found: list[list[float]] = [[] for _ in places]
    for corner, turn in zip(drawing.path[drawing.corners], drawing.turns, strict=True):
        sharpness = bends.turns[places] * np.sign(turn)
        costs = np.where(sharpness > 0, np.abs(bends.ring[places] - corner) / step - 2 * sharpness, np.inf)
        if costs.min() < 10:
            found[costs.argmin()].append(turn)
    return np.array([_name(turns) for turns in found])


def _name(turns: list[float]) -> str:
    if not turns:
        return SMOOTH
    return "hairpin" if len(turns) > 1 and sum(turns) > 2.7 else corner_name(sum(turns))


def fit(contours: list[Labelled], path: Path) -> None:
    """Each contour serves as its mirror image too."""
    random = np.random.default_rng(0)
    corners, sides = [], []
    for bends, corner_names, side_names in contours:
        mirrored = Bends(bends.ring[::-1].conj(), bends.pixel)
        places = random.integers(POINTS, size=(2, _SIDES_A_FIGURE))
        for view, own, chosen in ((bends, np.arange(POINTS), 0), (mirrored, np.arange(POINTS)[::-1], 1)):
            rows = view.features(own[np.append(bends.candidates, places[chosen])])
            corners.append((rows[: len(corner_names)], corner_names))
            sides.append((rows[len(corner_names) :], side_names[places[chosen]]))
    settings: dict[str, object] = {}
    arrays: dict[str, Array] = {}
    for name, pairs, hidden in (("corners", corners, (128, 64)), ("sides", sides, (96, 48))):
        network = METHODS["mlp"](hidden=hidden, anneal=True, epochs=12, batch_size=256, learning_rate=0.003)
        network.fit(*map(np.concatenate, zip(*pairs, strict=True)))
        settings[name], own_arrays = pack(scorer_of(network))
        arrays |= {f"{name}-{key}": array.astype(np.float32) for key, array in own_arrays.items()}
    write_archive(Archive("outline", settings, arrays, {}), path)


if __name__ == "__main__":
    drawn = map(labelled, track(range(FIGURES), "Drawing"))
    fit([one for one in drawn if one], Path(patrec.shapes.__file__).with_name("outline.patrec"))
