"""Reading hOCR: its lines and words, its `alternatives`, and the choices that Tesseract adds."""

import math
import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from functools import partial
from itertools import zip_longest

from patrec.ocr.marks import Box, Fork, Line, Mark, lattice_of, spaced
from patrec.ocr.markup import Element, elements_of
from patrec.ocr.page import Page, joined
from patrec_base import InputError, read_text
from patrec_syntax import Lattice

_LINES = {"ocr_line", "ocrx_line", "ocr_header", "ocr_footer", "ocr_caption", "ocr_textfloat"}
_WORDS = {"ocrx_word", "ocr_word"}

# Tesseract takes five points from 100 for each nat, but its choices are far too sure of themselves.
_POINTS_PER_NAT = 20.0
_OWN_CHOICE = 1.01
"""The symbol in the word's text comes just ahead of the best choice, which it nearly always is."""


def read_hocr(path: str | os.PathLike[str]) -> Page:
    """The text of an hOCR file, with boxes as its places. Raises InputError if the file is not that."""
    text = read_text(path)
    try:
        root = elements_of(text)
        if not any(isinstance(node, Element) and _is_ocr(node) for node in root.walk()):
            raise InputError("no element has a class such as `ocr_page` or `ocr_line`")
        lines = lines_in(root)
    except InputError as fault:
        raise InputError(f"{os.fspath(path)} is not an hOCR file: {fault}") from None
    return Page(partial(_rounds, lines), partial(_read, lines))


def lines_in(root: Element) -> list[Line]:
    return [line for line in map(_line, _outermost(root)) if line]


def _rounds(lines: Sequence[Line]) -> Iterator[Iterator[Lattice]]:
    yield map(lattice_of, lines)
    yield from joined(lines, _read)


def _read(lines: Sequence[Line]) -> Lattice:
    return lattice_of(spaced(lines))


def _is_ocr(element: Element) -> bool:
    return any(name.startswith(("ocr_", "ocrx_")) for name in element.classes)


def _outermost(root: Element) -> Iterator[Element]:
    """The lines. Where words stand outside any, what holds them counts as one."""
    stack = [root]
    while stack:
        element = stack.pop()
        children = element.elements
        is_line = _LINES.intersection(element.classes) or any(
            _WORDS.intersection(one.classes) for one in children
        )
        inner = (node for child in children for node in child.walk() if isinstance(node, Element))
        if is_line and not any(_LINES.intersection(node.classes) for node in inner):
            yield element
        else:
            stack += reversed(children)


def _line(line: Element) -> Line:
    box = _box(line, (0, 0, 0, 0))
    words = [node for node in line.walk() if isinstance(node, Element) and _WORDS.intersection(node.classes)]
    return spaced([_word(word, _box(word, box)) for word in words or [line]])


def _word(word: Element, box: Box) -> Line:
    inner = [node for node in word.walk() if isinstance(node, Element)]
    if frames := [_choices(node) for node in inner if node.id.startswith("timestep")]:
        # The percentages are rounded down.
        shares = [{symbol: max(points, 0) / 100 + 0.005 for symbol, points in one.items()} for one in frames]
        return [Mark(one, part, True) for one, part in zip(shares, _parts(box, len(shares)), strict=True)]
    items = _text(word, box)
    groups = [group for node in inner if node.id.startswith("lstm_choices") and (group := _choices(node))]
    marks = [item for item in items if isinstance(item, Mark)]
    return _with_choices(marks, groups) if groups and 0 < len(marks) == len(items) else items


def _text(element: Element, box: Box) -> Line:
    """The characters that an element shows, and its alternatives."""
    pieces: list[str | Element] = []
    stack = list(reversed(element.children))
    while stack:
        node = stack.pop()
        if isinstance(node, str):
            pieces += [" " if character.isspace() else character for character in node]
        elif "alternatives" in node.classes or node.numbers("x_bboxes"):
            pieces.append(node)
        elif not node.id.startswith("lstm_choices"):
            stack += reversed(node.children)
    pieces = _without_layout(pieces, is_word=bool(_WORDS.intersection(element.classes)))
    corners = element.numbers("x_bboxes")
    boxes = [_rounded(corners[at : at + 4]) for at in range(0, len(corners) - 3, 4)]
    boxes = boxes if len(boxes) == len(pieces) else _parts(box, len(pieces))
    return [item for piece, part in zip(pieces, boxes, strict=True) for item in _piece(piece, part)]


def _without_layout(pieces: list[str | Element], is_word: bool) -> list[str | Element]:
    kept: list[str | Element] = []
    for piece in pieces:
        if piece != " " or (kept and kept[-1] != " " and not is_word):
            kept.append(piece)
    return kept[:-1] if kept[-1:] == [" "] else kept


def _piece(piece: str | Element, box: Box) -> Line:
    if isinstance(piece, str):
        return [Mark({piece: 1.0}, box)]
    if "alternatives" not in piece.classes:
        return _text(piece, _box(piece, box))
    branches = [one for one in piece.elements if one.tag in ("ins", "del")]
    costs = [(one.numbers("nlp", "x_cost") or [float(one.tag == "del")])[0] for one in branches]
    readings = [
        (min(costs) - cost, _text(one, _box(one, box))) for cost, one in zip(costs, branches, strict=True)
    ]
    return [Fork(readings)] if readings else []


def _choices(group: Element) -> dict[str, float]:
    """Each symbol's points, out of 100."""
    points: dict[str, float] = {}
    for choice in group.elements:
        symbol = "".join(node for node in choice.children if isinstance(node, str))
        points.setdefault(symbol, (choice.numbers("x_confs") or [0.0])[0])
    return points


def _with_choices(marks: list[Mark], groups: list[dict[str, float]]) -> Line:
    """Tesseract's groups of choices come from a search of their own, so they need not match its text."""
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


def _box(element: Element, otherwise: Box) -> Box:
    corners = element.numbers("bbox", "x_bboxes")
    return _rounded(corners) if len(corners) == 4 else otherwise


def _rounded(corners: Sequence[float]) -> Box:
    left, top, right, bottom = map(round, corners)
    return left, top, right, bottom


def _parts(box: Box, count: int) -> list[Box]:
    """A box cut into equal parts, for want of better."""
    left, top, right, bottom = box
    edges = [left + (right - left) * index // max(count, 1) for index in range(count + 1)]
    return [(edges[index], top, edges[index + 1], bottom) for index in range(count)]
