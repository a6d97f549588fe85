"""The kinds of value that commands take. Each completes itself in a shell.

Files that are read and files that are written note themselves as they are parsed. So no command has to check
that it can write its result, or that doing so would destroy one of its inputs.
"""

import os
import sys
from collections.abc import Callable, Iterable
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import click

from patrec_base import InputError
from patrec_base.writing import STANDARD_OUTPUT, check_writable
from patrec_syntax.library import library, library_path

_READ, _WRITTEN = "patrec.read", "patrec.written"
_OF_DATA = ".csv", ".tsv", ".jsonl", ".gz", ".npz", ".cxl", ".patrec", ".grammar"


class Text(click.ParamType):  # type: ignore[type-arg]
    name = "text"

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> str:
        """Under an ASCII locale, Python hands over the bytes of "×" undecoded."""
        return value.encode(errors="surrogateescape").decode(errors="replace")


class Name(click.ParamType):  # type: ignore[type-arg]
    """One of some names or, if there are `suffixes`, a file. The library checks it, with a better message."""

    name = "name"

    def __init__(self, names: Callable[[], Iterable[str]], *suffixes: str) -> None:
        self._names, self._suffixes = names, suffixes

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> str:
        return value or self.fail("it is empty", param, ctx)

    def shell_complete(self, ctx: click.Context, param: click.Parameter, incomplete: str) -> list[Any]:
        names = sorted(name for name in self._names() if name.startswith(incomplete))
        if not self._suffixes:
            return _completions(names)
        if not names:
            return _completions([incomplete], "file")
        # A shell either takes our words or lists files itself, so beside names the files are ours too.
        here = [path for path in Path().iterdir() if path.name.startswith(incomplete) and path.name[0] != "."]
        files = [path.name for path in here if path.suffix.lower() in self._suffixes]
        return _completions([*names, *files, *(f"{path}/" for path in here if path.is_dir())])


class Source(Name):
    """A file or a folder that is read, and that no output may replace."""

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> str:
        will_read(value)
        return super().convert(value, param, ctx)


class Destination(click.ParamType):  # type: ignore[type-arg]
    """A file that is written, usually with one of the `suffixes`. `-` is standard output."""

    name = "file"

    def __init__(self, *suffixes: str) -> None:
        self._suffixes = suffixes

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> Path:
        if value == "-":
            return STANDARD_OUTPUT
        if value.endswith(("/", os.sep)):
            raise InputError(f"cannot write {value}: it names a folder")
        check_writable(path := Path(value))
        if path.is_file():
            _noted(_WRITTEN).append(path)
            _keep_apart(_noted(_READ), [path])
            # As in `--report *.png`, where the name was forgotten.
            if path.suffix.lower() not in self._suffixes and path.stat().st_size and _is_of_input(path):
                raise InputError(
                    f"{path} exists, and is named like an input; write a {self._suffixes[0]} file"
                )
        return path

    def shell_complete(self, ctx: click.Context, param: click.Parameter, incomplete: str) -> list[Any]:
        return _completions([incomplete], "file")


class Attachment(Destination):
    """A file that is written beside what is printed. If it takes standard output, printing moves aside."""

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> Path:
        if (path := super().convert(value, param, ctx)) == STANDARD_OUTPUT:
            click.get_current_context().find_root().with_resource(redirect_stdout(sys.stderr))
        return path


def will_read(*files: str | Path) -> None:
    """Raises InputError if the command is to write one of them."""
    _noted(_READ).extend(files)
    _keep_apart(files, _noted(_WRITTEN))


def _noted(key: str) -> list[Any]:
    noted: list[Any] = click.get_current_context().meta.setdefault(key, [])
    return noted


def _keep_apart(read: Iterable[str | Path], written: list[Path]) -> None:
    for output in written:
        for file in map(str, read):
            path = "/dev/stdin" if file == "-" else library_path(file) or file
            if os.path.exists(path) and output.samefile(path):  # noqa: PTH110
                raise InputError(f"{output} is an input; write to another file")


def _is_of_input(path: Path) -> bool:
    from patrec.patterns import IMAGE_SUFFIXES, SUFFIXES

    return path.suffix.lower() in (*IMAGE_SUFFIXES, *SUFFIXES, *_OF_DATA)


def _completions(words: Iterable[str], kind: str = "plain") -> list[Any]:
    from click.shell_completion import CompletionItem

    return [CompletionItem(word, kind) for word in words]


def _model_names() -> list[str]:
    from patrec import models

    return models.model_names()


FILE = Source(tuple, "")
GRAMMAR = Source(library, ".grammar", ".cfg", ".pcfg", ".lark")
MODEL = Name(_model_names, ".patrec")
"""Not a `Source`, since `patrec model` may change one in place."""
