"""Accuracy and speed on shapes.

python -m benchmarks.shapes figures               the library's grammars, on figures that are drawn here
python -m benchmarks.shapes mpeg7 FOLDER          trained, with the test shapes turned and scaled at random
python -m benchmarks.shapes symbols FOLDER        trained, on a `train.npz` and 2,000 of a `test.npz`

The figures share no code with those that the `outline` model was trained on.
"""

import sys
import time
from collections import Counter
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

import patrec
from patrec.recognition.recognizer import Recognizer
from patrec_base import kernel_mode

NAMED = ("triangle", "rectangle", "circle", "star", "arrow", "cross")
OTHERS = ("pentagon", "hexagon", "trapezium", "ell", "half disc", "blob")


def ideal(name: str, rng: np.random.Generator) -> np.ndarray:
    def regular(count: int) -> np.ndarray:
        return np.exp(2j * np.pi * np.arange(count) / count)

    a, b, c = rng.random(3)
    points, shaft, barb = int(4 + 5 * a), 0.15 + 0.2 * a, 0.25 + 0.3 * b
    return np.array(
        {
            "triangle": [0, 2, -0.4 + 2.8 * a + (0.7 + 1.6 * b) * 1j],
            "rectangle": [0, 1 + 5 * a**2, 1 + 5 * a**2 + 1j, 1j],
            "circle": regular(60).real * (1 + 1.5 * a**2) + 1j * regular(60).imag,
            "star": regular(2 * points) * np.tile([1, 0.3 + (0.2 if points == 4 else 0.3) * b], points),
            "arrow": np.add(
                [-1, 0.6 * c, 0.6 * c, 1.2, 0.6 * c, 0.6 * c, -1],
                1j * np.array([-shaft, -shaft, -shaft - barb, 0, shaft + barb, shaft, shaft]),
            ),
            "cross": np.outer(regular(4), [1, 1, 0] + (0.15 + 0.3 * a) * np.array([-1j, 1j, 1 + 1j])).ravel(),
            "pentagon": regular(5),
            "hexagon": regular(6),
            "trapezium": [0.6 + 0.4 * a, 2.4 - 0.4 * b, 3 + 1.2j, 1.2j],
            "ell": [0, 0.4, 0.4 + 0.6j, 1 + 0.6j, 1 + 1j, 1j],
            "half disc": regular(60)[:31],
            "blob": regular(60)
            * (1 + sum(0.13 * (regular(60) ** k * np.exp(7j * rng.random())).real for k in (2, 3, 4, 5))),
        }[name],
        complex,
    )


def rough(name: str, rng: np.random.Generator) -> Image.Image:
    """With shifted corners and wavy sides; filled, or outlined with a gap or an overlap; clean or shaded."""
    corners = ideal(name, rng)
    corners = (corners - corners.mean()) * np.exp(7j * rng.random())
    corners /= np.abs(corners).max()
    corners += rng.normal(0, 0.02 if len(corners) < 20 else 0.003, (len(corners), 2)) @ [1, 1j]
    closed = np.append(corners, corners[0])
    along = np.append(0, np.abs(np.diff(closed)).cumsum())
    shares = np.linspace(0, 1, 300, endpoint=False)
    path = np.interp(shares * along[-1], along, closed)
    for waves in rng.integers(2, 14, 4):
        path += (rng.normal(0, 0.008, 2) @ [1, 1j]) * np.sin(2 * np.pi * (waves * shares + rng.random()))
    radius = 20 * 25 ** rng.random()
    path = (path + 1.2 + 1.2j) * radius
    image = Image.new("L", (int(2.4 * radius),) * 2, 255)
    if rng.random() < 0.4:
        ImageDraw.Draw(image).polygon(path.view(float).tolist(), 0)
    else:
        stroke = path.take(rng.integers(300) + np.arange(301 + rng.integers(-5, 8)), mode="wrap")
        pen = max(1, round(radius * rng.uniform(0.01, 0.08)))
        ImageDraw.Draw(image).line(stroke.view(float).tolist(), 0, pen, "curve")
    pixels = np.asarray(image.filter(ImageFilter.GaussianBlur(0.6)), float)
    if rng.random() < 0.3:
        pixels = (50 + 0.7 * pixels) * np.linspace(0.6, 1, len(pixels)) + rng.normal(0, 4, pixels.shape)
    return Image.fromarray((pixels if rng.random() < 0.7 else 255 - pixels).clip(0, 255).astype(np.uint8))


def figures(count: int = 100, seed: int = 1) -> None:
    rng, recognize = np.random.default_rng(seed), Recognizer(model="outline")
    for name in NAMED + OTHERS:
        images, started = [rough(name, rng) for _ in range(count)], time.process_time()
        answers = Counter(result.label if result else "rejected" for result in map(recognize, images))
        each = (time.process_time() - started) / count
        print(f"{name:10} {1000 * each:4.0f} ms  {dict(answers.most_common())}")


def trained(data: Path, tests: list[tuple[object, str]]) -> None:
    started = time.process_time()
    model = patrec.train(data, jobs=1)
    print(f"{time.process_time() - started:.0f} s: {model.summary}")
    started = time.process_time()
    results = [(patrec.recognize(image, model=model), label) for image, label in tests]
    print(
        f"right {np.mean([result.label == label for result, label in results]):.2%}"
        f"  rejected {np.mean([not result for result, _ in results]):.2%}"
        f"  {1000 * (time.process_time() - started) / len(tests):.1f} ms each"
    )


def mpeg7(folder: str) -> None:
    rng, tests = np.random.default_rng(0), []
    for file in sorted(Path(folder, "test").glob("*/*.png")):
        image = Image.open(file).convert("L")
        image = image.resize((np.array(image.size) * rng.uniform(0.5, 1.5)).astype(int).tolist())
        tests.append((image.rotate(rng.uniform(0, 360), Image.Resampling.BILINEAR, True), file.parent.name))
    trained(Path(folder, "train"), tests)


def symbols(folder: str) -> None:
    test = np.load(Path(folder, "test.npz"))
    chosen = np.random.default_rng(0).permutation(len(test["y"]))[:2000]
    trained(Path(folder, "train.npz"), list(zip(test["x"][chosen], map(str, test["y"][chosen]), strict=True)))


if __name__ == "__main__":
    with kernel_mode("compiled"):
        {"figures": figures, "mpeg7": mpeg7, "symbols": symbols}[sys.argv[1]](*sys.argv[2:])
