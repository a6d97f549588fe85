"""A folder of images, with one subfolder a class."""

from pathlib import Path
from unicodedata import normalize

from PIL import Image

from patrec.datasets.examples import Example
from patrec_base import InputError


def read_folder(folder: Path) -> list[Example]:
    """Each image at any depth under a subfolder, labelled with that subfolder's name, in sorted order."""
    endings = {ending for ending, format in Image.registered_extensions().items() if format in Image.OPEN}
    classes = sorted(child for child in folder.iterdir() if child.is_dir())
    files = [file.relative_to(folder) for child in classes for file in sorted(child.rglob("*"))]
    # macOS stores names decomposed, and grammars are typed composed.
    examples = [
        Example(folder / file, normalize("NFC", file.parts[0]), file.as_posix())
        for file in files
        if file.suffix.lower() in endings and not any(map(_is_hidden, file.parts))
    ]
    if not examples:
        raise InputError(f"{folder} has no subfolders of images, one a class; for a table, give its own path")
    return examples


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or name == "__MACOSX"
