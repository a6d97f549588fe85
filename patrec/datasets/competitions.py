"""Abbadingo's format, whose strings are labelled 1 if they are in the language and 0 if they are not."""

from pathlib import Path

from patrec.datasets.examples import Example
from patrec_syntax.inputs.files import entries_in


def abbadingo_examples(text: str, path: Path) -> list[Example]:
    """The labelled strings of a text, of which one in any other format has none."""
    if not text.lstrip()[:1].isdigit():
        return []
    return [
        Example(entry.pattern, entry.label, f"{path.name}:{entry.line}", {"member": entry.label == "1"})
        for entry in entries_in(text, str(path))
        if entry.label and entry.label != "-1"
    ]
