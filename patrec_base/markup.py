"""Reading XML without ever expanding an entity or fetching a DTD."""

import re
from pathlib import Path
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from patrec_base.errors import InputError
from patrec_base.files import decode

# An editor that saves a file in another of the usual encodings leaves the declaration as it was.
_UNUSUAL_ENCODING = re.compile(rb"""<\?xml[^>]*encoding\s*=\s*["'](?!utf|us-ascii|iso-8859-1\b)""", re.I)


def read_xml(path: Path) -> Element:
    """The root element. A tag is `{namespace}name` or `name`. A DOCTYPE is allowed and ignored."""

    def refuse_entity(name: str, *_: object) -> None:
        raise InputError(f"{path} has the XML entity `{name}`, and entities are never expanded")

    builder, parser = TreeBuilder(), expat.ParserCreate(namespace_separator="}")
    parser.buffer_text = True
    parser.StartElementHandler = lambda tag, attributes: builder.start(_braced(tag), attributes)
    parser.EndElementHandler = lambda tag: builder.end(_braced(tag))
    parser.CharacterDataHandler = builder.data
    parser.EntityDeclHandler = parser.SkippedEntityHandler = refuse_entity
    data = path.read_bytes()
    try:
        parser.Parse(data if _UNUSUAL_ENCODING.match(data) else decode(data, str(path)).lstrip(), True)
    except InputError:
        raise
    except (expat.ExpatError, LookupError, ValueError) as error:
        raise InputError(f"{path} is not well-formed XML: {error}") from None
    return builder.close()


def name_of(element: Element) -> str:
    """The tag without its namespace, in lower case."""
    return element.tag.rpartition("}")[2].lower()


def children(element: Element, name: str) -> list[Element]:
    return [child for child in element if name_of(child) == name]


def descendants(element: Element, name: str) -> list[Element]:
    return [child for child in element.iter() if name_of(child) == name]


def _braced(tag: str) -> str:
    return "{" + tag if "}" in tag else tag
