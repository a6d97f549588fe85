"""A folder with one subfolder a class."""

import warnings
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from PIL import Image

from patrec.datasets.examples import Example
from patrec.datasets.paths import as_text
from patrec.patterns import IMAGE_SUFFIXES, SUFFIXES, read_patterns
from patrec_base import InputError
from patrec_base.errors import FAULTS
from patrec_base.files import listing

_OFTEN_NOTES = {".txt", ".html", ".xhtml"}
_SPLITS = {"train", "training", "val", "valid", "validation", "dev", "test", "testing"}


def read_folder(folder: Path) -> list[Example]:
    """Each pattern at any depth under a subfolder, labelled with that subfolder's name, in sorted order.

    Where there are images, other files are taken for notes about them.
    """
    files = [file for file in sorted(_files(folder), key=lambda file: file.parts) if len(file.parts) > 1]
    images = {ending for ending, format in Image.registered_extensions().items() if format in Image.OPEN}
    for endings in (images.union(IMAGE_SUFFIXES), set(SUFFIXES) - _OFTEN_NOTES, {".txt"}):
        if chosen := [file for file in files if file.suffix.lower() in endings]:
            _check_splits(folder, chosen)
            return [example for file in chosen for example in _examples(folder, file)]
    raise InputError(f"{folder} has no subfolders of patterns, one a class; for a table, give its own path")


def _files(folder: Path) -> Iterator[Path]:
    """Relative to the folder. Links are followed, unless they lead back up. A broken one counts as a file."""
    top = folder.resolve()
    waiting = [(folder, {top, *top.parents})]
    while waiting:
        parent, above = waiting.pop()
        for child in listing(parent):
            if child.is_file() or not child.exists():
                yield child.relative_to(folder)
            elif child.is_dir() and (real := child.resolve()) not in above:
                waiting.append((child, above | {real}))


def _check_splits(folder: Path, files: list[Path]) -> None:
    """Classes may be called `train` and `test`, but splits also have the same subfolders as each other."""
    inner = {file.parts[:2] for file in files if len(file.parts) > 2 and file.parts[0].lower() in _SPLITS}
    if not inner:
        return
    advice = f"give one, such as {folder / max(inner)[0]}"
    if max(Counter(name for _, name in inner).values()) > 1:
        raise InputError(f"{folder} holds splits of a data set, not classes; {advice}")
    if all(file.parts[0].lower() in _SPLITS for file in files):
        warnings.warn(f"the subfolders of {folder} are taken for classes; of splits, {advice}", stacklevel=1)


def _examples(folder: Path, file: Path) -> list[Example]:
    try:
        patterns = read_patterns(folder / file)
    except FAULTS:
        patterns = [folder / file]  # Whoever opens it reports it, and goes on with the rest.
    label, name = as_text(file.parts[0]), file.as_posix()
    return [
        Example(pattern, label, f"{name}:{number}" if len(patterns) > 1 else name)
        for number, pattern in enumerate(patterns, 1)
    ]
