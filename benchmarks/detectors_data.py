"""MNIST and pendigits as rows of features, for the detector benchmarks."""

import gzip
import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

PEN_POINTS = 8


@dataclass(frozen=True)
class Split:
    train: np.ndarray
    train_labels: np.ndarray
    test: np.ndarray
    test_labels: np.ndarray


def mnist(folder: Path, rows: int = 10_000) -> Split:
    """The first `rows` training digits and all test digits, as 784 pixels from 0 to 1."""
    with np.load(folder / "mnist/train.npz") as train, np.load(folder / "mnist/test.npz") as test:
        pixels, unseen = train["x"][:rows].reshape(rows, -1), test["x"].reshape(-1, 784)
        return Split(pixels / 255, train["y"][:rows], unseen / 255, test["y"])


def pendigits(folder: Path) -> Split:
    """Each digit as 8 points at equal steps along its path, centred in a box of side 1."""
    return Split(
        *_pen_rows(folder / "pendigits/train.jsonl.gz"), *_pen_rows(folder / "pendigits/test.jsonl.gz")
    )


def _pen_rows(path: Path) -> tuple[np.ndarray, np.ndarray]:
    with gzip.open(path) as lines:
        digits = [json.loads(line) for line in lines]
    rows = [_resampled(np.concatenate(digit["strokes"])) for digit in digits]
    return np.array(rows), np.array([int(digit["label"]) for digit in digits])


def _resampled(path: np.ndarray) -> np.ndarray:
    path = (path - (path.min(axis=0) + path.max(axis=0)) / 2) / np.ptp(path, axis=0).max()
    travelled = np.append(0, np.linalg.norm(np.diff(path, axis=0), axis=1).cumsum())
    stops = np.linspace(0, travelled[-1], PEN_POINTS)
    return np.concatenate([np.interp(stops, travelled, coordinate) for coordinate in path.T])
