"""Building HTML in which users' text stays text: whatever is not `Html` is escaped."""

import os
from collections.abc import Iterable, Sequence
from html import escape
from importlib.resources import files
from pathlib import Path

from patrec.patterns import IMAGE_SUFFIXES
from patrec_base import InputError, write_bytes
from patrec_syntax.trees.text import printable

# The page may load nothing and run nothing.
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


class Html(str):
    """Markup, as against text."""

    __slots__ = ()


def tag(name: str, *children: object, **attributes: object) -> Html:
    """An element. A child that is None is left out, and an attribute `stroke_width` is `stroke-width`.

    >>> tag("p", "1 < 2", tag("b", "!"), class_="note")
    '<p class="note">1 &lt; 2<b>!</b></p>'
    """
    listed = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{_text(value)}"'
        for key, value in attributes.items()
        if value is not None
    )
    return Html(f"<{name}{listed}>{joined(children)}</{name}>")


def joined(parts: Iterable[object]) -> Html:
    return Html(
        "".join(part if isinstance(part, Html) else _text(part) for part in parts if part is not None)
    )


def table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> Html:
    body = (tag("tr", *(tag("td", cell) for cell in row)) for row in rows)
    return tag("table", tag("tr", *(tag("th", cell) for cell in header)), *body)


def bar(share: float) -> Html:
    """A percentage, with a bar as long."""
    return joined([tag("span", tag("i", style=f"width:{share:.1%}"), class_="bar"), f"{share:.1%}"])


def framed(body: Html) -> Html:
    """With its styles, which touch nothing outside it, as a notebook needs."""
    return joined(
        [
            tag("style", Html((files(__package__) / "report.css").read_text("utf-8"))),
            tag("div", body, class_="patrec"),
        ]
    )


def write_page(path: str | os.PathLike[str], title: str, *body: Html) -> None:
    if Path(path).suffix.lower() in IMAGE_SUFFIXES and Path(path).exists():
        raise InputError(f"{os.fspath(path)} exists, and is named like an image; write a .html file")
    head = Html(
        '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
    )
    page = tag("html", tag("head", head, tag("title", title)), tag("body", framed(joined(body))), lang="en")
    write_bytes(path, f"<!doctype html>\n{page}\n".encode())


def _text(value: object) -> str:
    return escape(f"{value:.6g}" if isinstance(value, float) else printable(str(value)))
