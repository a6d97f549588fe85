"""The grammars that ship with patrec."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel has the folder inside this package. A checkout has it beside the package.
_FOLDER = _PACKAGE / "grammars" if (_PACKAGE / "grammars").is_dir() else _PACKAGE.parent / "grammars"


@cache
def library() -> Mapping[str, Path]:
    """The file of each library grammar, by name."""
    return {path.stem: path for path in sorted(_FOLDER.glob("*.grammar"))}


def library_path(name: str) -> Path | None:
    return library().get(name)
