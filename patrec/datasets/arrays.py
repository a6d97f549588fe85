"""An `.npz` file with the patterns in `x` and their labels in `y`."""

import zlib
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from patrec.datasets.examples import Example
from patrec_base import InputError


def read_npz(path: Path) -> list[Example]:
    """One example for each item of `x`. Arrays of Python objects are refused, since they are pickled."""
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as arrays:
            x, y = arrays["x"], arrays["y"]
    except (BadZipFile, EOFError, KeyError, ValueError, zlib.error) as error:
        raise InputError(f"{path} must be an .npz file with plain arrays x and y: {error}") from error
    if x.ndim == 0 or y.shape not in ((len(x),), (len(x), 1)):
        raise InputError(f"{path} needs one label for each pattern, but x is {x.shape} and y is {y.shape}")
    patterns = x.tolist() if x.dtype.kind == "U" and x.ndim == 1 else x
    pairs = enumerate(zip(patterns, y.ravel().tolist(), strict=True))
    return [Example(pattern, label, f"{path.name}[{index}]") for index, (pattern, label) in pairs]
