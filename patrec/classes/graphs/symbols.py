"""The prototypes as grammars, and an input graph as those grammars read it.

A symbol is called after its label, with `#` and a number. Nodes are numbered first, and then edges.
"""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from patrec.classes.graphs.prototypes import Prototypes
from patrec.classes.graphs.views import Encoded, Structure
from patrec_syntax import Edits, Grammar, Nonterminal, Primitive, Rule
from patrec_syntax.graphs.distance.labelled import NODE
from patrec_syntax.graphs.flat import EDGE
from patrec_syntax.inputs.labels import as_label
from patrec_syntax.rules.expressions import Hyperedge

SEEN = "seen"
"""The attribute of what `detected` gives that holds the graph as it came."""
_KINDS = NODE, EDGE
_COMMENT = """One rule a prototype.
Each node and edge is a symbol, which the model's detector scores by its number.
A rule may also use plain labels, "node" for any node and "edge" for any edge."""


def grammar_of(prototypes: Prototypes, members: Sequence[Structure], index: int) -> Grammar:
    """Of one class. `members` are the graphs that the prototypes were made from."""
    rules, insertions = [], {}
    for own in range(*prototypes.class_starts[index : index + 2]):
        right = []
        for name, nodes, cost in _primitives(prototypes, own, members[own]):
            insertions[name] = cost
            right.append(Hyperedge(Primitive(name), tuple(f"v{node}" for node in nodes)))
        rules.append(Rule(Nonterminal("Prototype"), right, prototypes.rule_weights[index]))
    deletions = {kind: detector.deletion for kind, detector in zip(_KINDS, prototypes.detectors, strict=True)}
    edits = Edits(insertions, {**deletions, None: math.inf}, math.inf)
    return Grammar(rules, kind="graph", edits=edits, comment=_COMMENT)


def detected(prototypes: Prototypes, graph: Any, encoded: Encoded, names: Iterable[str]) -> Any:
    """A copy, in which each label gives the probability of those of the names that are symbols.

    It is also, for certain, its own label and "node" or "edge", as which it can be deleted.
    """
    numbered = {
        name: int(tail) for name in names if "#" in name and (tail := name.rpartition("#")[2]).isdecimal()
    }
    copy = graph.copy()
    for side, (detector, vectors) in enumerate(zip(prototypes.detectors, encoded.vectors, strict=True)):
        offset, count = side * int(prototypes.starts[0, -1]), len(detector.support)
        own = {name: number - offset for name, number in numbered.items() if 0 <= number - offset < count}
        first, last = min(own.values(), default=0), max(own.values(), default=-1)
        costs = detector.prices(vectors, first, last + 1).substitute[:, [at - first for at in own.values()]]
        keys, items = (graph.edges, copy.edges) if side else (graph.nodes, copy.nodes)
        for key, shares in zip(keys, np.exp(-costs).tolist(), strict=True):
            label = items[key].get("label")
            read = as_label(_KINDS[side] if label is None or str(label) == "" else label)
            given = {read: 1.0} if isinstance(read, str) else dict(read)
            items[key]["label"] = given | {_KINDS[side]: 1.0} | dict(zip(own, shares, strict=True))
    copy.graph[SEEN] = graph
    return copy


def _primitives(prototypes: Prototypes, own: int, graph: Structure) -> Iterator[tuple[str, list[int], float]]:
    """Each symbol of one prototype, with its nodes and the cost of inserting it."""
    places = [[node] for node in range(len(graph.rows[0]))], graph.ends.tolist()
    for side, schema in enumerate(prototypes.encoder.schemas):
        first, offset = prototypes.starts[side, own], side * prototypes.starts[0, -1]
        for symbol, (row, nodes) in enumerate(zip(graph.rows[side], places[side], strict=True), first):
            stem = re.sub(r"[^\w+=-]", "", schema.stem(row))[:20] or _KINDS[side]
            yield f"{stem}#{offset + symbol}", nodes, float(prototypes.detectors[side].insertions[symbol])
