"""Abbadingo's format, whose strings are labelled 1 if they are in the language and 0 if they are not."""

from pathlib import Path

from patrec.datasets.examples import Example
from patrec_base import read_text
from patrec_syntax.inputs.files import entries_in


def read_abbadingo(path: Path) -> list[Example]:
    """The labelled strings of a file, of which one in any other format has none."""
    with path.open("rb") as file:
        if not file.read(64).strip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n")[:1].isdigit():
            return []
    return [
        Example(entry.pattern, entry.label, f"{path.name}:{entry.line}", {"member": entry.label == "1"})
        for entry in entries_in(read_text(path), str(path))
        if entry.label and entry.label != "-1"
    ]
