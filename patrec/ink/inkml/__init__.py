"""The W3C's Ink Markup Language, as far as it says where the pen went.

`contexts` finds which values of a trace are x and y, and `values` decodes them. Whatever else would move or
hide ink is refused by its name.
"""

from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from patrec.ink.inkml.contexts import Contexts, Format, id_of, target_of
from patrec.ink.inkml.values import coordinates
from patrec.ink.strokes import Ink, as_ink
from patrec_base import Array, InputError
from patrec_base.markup import descendants, name_of, read_xml


def read_inkml(path: Path) -> Ink:
    """The strokes in a file, in its order. Raises InputError if it is not InkML that can be read."""
    if not path.stat().st_size:
        raise InputError(f"{path} is empty")
    root = read_xml(path)
    if name_of(root) != "ink":
        raise InputError(f"{path} is not InkML: its root is <{name_of(root)}> and not <ink>")
    try:
        return as_ink(_strokes(list(_traces(root))))
    except InputError as error:
        raise InputError(f"cannot read {path}: {error}") from None


def _strokes(traces: list[tuple[Element, Format]]) -> list[Array]:
    if len(units := {unit for _, format in traces for unit in format.units}) > 1:
        raise InputError(f"its channels X and Y mix the `units` {' and '.join(sorted(units))}")
    strokes: list[list[Array]] = []
    begun: dict[str | None, list[Array]] = {}
    for trace, format in traces:
        prior = begun.get(target_of(trace, "priorRef"))
        if prior is None or trace.get("continuation") not in ("middle", "end"):
            strokes.append(prior := [])
        prior.append(coordinates(trace.text or "", format.columns, format.width) * format.signs)
        begun[id_of(trace)] = begun[None] = prior
    return [np.vstack(parts) for parts in strokes]


def _traces(root: Element) -> Iterator[tuple[Element, Format]]:
    """Each trace with the pen down. A definition counts where a view first shows it."""
    contexts, seen = Contexts(root), set[Element]()
    defined = {id_of(inner): inner for outer in descendants(root, "definitions") for inner in outer.iter()}
    stack: list[tuple[Element, Format | None]] = [(child, None) for child in reversed(root)]
    while stack:
        element, inherited = stack.pop()
        if element in seen:
            continue
        seen.add(element)
        name = name_of(element)
        if name in ("context", "traceformat", "inksource"):
            contexts.enter(element)
        elif name == "trace" and _is_down(element):
            yield element, contexts.format_of(element, inherited).readable()
        elif name in ("tracegroup", "traceview"):
            own = contexts.format_of(element, inherited)
            stack += [(child, own) for child in reversed([*_shown(element, defined), *element])]


def _is_down(trace: Element) -> bool:
    if trace.get("type") == "indeterminate":
        raise InputError("a trace of the type `indeterminate` does not say where the pen was down")
    return trace.get("type") != "penUp"


def _shown(view: Element, defined: dict[str | None, Element]) -> list[Element]:
    """Any trace outside the definitions is on the page already."""
    target = target_of(view, "traceDataRef")
    if target and "#" in target:
        raise InputError(f"a `traceView` shows ink in another file, {target!r:.60}")
    if not target or target not in defined:
        return []
    if "from" in view.attrib or "to" in view.attrib:
        raise InputError("a `traceView` with `from` or `to` on a definition is not supported")
    return [defined[target]]
