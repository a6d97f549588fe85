"""The choices that Tesseract adds to hOCR: for each time step of its network, or for each character."""

import math
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import zip_longest

from patrec.ocr.marks import Box, Line, Mark, parts
from patrec.ocr.markup import Element

_OF_STEP, _OF_CHARACTER = "timestep", "lstm_choices"
# Tesseract takes five points from 100 for each nat, but its choices are far too sure of themselves.
_POINTS_PER_NAT = 20.0
_OWN_CHOICE = 1.01
"""The symbol in the word's text comes just ahead of the best choice, which it nearly always is."""


def is_choices(element: Element) -> bool:
    """Whether it holds choices, which are not part of the text."""
    return element.id.startswith((_OF_STEP, _OF_CHARACTER))


def with_choices(word: Element, box: Box, text: Line) -> Line:
    """A word's text as it is, unless the word lists choices."""
    groups = list(filter(is_choices, word.walk()))
    if frames := [_points(group) for group in groups if group.id.startswith(_OF_STEP)]:
        # The percentages are rounded down.
        shares = [{symbol: max(points, 0) / 100 + 0.005 for symbol, points in one.items()} for one in frames]
        return [
            Mark(one, part, True) for one, part in zip(shares, parts(box, len(shares)), strict=True) if one
        ]
    marks, choices = (
        [item for item in text if isinstance(item, Mark)],
        list(filter(None, map(_points, groups))),
    )
    return _paired(marks, choices) if choices and 0 < len(marks) == len(text) else text


def _points(group: Element) -> dict[str, float]:
    """Each symbol's points, out of 100."""
    points: dict[str, float] = {}
    for choice in group.elements:
        symbol = "".join(node for node in choice.children if isinstance(node, str))
        points.setdefault(symbol, (choice.numbers("x_confs") or [0.0])[0])
    return points


def _paired(marks: list[Mark], groups: list[dict[str, float]]) -> Line:
    """The groups of choices come from a search of their own, so they need not match the text."""
    firsts = [max(group, key=group.__getitem__) for group in groups]
    if firsts[0] == " " and len(groups) > len(marks):
        groups, firsts = groups[1:], firsts[1:]
    shown = [mark.seen for mark in marks]
    blocks = [("", 0, len(marks), 0, len(groups))]
    if len(marks) != len(groups):
        blocks = [*SequenceMatcher(None, shown, firsts, autojunk=False).get_opcodes()]
    line: list[Mark] = []
    for _, begin, end, first, last in blocks:
        for mark, group in zip_longest(marks[begin:end], groups[first:last]):
            mark = mark or Mark({"": 1.0}, (line[-1] if line else marks[0]).box)
            best = max(group.values()) if group else 0.0
            choices = {
                name: math.exp((points - best) / _POINTS_PER_NAT) for name, points in (group or {}).items()
            }
            line.append(replace(mark, choices=choices | {mark.seen: _OWN_CHOICE}))
    return line
