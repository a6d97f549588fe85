"""The `.patrec` container: a zip of a JSON manifest, `.npy` arrays and grammars as text. Nothing is pickled.

The container is the same for every kind of model. What `settings` holds is up to the kind.
"""

import io
import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import numpy as np

from patrec.unpacking import check_memory, open_zip, read_array, read_bytes
from patrec_base import Array, InputError, replacing

VERSION = 1

_MANIFEST = "manifest.json"
_BYTES_AN_ITEM = 16
"""However narrow an array is in the file, it is widened for kernels and then laid out again."""
_ERRORS = "surrogatepass"
"""A label may be any Python text, even if it is no valid Unicode."""


@dataclass(frozen=True)
class Archive:
    """A model as plain data. `grammars` has the text of each by its name."""

    kind: str
    settings: Mapping[str, Any]
    arrays: Mapping[str, Array]
    grammars: Mapping[str, str]


def write_archive(archive: Archive, path: str | os.PathLike[str]) -> None:
    """Write a model file atomically. The same model always gives the same bytes."""
    # A class may have any name, so the files of grammars are numbered.
    files = {name: f"grammars/{number}.grammar" for number, name in enumerate(archive.grammars)}
    manifest = {
        "format": "patrec",
        "version": VERSION,
        "kind": archive.kind,
        "settings": archive.settings,
        "arrays": list(archive.arrays),
        "grammars": files,
    }
    texts = {_MANIFEST: json.dumps(manifest, ensure_ascii=False, indent=1)}
    texts |= {file: archive.grammars[name] for name, file in files.items()}
    with replacing(path) as scratch, ZipFile(scratch, "w") as zipped:
        for file, text in texts.items():
            zipped.writestr(ZipInfo(file), text.encode(errors=_ERRORS), ZIP_DEFLATED)
        for name, array in archive.arrays.items():
            buffer = io.BytesIO()
            np.save(buffer, array, allow_pickle=False)
            # Weights hardly shrink, and inflating them would slow every start.
            zipped.writestr(ZipInfo(f"arrays/{name}.npy"), buffer.getvalue())


def read_archive(path: str | os.PathLike[str]) -> Archive:
    """Read a model file. Raises InputError if it is damaged or from a newer release."""
    with open_zip(path, "a patrec model") as zipped:
        check_memory(sum(map(_memory, zipped.infolist())), path)
        manifest = json.loads(read_bytes(zipped, _MANIFEST))
        if manifest["format"] != "patrec":
            raise ValueError("its manifest is of another format")
        if manifest["version"] > VERSION:
            raise InputError(
                f"{os.fspath(path)} has format version {manifest['version']}, "
                f"and this patrec reads up to {VERSION}; upgrade patrec"
            )
        files = manifest["grammars"]
        if len(set(files.values())) < len(files):
            raise ValueError("its manifest names a member twice")
        arrays = {
            name: read_array(zipped, f"arrays/{name}.npy") for name in dict.fromkeys(manifest["arrays"])
        }
        check_memory(sum(array.size for array in arrays.values()) * _BYTES_AN_ITEM, path)
        grammars = {name: read_bytes(zipped, file).decode(errors=_ERRORS) for name, file in files.items()}
        return Archive(str(manifest["kind"]), dict(manifest["settings"]), arrays, grammars)


def _memory(member: ZipInfo) -> int:
    """Arrays are copied, and text becomes many small objects."""
    return member.file_size * (4 if member.filename.startswith("arrays/") else 24)
