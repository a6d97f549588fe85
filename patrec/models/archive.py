"""The `.patrec` container: a zip of a JSON manifest, `.npy` arrays and grammars as text. Nothing is pickled.

The container is the same for every kind of model. What `settings` holds is up to the kind.
"""

import io
import json
import os
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from tokenize import TokenError
from typing import Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

import numpy as np
from numpy.typing import NDArray

from patrec_base import InputError, LimitError, PatrecError, replacing

VERSION = 1
MOST_BYTES = 2**31
"""The most that a model file may unpack to."""

_MANIFEST = "manifest.json"
_DAMAGE = (BadZipFile, EOFError, KeyError, MemoryError, RuntimeError, TokenError, TypeError, ValueError)


@dataclass(frozen=True)
class Archive:
    """A model as plain data. `grammars` has the text of each by its name."""

    kind: str
    settings: Mapping[str, Any]
    arrays: Mapping[str, NDArray[Any]]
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
    with replacing(path) as scratch, ZipFile(scratch, "w") as zipped:
        zipped.writestr(ZipInfo(_MANIFEST), json.dumps(manifest, ensure_ascii=False, indent=1), ZIP_DEFLATED)
        for name, file in files.items():
            zipped.writestr(ZipInfo(file), archive.grammars[name], ZIP_DEFLATED)
        for name, array in archive.arrays.items():
            buffer = io.BytesIO()
            np.save(buffer, array, allow_pickle=False)
            # Weights hardly shrink, and inflating them would slow every start.
            zipped.writestr(ZipInfo(f"arrays/{name}.npy"), buffer.getvalue())


def read_archive(path: str | os.PathLike[str]) -> Archive:
    """Read a model file. Raises InputError if it is damaged or from a newer release."""
    name = os.fspath(path)
    with Path(path).open("rb") as file:
        try:
            with ZipFile(file) as zipped:
                return _read(zipped, name)
        except PatrecError:
            raise
        except (*_DAMAGE, OSError, zlib.error) as error:
            raise InputError(f"{name} is not a patrec model, or is damaged: {error}") from error


def _read(zipped: ZipFile, name: str) -> Archive:
    if sum(member.file_size for member in zipped.infolist()) > MOST_BYTES:
        raise LimitError(f"{name} unpacks to over {MOST_BYTES:,} bytes (patrec.models.archive.MOST_BYTES)")
    manifest = json.loads(zipped.read(_MANIFEST))
    if manifest["format"] != "patrec":
        raise ValueError("its manifest is of another format")
    if manifest["version"] > VERSION:
        raise InputError(
            f"{name} has format version {manifest['version']}, and this patrec reads up to {VERSION}; "
            "upgrade patrec"
        )
    arrays = {
        key: np.lib.format.read_array(io.BytesIO(zipped.read(f"arrays/{key}.npy")), allow_pickle=False)
        for key in manifest["arrays"]
    }
    grammars = {key: zipped.read(file).decode() for key, file in dict(manifest["grammars"]).items()}
    return Archive(str(manifest["kind"]), dict(manifest["settings"]), arrays, grammars)
