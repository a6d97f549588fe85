"""The primitives that the `outline` model reads, going clockwise round a figure."""

from patrec_syntax import Grammar

SIDES = ("line", "arc", "hollow")
"""Straight, curving round the figure, and curving into it."""
CORNERS = ("obtuse", "right", "acute", "hairpin", "notch")
"""Corners that point outwards, by their angle; the end of a thin limb; and any corner that points inwards."""
ALPHABET = SIDES + CORNERS
SMOOTH = "smooth"
"""What the detector calls a place that is no corner. It never reaches a grammar."""


def is_outline_grammar(grammar: Grammar) -> bool:
    """Whether it is written in these primitives alone."""
    return grammar.kind == "string" and set() < set(grammar.primitives) <= set(ALPHABET)
