"""The prototypes as grammars, and an input graph as those grammars read it.

A symbol is called after its label, with `#` and a number. Nodes are numbered first, and then edges.
"""

import math
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from patrec.classes.graphs.attributes import Row, flat_row
from patrec.classes.graphs.prototypes import Prototypes
from patrec.classes.graphs.views import Encoded, Structure
from patrec_base import Array
from patrec_syntax import Edits, Grammar, Nonterminal, Primitive, Rule
from patrec_syntax.graphs.flat import EDGE, NODE, FlatGraph, flatten, is_given
from patrec_syntax.inputs.labels import as_label
from patrec_syntax.rules.expressions import Hyperedge

SEEN = "seen"
"""The attribute that holds the graph as it came, in a copy that has other labels."""
UNSEEN = "<unseen>"
"""In a replacement grammar, the primitive for each label that it has no other for."""
_KINDS = NODE, EDGE
_STEM = r"\w+=-"
"""The characters of a label that a symbol's name keeps."""
_COMMENT = """One rule a prototype.
Each node and edge is a symbol, which the model's detector scores by its number.
A rule may also use plain labels, "node" for any node and "edge" for any edge."""


@dataclass(frozen=True, eq=False)
class Symbols:
    """The names of some of the prototypes' symbols, by their numbers."""

    prototypes: Prototypes
    names: Mapping[int, str]

    @classmethod
    def of(cls, prototypes: Prototypes, members: Sequence[Structure]) -> Self:
        """`members` are the graphs that the prototypes were made from."""
        stems = (
            _stem(prototypes, side, row) for side in (0, 1) for graph in members for row in graph.rows[side]
        )
        return cls(prototypes, {number: f"{stem}#{number}" for number, stem in enumerate(stems)})

    @classmethod
    def among(cls, prototypes: Prototypes, names: Iterable[str]) -> Self:
        return cls(prototypes, {number: name for name, number in _numbers(names).items()})

    @classmethod
    def in_text(cls, prototypes: Prototypes, text: str) -> Self:
        """Those of a learned grammar."""
        return cls.among(prototypes, re.findall(f'"([{_STEM}]+#[0-9]+)"', text))

    def grammar(self, members: Sequence[int], weight: float) -> Grammar:
        """With one rule for each of these prototypes."""
        rules = [Rule(Nonterminal("Prototype"), self.right(own), weight) for own in members]
        insertions = {name: cost for own in members for name, cost in self.insertions(own).items()}
        return Grammar(rules, kind="graph", edits=edits_of(self.prototypes, insertions), comment=_COMMENT)

    def right(self, own: int) -> tuple[Hyperedge, ...]:
        """The right side of a prototype's rule."""
        nodes, edges = self._spans(own)
        places = [[node] for node in range(len(nodes))] + self.prototypes.ends[edges].tolist()
        return tuple(
            Hyperedge(Primitive(name), tuple(f"v{node}" for node in place))
            for name, place in zip(self._names_of(own), places, strict=True)
        )

    def insertions(self, own: int) -> dict[str, float]:
        """The cost of inserting each of a prototype's symbols."""
        sides = zip(self.prototypes.detectors, self._spans(own), strict=True)
        costs = [cost for detector, span in sides for cost in detector.insertions[span].tolist()]
        return dict(zip(self._names_of(own), costs, strict=True))

    def prototype_of(self, rule: Rule) -> int | None:
        """The prototype whose right side a rule has, if there is one."""
        starts = self.prototypes.starts[0]
        first = [one.label.name for one in rule.right[:1] if isinstance(one, Hyperedge)]
        for number in _numbers(first).values():
            own = int(starts.searchsorted(number, "right")) - 1
            if number < starts[-1] and rule.right == self.right(own):
                return own
        return None

    def _spans(self, own: int) -> list[Array]:
        return [np.arange(*side[own : own + 2]) for side in self.prototypes.starts]

    def _names_of(self, own: int) -> list[str]:
        nodes, edges = self._spans(own)
        numbers = [*nodes.tolist(), *(self.prototypes.starts[0, -1] + edges).tolist()]
        return [self.names.get(number, f"#{number}") for number in numbers]


