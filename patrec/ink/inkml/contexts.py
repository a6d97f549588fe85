"""The context of a trace, which says what its values mean."""

from dataclasses import dataclass, replace
from typing import Self
from xml.etree.ElementTree import Element

from patrec_base import InputError
from patrec_base.markup import children, descendants, name_of

_DEFAULTS = ("DefaultContext", "DefaultTraceFormat", "DefaultCanvasTransform", "DefaultInkSource")
_PARTS = ("context", "traceformat", "inksource", "canvastransform")


@dataclass(frozen=True)
class Format:
    """Which of a point's `width` values are x and y, which way each grows, and in what units."""

    columns: tuple[int, ...] = (0, 1)
    signs: tuple[int, ...] = (1, 1)
    width: int = 2
    units: frozenset[str] = frozenset()
    mapping: str = "identity"
    """The type of the transform to the canvas."""

    def readable(self) -> Self:
        """Raises InputError unless a trace in this format says where its ink lies."""
        if len(self.columns) != 2:
            raise InputError("a `traceFormat` lacks the regular channels X and Y")
        if self.mapping not in ("identity", "unknown"):
            raise InputError(f"a `canvasTransform` of the type {self.mapping!r:.40} is not supported")
        return self


class Contexts:
    """The contexts of a file that is read in order. One outside the definitions lasts until the next."""

    def __init__(self, root: Element) -> None:
        self._named = {id_of(element): element for element in root.iter() if name_of(element) in _PARTS}
        self._resolved: dict[Element, Format] = {}
        self._current = Format()
        # Where nothing refers to a context, a format that stands alone among the definitions is meant.
        formats = [one for part in children(root, "definitions") for one in descendants(part, "traceformat")]
        if len(formats) == 1 and not any("contextRef" in element.attrib for element in root.iter()):
            self._current = _with_channels(self._current, formats[0])

    def enter(self, element: Element) -> None:
        """Pass a context, a format or a source that stands among the traces."""
        context = element
        if name_of(element) != "context":
            (context := Element("context")).append(element)
        self._current = self._resolved[context] = self._changed(self.format_of(context, None), context)

    def format_of(self, element: Element, inherited: Format | None) -> Format:
        """That of the context that it refers to, or else that of its group, or else the current one."""
        chain: dict[Element, None] = {}
        context = self._referred(element, "contextRef")
        if context is None:
            return inherited or self._current
        while context is not None and context not in self._resolved:
            if context in chain:
                raise InputError(f"the context {id_of(context)!r:.40} refers to itself")
            chain[context] = None
            context = self._referred(context, "contextRef")
        format = Format() if context is None else self._resolved[context]
        for context in reversed(chain):
            format = self._resolved[context] = self._changed(format, context)
        return format

    def _changed(self, format: Format, context: Element) -> Format:
        """A context's own format comes before its source's."""
        for holder in (self._part(context, "inkSource"), context):
            if holder is not None and (channels := self._part(holder, "traceFormat")) is not None:
                format = _with_channels(format, channels)
        if (transform := self._part(context, "canvasTransform")) is not None:
            types = [mapping.get("type", "unknown") for mapping in children(transform, "mapping")]
            # The second mapping is the inverse, which says as much.
            format = replace(format, mapping=next((one for one in types if one != "unknown"), "unknown"))
        return format

    def _part(self, context: Element, name: str) -> Element | None:
        own = children(context, name.lower())
        return own[0] if own else self._referred(context, f"{name}Ref")

    def _referred(self, element: Element, key: str) -> Element | None:
        if not (target := target_of(element, key)):
            return None
        if target not in self._named and target not in _DEFAULTS:
            raise InputError(f"a `{key}` names {target!r:.60}, which the file does not define")
        return self._named.get(target, Element("default"))


def _with_channels(format: Format, trace_format: Element) -> Format:
    if not (channels := children(trace_format, "channel")):
        return Format(mapping=format.mapping)
    names = [channel.get("name", "").upper() for channel in channels]
    columns = tuple(names.index(name) for name in "XY" if name in names)
    return replace(
        format,
        columns=columns,
        signs=tuple(-1 if channels[at].get("orientation") == "-ve" else 1 for at in columns),
        width=len(descendants(trace_format, "channel")),
        units=frozenset(unit for at in columns if (unit := channels[at].get("units"))),
    )


def id_of(element: Element) -> str | None:
    return element.get("xml:id", element.get("id"))


def target_of(element: Element, key: str) -> str | None:
    return element.get(key, "").removeprefix("#") or None
