"""A folder with one subfolder a class."""

from pathlib import Path
from unicodedata import normalize

from PIL import Image

from patrec.datasets.examples import Example
from patrec.patterns import SUFFIXES, read_patterns
from patrec_base import InputError, PatrecError

_OFTEN_NOTES = {".txt", ".html", ".xhtml"}


def read_folder(folder: Path) -> list[Example]:
    """Each pattern at any depth under a subfolder, labelled with that subfolder's name, in sorted order.

    Where there are images, other files are taken for notes about them.
    """
    classes = sorted(child for child in folder.iterdir() if child.is_dir())
    listed = [file.relative_to(folder) for child in classes for file in sorted(child.rglob("*"))]
    files = [file for file in listed if not any(map(_is_hidden, file.parts)) and (folder / file).is_file()]
    images = {ending for ending, format in Image.registered_extensions().items() if format in Image.OPEN}
    for endings in (images, set(SUFFIXES) - _OFTEN_NOTES, {".txt"}):
        if chosen := [file for file in files if file.suffix.lower() in endings]:
            return [example for file in chosen for example in _examples(folder, file)]
    raise InputError(f"{folder} has no subfolders of patterns, one a class; for a table, give its own path")


def _examples(folder: Path, file: Path) -> list[Example]:
    try:
        patterns = read_patterns(folder / file)
    except PatrecError:
        patterns = [folder / file]  # Whoever opens it reports it, and goes on with the rest.
    # macOS stores names decomposed, and grammars are typed composed.
    label, name = normalize("NFC", file.parts[0]), file.as_posix()
    return [
        Example(pattern, label, f"{name}:{number}" if len(patterns) > 1 else name)
        for number, pattern in enumerate(patterns, 1)
    ]


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or name == "__MACOSX"
