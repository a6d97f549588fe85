"""Accuracy of the shipped reader, and of readers trained on single symbols, on lines in images.

python -m benchmarks.image_lines DATA FONT...

DATA holds `sums` and `mnist`. The fonts print synthetic sums, and should be ones that the recipe leaves out.
"""

import sys
import time
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont
from sklearn.decomposition import PCA
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline

import patrec
from benchmarks.timing import print_table

LINES, TRAINING_DIGITS = 300, 3000


def printed_sum(fonts, rng):
    """At 18 to 70 pixels, tilted, blurred, shaded and noisy."""
    a, b, c = (str(rng.integers(10 ** rng.integers(1, 4))) for _ in range(3))
    first, second = rng.choice(list("+-×÷/"), 2)
    text = rng.choice([f"{a}{first}{b}={c}", f"({a}{first}{b}){second}{c}", f"{a}.{b}{first}{c}"]).item()
    size = int(rng.integers(18, 71))
    font = ImageFont.truetype(fonts[rng.integers(len(fonts))], size)
    page = Image.new("L", (int(font.getlength(text)) + 2 * size, 3 * size), 255)
    ImageDraw.Draw(page).text((size, size), text, 30, font)
    page = page.rotate(rng.uniform(-3, 3), Image.Resampling.BICUBIC, fillcolor=255)
    pixels = np.asarray(page.filter(ImageFilter.GaussianBlur(size / 70)))
    light = np.linspace(*rng.uniform(0.6, 1, 2), page.width)
    return np.clip(pixels * light + rng.normal(0, 4, pixels.shape), 0, 255).astype(np.uint8), text


def row_of_digits(digits, gaps, rng):
    """Four digits, with a number of pixels between them that is drawn from the range `gaps`."""
    page, left, chosen = np.zeros((48, 160), np.uint8), 10, rng.integers(len(digits["y"]), size=4)
    for digit in digits["x"][chosen].reshape(4, 28, 28):
        inked = np.flatnonzero(digit.max(axis=0) > 64)
        width = inked[-1] + 1 - inked[0]
        place = page[10:38, left : left + width]
        np.maximum(place, digit[:, inked[0] : inked[-1] + 1], out=place)
        left += width + rng.choice(gaps)
    return 255 - page, "".join(map(str, digits["y"][chosen]))


def right(lines, grammar=None, model=None, reject=False):
    return f"{patrec.evaluate(lines, grammar, model, reject).accuracy:.1%}"


def trained_row(detector, x, y, tests):
    started = time.process_time()
    if detector == "plugged in":
        pipeline = make_pipeline(PCA(50, whiten=True, random_state=0), MLPClassifier(random_state=0))
        model = patrec.Reader(pipeline.fit(x.reshape(len(x), -1), y))
    else:
        model = patrec.train(list(zip(x, map(str, y), strict=True)), reader=True, detector=detector, jobs=1)
    return [detector, f"{time.process_time() - started:.0f} s", *(right(test, None, model) for test in tests)]


def main(data, fonts):
    rng = np.random.default_rng(0)
    train, test = (dict(np.load(data / "mnist" / f"{part}.npz")) for part in ("train", "test"))
    apart, close = (
        [row_of_digits(test, gaps, rng) for _ in range(LINES)] for gaps in (range(2, 8), range(-2, 4))
    )
    sets = [
        ("sums", data / "sums" / "labels.jsonl", "arithmetic"),
        ("printed sums", [printed_sum(fonts, rng) for _ in range(LINES)], "arithmetic"),
        ("digits, close", close, "number"),
    ]
    print_table(
        ["lines", "without a grammar", "with it", "and with rejection"],
        (
            [name, right(lines), right(lines, grammar), right(lines, grammar, reject=True)]
            for name, lines, grammar in sets
        ),
    )
    x, y = train["x"][:TRAINING_DIGITS].reshape(-1, 28, 28), train["y"][:TRAINING_DIGITS]
    detectors = ["mlp", "bayes", "knn", "svm-linear", "plugged in"]
    print_table(
        ["detector", "training", "digits, apart", "digits, close"],
        (trained_row(detector, x, y, [apart, close]) for detector in detectors),
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
