"""The weights of fragments for one class, as the text of a tree grammar."""

import re
from collections.abc import Iterable
from functools import lru_cache

from patrec.classes.trees.fragments import AT_END, AT_START, FAMILIES, Fragment, at_depth
from patrec_syntax.notation.writer import alternatives_text, quoted, sequence_text
from patrec_syntax.rules.expressions import Nonterminal

NODE_WEIGHT = 100
"""Every node counts this much for every class, so that weak evidence is not mistaken for a clear lead."""

_HEADER = """\
# Each derivation finds one fragment of the tree, and weighs as much as that speaks for the class.
# The score of the class is the sum over all derivations.
%kind tree
"""
_FRAME = (
    "Evidence -> Somewhere",
    "Any -> _(Any*)",
    "Somewhere -> _(Any* Somewhere Any*)",
    f"Somewhere -> Any [{NODE_WEIGHT}]",
)


def evidence_text(weights: Iterable[tuple[Fragment, int]]) -> str:
    """The rules of each nonterminal stand together, in the order of `weights`.

    >>> print(evidence_text([(("parents", 0, "f", "x"), 250)]).split("%kind tree")[1].strip())
    Evidence -> Somewhere
    Any -> _(Any*)
    Somewhere -> _(Any* Somewhere Any*) | Any [100] | "f"(Any* <child of "f"> Any*)
    <child of "f"> -> "x"(Any*) [250]
    """
    rules: dict[str, dict[str, None]] = {}

    def add(template: str, fields: dict[str, object], weight: int = 1) -> None:
        head, right = (side.format_map(fields) for side in template.split(" -> "))
        rules.setdefault(head, {})[right if weight == 1 else f"{right} [{weight}]"] = None

    for template in _FRAME:
        add(template, {})
    for fragment, weight in weights:
        family, fields = FAMILIES[fragment[0]], _fields(fragment)
        for template in family.links:
            add(template, fields)
        add(family.rule, fields, weight)
    return _HEADER + "".join(alternatives_text(head, list(options)) + "\n" for head, options in rules.items())


def _fields(fragment: Fragment) -> dict[str, object]:
    family, number, *labels = fragment
    *before, last = map(_quoted, labels or [""])
    a, b = [*before, "", ""][:2]
    fields: dict[str, object] = {"n": number, "a": a, "b": b, "x": last}
    if family == "spelling":
        piece = re.escape(labels[0]).replace("/", r"\/")
        fields["regex"] = f"/{'.*' * (number != AT_START)}{piece}{'.*' * (number != AT_END)}/"
    this = _name(FAMILIES[family].context.format_map(fields))
    return fields | {
        "this": this,
        "this_at_depth": at_depth(this, number),
        "children": f"({' '.join(['Any'] * number)})" * (number > 0),
        "starting": _name(f"starting with {a}"),
        "ending": _name(f"ending in {a}"),
    }


_quoted = lru_cache(maxsize=1 << 14)(quoted)


@lru_cache(maxsize=1 << 14)
def _name(words: str) -> str:
    return sequence_text([Nonterminal(words)])
