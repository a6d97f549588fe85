"""The elements of an hOCR file. It is HTML, so it is read as that: no entity is defined or fetched."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from html.parser import HTMLParser

from patrec_base import InputError, limits, past_limit

UNKNOWN = "\ufffd"
"""Stands for a picture in the text, which is how hOCR gives what the engine could not read."""

_VOID = {"area", "base", "br", "col", "hr", "img", "input", "link", "meta", "wbr"}
_GLYPHS = {"ocr_glyph", "ocr_glyphs", "ocr_dropcap", "ocr_math", "ocr_chem"}
_UNSHOWN = ("script", "style", "title")


@dataclass(eq=False)
class Element:
    tag: str
    classes: tuple[str, ...] = ()
    id: str = ""
    title: str = ""
    children: list["Element | str"] = field(default_factory=list)

    @property
    def elements(self) -> list["Element"]:
        return [child for child in self.children if isinstance(child, Element)]

    def walk(self) -> Iterator["Element"]:
        """This element and all within it, in the order of the file."""
        stack = [self]
        while stack:
            yield (element := stack.pop())
            stack += reversed(element.elements)

    def numbers(self, *names: str) -> list[float]:
        """The values of the first of these properties that the element has."""
        for words in map(str.split, self.title.split(";")):
            if words and words[0] in names:
                try:
                    values = [float(word) for word in words[1:]]
                except ValueError:
                    values = [math.nan]
                if not all(abs(value) < 1e9 for value in values):
                    raise InputError(f"the property `{' '.join(words):.80}` needs numbers")
                return values
        return []


def elements_of(text: str) -> Element:
    """Raises InputError if the file breaks off."""
    reader = _Reader()
    try:
        # Closing the reader would make text of a tag that breaks off, in time quadratic in its length.
        reader.feed(text)
    except AssertionError as fault:  # That is how the library refuses a malformed declaration.
        raise InputError(f"it is not HTML: {fault}") from None
    if any(element.tag in ("span", "div") for element in reader.open):
        raise InputError("it breaks off before its end")
    return reader.open[0]


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.open = [Element("")]

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "p" == self.open[-1].tag:  # HTML lets a paragraph end where the next begins.
            self.open.pop()
        if len(self.open) > limits.nesting:
            raise past_limit("the hOCR's elements are nested too deeply", "nesting")
        given = {name: value or "" for name, value in attrs}
        element = Element(
            tag, tuple(given.get("class", "").split()), given.get("id", ""), given.get("title", "")
        )
        self.open[-1].children.append(element)
        if tag == "img" and any(_GLYPHS.intersection(one.classes) for one in (element, self.open[-1])):
            element.children.append(given.get("alt") or UNKNOWN)
        if tag not in _VOID:
            self.open.append(element)

    def handle_endtag(self, tag: str) -> None:
        for depth in range(len(self.open) - 1, 0, -1):
            if self.open[depth].tag == tag:
                del self.open[depth:]
                return

    def handle_data(self, data: str) -> None:
        if self.open[-1].tag not in _UNSHOWN:
            self.open[-1].children.append(data)
