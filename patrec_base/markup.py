"""Reading XML without ever expanding an entity or fetching a DTD."""

import re
from pathlib import Path
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from patrec_base.bounds import limits, past_limit
from patrec_base.errors import InputError
from patrec_base.files import decode

# An editor that saves a file in another of the usual encodings leaves the declaration as it was.
_UNUSUAL_ENCODING = re.compile(
    rb"""<\?xml[^>]*encoding\s*=\s*["'](?!utf|us-ascii|iso-8859-1\b|\w*-?1252)([\w-]+)""", re.I
)
# While a DTD is named, Expat takes an unknown entity to be defined there, and drops it from an attribute.
_DTD = re.compile(r"\A((?:<\?.*?\?>|<!--.*?-->|\s)*+<!DOCTYPE\s+[^\s\[>]+)[^\[>]*", re.S)
_CHARACTERS_A_CALL = 1 << 22


def read_markup(path: Path) -> str:
    """The text of an XML or XHTML file."""
    if (size := path.stat().st_size) > limits.xml:
        raise past_limit(f"{path} has {size:,} bytes", "xml")
    data = path.read_bytes()
    if not (declared := _UNUSUAL_ENCODING.match(data)):
        return decode(data, str(path))
    try:
        return data.decode(declared[1].decode())
    except (LookupError, ValueError):
        raise InputError(f"{path} is not in its declared encoding, {declared[1].decode()}") from None


def read_xml(path: Path) -> Element:
    """The root element. Names keep their prefixes, as in `xml:id`. A DOCTYPE is allowed and ignored."""

    def refuse_entity(name: str, *_: object) -> None:
        raise InputError(f"{path} has the XML entity `{name}`, and entities are never expanded")

    def refuse_default(_: str, name: str, __: object, default: str | None, ___: object) -> None:
        if default is not None:
            raise InputError(f"the DOCTYPE of {path} gives `{name}` a default, and a DTD is never applied")

    builder, parser = TreeBuilder(), expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    parser.CharacterDataHandler = builder.data
    parser.EntityDeclHandler = parser.SkippedEntityHandler = refuse_entity
    parser.AttlistDeclHandler = refuse_default
    text = _DTD.sub(r"\1", read_markup(path).lstrip())
    try:
        for start in range(0, len(text), _CHARACTERS_A_CALL):
            parser.Parse(text[start : start + _CHARACTERS_A_CALL])
        parser.Parse("", True)
    except (expat.ExpatError, UnicodeError) as error:
        raise InputError(f"{path} is not well-formed XML: {error}") from None
    return builder.close()


def name_of(element: Element) -> str:
    """The tag without its prefix, in lower case."""
    return element.tag.rpartition(":")[2].lower()


def children(element: Element, name: str) -> list[Element]:
    return [child for child in element if name_of(child) == name]


def descendants(element: Element, name: str) -> list[Element]:
    return [child for child in element.iter() if name_of(child) == name]
