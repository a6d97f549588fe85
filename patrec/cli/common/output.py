"""What the commands share in answering: exit statuses, JSON lines and messages."""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import click
from lark import Tree

from patrec_base.errors import explain
from patrec_base.writing import STANDARD_OUTPUT, descriptor_of, write_bytes
from patrec_syntax import GrammarError
from patrec_syntax.trees.text import printable, to_json

ACCEPTED, REJECTED, BAD_INPUT, UNDECIDED = range(4)

_STATUSES = {"error": BAD_INPUT, "undecided": UNDECIDED, "rejected": REJECTED}
_COLOURS = {"accepted": "green", "rejected": "red", "undecided": "yellow", "error": "red"}


def exit_status(verdicts: Iterable[str]) -> int:
    """The gravest status of all: a bad file, then an undecided input, then a rejected one."""
    seen = set(verdicts)
    return next((status for verdict, status in _STATUSES.items() if verdict in seen), ACCEPTED)


def print_json(record: Mapping[str, Any]) -> None:
    """One line of strict JSON. Infinity is written "inf", and the log of zero null."""
    click.echo(json_line(record))


def print_table(rows: Sequence[Sequence[str]], gap: int = 2) -> None:
    """Rows of equal length, under a header. The first column is set left, and the others right."""
    from rich.cells import cell_len

    texts = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*texts, strict=True)]
    for row in texts:
        first, *pads = (" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True))
        cells = [row[0] + first, *(pad + cell for pad, cell in zip(pads, row[1:], strict=True))]
        click.secho((" " * gap).join(cells), bold=row is texts[0] or None)


def write_text(output: Path, text: str) -> None:
    """Always in UTF-8, so that a redirected copy is right in any locale."""
    if output == STANDARD_OUTPUT:
        click.echo(text.encode(), nl=False)
    else:
        write_bytes(output, text.encode())


def announce(output: Path, what: str) -> None:
    """Say that a file was written, but never into that file."""
    if descriptor_of(output) != 1:
        click.echo(printable_lines(f"Wrote {output}{what}"))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{('es' if noun.endswith('s') else 's') * (count != 1)}"


def styled(verdict: str) -> str:
    return click.style(verdict, fg=_COLOURS[verdict], bold=True)


def printable_lines(text: str) -> str:
    """Without any character that a terminal would take for a command."""
    return "\n".join(map(printable, text.split("\n")))


def attributed(reason: str, name: str) -> str:
    """With the name of the input in front, unless it says that already. `name` may end in `:LINE`."""
    file = name.rstrip("0123456789").removesuffix(":")
    return reason if len(file) > 1 and file in reason else f"{name}: {reason}"


def complain(fault: Exception | str) -> None:
    heading = "" if isinstance(fault, GrammarError) else f"{styled('error')}: "
    click.echo(heading + printable_lines(fault if isinstance(fault, str) else explain(fault)), err=True)


def json_line(value: Any) -> str:
    if isinstance(value, Tree):
        return to_json(value)  # `json` itself recurses, and trees can be too deep for that.
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{json.dumps(key)}: {json_line(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple) and value and not isinstance(value[0], str):
        return "[" + ", ".join(map(json_line, value)) + "]"
    if isinstance(value, float) and math.isinf(value):
        return '"inf"' if value > 0 else "null"
    return json.dumps(value)
