"""Draw every detector's decision regions on one problem in two dimensions.

python -m benchmarks.detectors_regions docs/pictures/detectors.png
"""

import argparse
import warnings
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from patrec_stat import METHODS, make_detector

SIDE, CAPTION, GAP, COLUMNS = 200, 24, 10, 6
COLOURS = np.array([[0, 114, 178], [230, 140, 0], [0, 158, 115]])
FONT = ImageFont.load_default(15)


def problem(count: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """In the unit square: a crescent, a class with two peaks on either side of it, and a slanted ellipse."""
    random, y = np.random.default_rng(seed), np.arange(count) % 3
    angle, along = random.uniform(0.1, 1.15, count) * np.pi, random.normal(size=(count, 1))
    crescent = [0.42, 0.47] + 0.27 * np.column_stack([np.cos(angle), np.sin(angle)])
    peaks = np.where(random.random((count, 1)) < 0.5, [0.42, 0.5], [0.82, 0.82])
    ellipse = [0.64, 0.27] + along * [0.11, 0.07]
    noise = random.normal(size=(count, 2)) * np.array([0.04, 0.06, 0.045])[y, None]
    return np.choose(y[:, None], [crescent, peaks, ellipse]) + noise, y


def regions(posteriors: np.ndarray) -> Image.Image:
    """The colour of the likeliest class, paler where it is less sure."""
    strength = 0.08 + 0.42 * (posteriors.max(axis=1, keepdims=True) - 1 / 3) * 1.5
    pixels = 255 + strength * (COLOURS[posteriors.argmax(axis=1)] - 255)
    return Image.fromarray(pixels.reshape(SIDE, SIDE, 3).astype(np.uint8))


def panel(title: str, background: Image.Image, X: np.ndarray, y: np.ndarray) -> Image.Image:
    picture = Image.new("RGB", (SIDE, CAPTION + SIDE), "white")
    picture.paste(background, (0, CAPTION))
    pen = ImageDraw.Draw(picture)
    pen.text((0, 3), title, "black", FONT)
    for (across, up), label in zip(X, y, strict=True):
        pen.circle((across * SIDE, CAPTION + (1 - up) * SIDE), 1.5, tuple(COLOURS[label] * 3 // 4))
    return picture


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("picture", type=Path)
    path = parser.parse_args().picture
    (X, y), fresh = problem(300, seed=0), problem(6000, seed=1)
    steps = (np.arange(SIDE) + 0.5) / SIDE
    grid = np.stack(np.meshgrid(steps, steps[::-1]), axis=-1).reshape(-1, 2)
    panels = [panel("training samples", Image.new("RGB", (SIDE, SIDE), "whitesmoke"), X, y)]
    for name in METHODS:
        detector = make_detector(name).fit(X, y)
        panels.append(
            panel(f"{name}  {detector.score(*fresh):.0%}", regions(detector.predict_proba(grid)), X, y)
        )
    across, down = SIDE + GAP, CAPTION + SIDE + GAP
    sheet = Image.new("RGB", (GAP + COLUMNS * across, GAP + -(-len(panels) // COLUMNS) * down), "white")
    for index, picture in enumerate(panels):
        sheet.paste(picture, (GAP + index % COLUMNS * across, GAP + index // COLUMNS * down))
    sheet.quantize(256, dither=Image.Dither.NONE).save(path, optimize=True)


if __name__ == "__main__":
    with warnings.catch_warnings(action="ignore"):
        main()