def edits_of(prototypes: Prototypes, insertions: Mapping[str, float]) -> Edits:
    """The detector prices every match, so nothing is substituted, and only "node" and "edge" are deleted."""
    deletions = {kind: detector.deletion for kind, detector in zip(_KINDS, prototypes.detectors, strict=True)}
    return Edits(insertions, {**deletions, None: math.inf}, math.inf)


def detected(prototypes: Prototypes, graph: Any, encoded: Encoded, names: Collection[str]) -> Any:
    """A copy, in which each label gives the probability of those of the names that are symbols.

    It is also, for certain, its own label and "node" or "edge", as which it can be deleted.
    """
    numbered, copy = _numbers(names), graph.copy()
    for side, (kind, items) in enumerate(zip(_KINDS, (copy.nodes, copy.edges), strict=True)):
        own, shares = _shares(prototypes, side, encoded.vectors[side], numbered)
        for data, row in zip(items.values(), shares.tolist(), strict=True):
            has_label = is_given(data.get("label"))
            # A parse must cover every label, so a node gets none that the grammar has no use for.
            if has_label or own or kind in names:
                read = as_label(data["label"] if has_label else kind)
                given = {read: 1.0} if isinstance(read, str) else dict(read)
                data["label"] = given | {kind: 1.0} | dict(zip(own, row, strict=True))
    copy.graph[SEEN] = graph
    return copy


def with_known_labels(graph: Any, names: Collection[str]) -> Any:
    """A copy, in which each label that cannot be one of the names is `UNSEEN`."""
    copy, flat = graph.copy(), flatten(graph)
    for label, ends, key in zip(flat.labels, flat.ends, flat.keys, strict=True):
        if not any(name in names for name in ([label] if isinstance(label, str) else dict(label))):
            (copy.nodes if len(ends) == 1 else copy.edges)[key]["label"] = UNSEEN
    copy.graph[SEEN] = graph
    return copy


def seen_as(prototypes: Prototypes, graph: FlatGraph, position: int, symbol: str) -> str | None:
    """What a node or an edge of `detected` is called, if it was read as a prototype's symbol.

    That is the symbol itself where they differ only by its number, since nothing was overruled then.
    """
    if not _numbers([symbol]):
        return None
    side, seen = len(graph.ends[position]) - 1, graph.source.graph[SEEN]
    stem = _stem(prototypes, side, flat_row((seen.edges if side else seen.nodes)[graph.keys[position]]))
    return symbol if symbol.rpartition("#")[0] == stem else stem


def _shares(
    prototypes: Prototypes, side: int, vectors: Array, numbered: Mapping[str, int]
) -> tuple[list[str], Array]:
    """The symbols that are of nodes, or of edges, and the probability of each for each of the vectors."""
    detector, offset = prototypes.detectors[side], side * int(prototypes.starts[0, -1])
    own = {name: at - offset for name, at in numbered.items() if 0 <= at - offset < len(detector.support)}
    first, last = min(own.values(), default=0), max(own.values(), default=-1)
    costs = detector.prices(vectors, first, last + 1).substitute[:, [at - first for at in own.values()]]
    return list(own), np.exp(-costs)


def _stem(prototypes: Prototypes, side: int, row: Row) -> str:
    return re.sub(f"[^{_STEM}]", "", prototypes.encoder.schemas[side].stem(row))[:20] or _KINDS[side]


def _numbers(names: Iterable[str]) -> dict[str, int]:
    """Of those names that are symbols."""
    return {name: int(found[1]) for name in names if (found := re.search(r"#([0-9]{1,15})\Z", name))}
