"""An `.npz` file with the patterns in `x` and their labels in `y`."""

from pathlib import Path

import numpy as np

from patrec.datasets.examples import EXAMPLE_BYTES, Example
from patrec.unpacking import check_memory, open_zip, read_array
from patrec_base import InputError


def read_npz(path: Path) -> list[Example]:
    """One example for each item of `x`. Arrays of Python objects are refused, since they are pickled."""
    with open_zip(path, "an .npz file with plain arrays x and y") as zipped:
        known = {name.lower(): name for name in sorted(zipped.namelist())}
        if not {"x.npy", "y.npy"} <= known.keys():
            held = ", ".join(name.removesuffix(".npy") for name in zipped.namelist()) or "none"
            raise InputError(f"{path} needs the arrays x and y, and has {held:.200}")
        names = known["x.npy"], known["y.npy"]
        check_memory(size := sum(zipped.getinfo(name).file_size for name in names), path)
        x, y = (read_array(zipped, name) for name in names)
    if x.ndim == 0 or y.shape not in ((len(x),), (len(x), 1)):
        raise InputError(f"{path} needs one label for each pattern, but x is {x.shape} and y is {y.shape}")
    is_text = x.dtype.kind in "SU"
    if not (x.ndim <= 2 if is_text else x.ndim > 1 and x.dtype.kind in "buif"):
        raise InputError(f"{path}: x must hold images or strings, not {x.dtype} in the shape {x.shape}")
    check_memory(size + EXAMPLE_BYTES * (x.size if is_text else len(x)), path)
    if x.dtype.kind == "S":
        x = np.strings.decode(x, errors="replace")
    pairs = enumerate(zip(x.tolist() if is_text else x, y.ravel().tolist(), strict=True))
    return [Example(pattern, label, f"{path.name}[{index}]") for index, (pattern, label) in pairs]
