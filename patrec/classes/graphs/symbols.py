"""The prototypes as grammars, and an input graph as those grammars read it.

A symbol is called after its label, with `#` and a number. Nodes are numbered first, and then edges.
"""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from patrec.classes.graphs.prototypes import Prototypes
from patrec.classes.graphs.views import Encoded, Structure
from patrec_syntax import Edits, Grammar, Nonterminal, Primitive, Rule
from patrec_syntax.graphs.distance.labelled import NODE
from patrec_syntax.graphs.flat import EDGE
from patrec_syntax.rules.expressions import Hyperedge

_KINDS = NODE, EDGE
_COMMENT = """One rule a prototype.
Each node and edge is a symbol, which the model's detector scores by its number.
A rule may also use plain labels, "node" for any node and "edge" for any edge."""


def grammar_of(prototypes: Prototypes, members: Sequence[Structure], index: int) -> Grammar:
    """Of one class. `members` are the graphs that the prototypes were made from."""
    rules, insertions = [], {}
    for own in range(*prototypes.class_starts[index : index + 2]):
        graph, right = members[own], []
        places = [(node,) for node in range(len(graph.rows[0]))], graph.ends.tolist()
        for side, (schema, detector) in enumerate(
            zip(prototypes.encoder.schemas, prototypes.detectors, strict=True)
        ):
            for symbol, (row, nodes) in enumerate(
                zip(graph.rows[side], places[side], strict=True), prototypes.starts[side, own]
            ):
                stem = "".join(
                    letter for letter in schema.stem(row)[:20] if letter.isalnum() or letter in "+-=_"
                )
                name = f"{stem or _KINDS[side]}#{symbol + side * prototypes.starts[0, -1]}"
                insertions[name] = float(detector.insertions[symbol])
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
            given = label if isinstance(label, dict) else {} if label is None or label == "" else {label: 1.0}
            items[key]["label"] = given | {_KINDS[side]: 1.0} | dict(zip(own, shares, strict=True))
    return copy
