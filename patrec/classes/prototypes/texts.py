"""The text of a grammar of prototypes, and which of them an edited one draws on."""

import re
from collections.abc import Mapping

import numpy as np

from patrec_base import Array
from patrec_syntax import Grammar
from patrec_syntax.notation.writer import quoted


def edits_text(insertion: float, deletions: Mapping[str, float]) -> list[str]:
    """The lines that let any symbol be inserted, and only these strays be deleted."""
    lines = [f"%edits insert {insertion}", "%edits delete inf"]
    lines += [f"%edits delete {quoted(stray)} {cost}" for stray, cost in deletions.items()]
    return [*lines, "%edits substitute inf"]


def prototypes_in(grammar: Grammar, count: int) -> Array:
    """The prototypes whose symbols a grammar uses. A symbol starts with its prototype's number.

    >>> prototypes_in(Grammar.from_text('S -> "7" "7.1a" | "3.2b" "x" "99"'), 10).tolist()
    [3, 7]
    """
    found = {int(match[1]) for name in grammar.primitives if (match := re.match(r"([0-9]{1,9})(\.|$)", name))}
    return np.array(sorted(number for number in found if number < count), np.int64)
