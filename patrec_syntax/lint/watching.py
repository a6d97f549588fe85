"""Noticing that a grammar or one of its imports has changed.

Files are polled by name. That works on every file system, and follows an editor that saves by putting a new
file in the old one's place.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from patrec_base import PatrecError
from patrec_syntax.notation.directives import directive_lines
from patrec_syntax.notation.files import Loader, notation_of
from patrec_syntax.notation.reader import import_candidates
from patrec_syntax.notation.tokens import Source, name_of

_Stamp = tuple[int, ...] | None

_LARK_IMPORT = re.compile(r"^\s*%import\s+\.([\w.]+)", re.MULTILINE)


class Watch:
    """The state of a grammar's files, as of when it was made. The grammar need not load, or even exist."""

    def __init__(self, path: Path) -> None:
        self._stamps: dict[Path, _Stamp] = {}
        pending, read = [path], set()
        for file in pending:
            self._stamps[file] = _stamp(file)
            if self._stamps[file] and file.is_file() and file.resolve() not in read:
                read.add(file.resolve())
                with suppress(PatrecError, OSError):  # No import matters until this file is mended.
                    pending += _imports(file)
        self._latest = self._stamps

    def has_changed(self) -> bool:
        """Whether the files differ from what they were, and have kept still since the last call.

        The second condition keeps a file from being checked halfway through a save.
        """
        before, self._latest = self._latest, {file: _stamp(file) for file in self._stamps}
        return self._stamps != self._latest == before


def _stamp(path: Path) -> _Stamp:
    try:
        status = path.stat()
    except (OSError, ValueError):  # The second is for a name that no file can have.
        return None
    return status.st_ino, status.st_mtime_ns, status.st_ctime_ns, status.st_size


def _imports(path: Path) -> Iterator[Path]:
    """Every file that an `%import` here could mean, so that one that appears later is noticed too."""
    text = Loader().text(path)
    if notation_of(path) == "lark":
        for dotted in _LARK_IMPORT.findall(text):
            # The last part may name a rule in the file.
            for module in (dotted, dotted.rpartition(".")[0]):
                yield path.parent / f"{module.replace('.', '/')}.lark"
        return
    for word in directive_lines(Source.tidied(text, str(path))).imports:
        yield from import_candidates(name_of(word), path.parent)
