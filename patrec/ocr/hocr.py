"""Reading hOCR: its lines and words, and their `alternatives`."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path

from patrec.ocr.marks import Box, Fork, Line, Mark, lattice_of, parts, spaced
from patrec.ocr.markup import Element, elements_of
from patrec.ocr.page import Page, joined
from patrec.ocr.tesseract import is_choices, with_choices
from patrec_base import InputError
from patrec_base.markup import read_markup
from patrec_syntax import Lattice

_WORDS = {"ocrx_word", "ocr_word"}
_BLOCKS = {"ocr_line", "ocrx_line", "ocr_header", "ocr_footer", "ocr_caption", "ocr_textfloat", "ocr_pageno"}
_BLOCKS |= {"ocr_page", "ocr_carea", "ocrx_block", "ocr_par"}
_BLOCK_TAGS = {"br", "div", "h1", "h2", "h3", "h4", "li", "p", "td"}
# The soft hyphen, and the marks of direction.
_INVISIBLE = "\u00ad\u200e\u200f"
_NOWHERE = (0, 0, 0, 0)


def read_hocr(path: str | os.PathLike[str]) -> Page:
    """The text of an hOCR file, with boxes as its places. Raises InputError if the file is not that."""
    text = read_markup(Path(path))
    try:
        root = elements_of(text)
        if not any(map(_is_ocr, root.walk())):
            raise InputError("no element has a class such as `ocr_page` or `ocr_line`")
        lines = list(lines_in(root))
    except InputError as fault:
        raise InputError(f"{os.fspath(path)} is not an hOCR file: {fault}") from None
    return Page(partial(_rounds, lines), partial(_read, lines))


def lines_in(block: Element) -> Iterator[Line]:
    """Each stretch of text between blocks is a line, whether or not it is marked as one."""
    for are_blocks, run in groupby(block.children, _is_block):
        stretch = replace(block, children=list(run))
        if are_blocks:
            yield from (line for inner in stretch.elements for line in lines_in(inner))
        elif line := _flow(stretch, _NOWHERE):
            yield line


def _rounds(lines: Sequence[Line]) -> Iterator[Iterator[Lattice]]:
    yield map(lattice_of, lines)
    yield from joined(lines, _read)


def _read(lines: Sequence[Line]) -> Lattice:
    return lattice_of(spaced(lines))


def _is_ocr(element: Element) -> bool:
    return any(name.startswith(("ocr_", "ocrx_")) for name in element.classes)


def _is_word(element: Element) -> bool:
    return not _WORDS.isdisjoint(element.classes)


def _has_words(node: Element | str) -> bool:
    return isinstance(node, Element) and any(map(_is_word, node.walk()))


def _is_block(node: Element | str) -> bool:
    """Whether it breaks the flow of text, or holds something that does."""
    if isinstance(node, str) or _is_word(node):
        return False
    return any(
        not _BLOCKS.isdisjoint(one.classes) if _is_ocr(one) else one.tag in _BLOCK_TAGS for one in node.walk()
    )


def _flow(element: Element, box: Box) -> Line:
    """Its words and the text between them, one after another."""
    box = _box(element, box)
    if "alternatives" in element.classes:
        return _fork(element, box)
    if _is_word(element) or not _has_words(element):
        return with_choices(element, box, _text(element, box))
    pieces: list[Line] = []
    for have_words, run in groupby(element.children, _has_words):
        stretch = Element("span", children=list(run))
        pieces += [_flow(one, box) for one in (stretch.elements if have_words else [stretch])]
    return spaced(pieces)


def _fork(alternatives: Element, box: Box) -> Line:
    branches = [one for one in alternatives.elements if one.tag in ("ins", "del")]
    costs = [(one.numbers("nlp", "x_cost") or [float(one.tag == "del")])[0] for one in branches]
    least = min(costs, default=0)
    readings = [(least - cost, _flow(one, box)) for cost, one in zip(costs, branches, strict=True)]
    return [Fork(readings)] if readings else []


def _text(element: Element, box: Box) -> Line:
    pieces, corners = _pieces(element), element.numbers("x_bboxes")
    boxes = [_rounded(corners[at : at + 4]) for at in range(0, len(corners) - 3, 4)]
    line: list[Mark | Fork] = []
    for piece, part in zip(
        pieces, boxes if len(boxes) == len(pieces) else parts(box, len(pieces)), strict=True
    ):
        line += [Mark({piece: 1.0}, part)] if isinstance(piece, str) else _flow(piece, part)
    return line


def _pieces(element: Element) -> list[str | Element]:
    """Its characters, and the elements that have alternatives or boxes of their own."""
    pieces: list[str | Element] = []
    stack, is_word = list(reversed(element.children)), _is_word(element)
    while stack:
        node = stack.pop()
        if isinstance(node, str):
            # Within a word, the space around a tag only lays the file out.
            for character in node.strip() if is_word else node:
                if not character.isspace():
                    pieces += [] if character in _INVISIBLE else [character]
                elif pieces and pieces[-1] != " ":
                    pieces.append(" ")
        elif "alternatives" in node.classes or (node.children and node.numbers("x_bboxes")):
            pieces.append(node)
        elif not is_choices(node):
            stack += reversed(node.children)
    return pieces[:-1] if pieces[-1:] == [" "] else pieces


def _box(element: Element, otherwise: Box) -> Box:
    corners = element.numbers("bbox", "x_bboxes")
    return _rounded(corners) if len(corners) == 4 else otherwise


def _rounded(corners: Sequence[float]) -> Box:
    left, top, right, bottom = map(round, corners)
    return left, top, right, bottom
