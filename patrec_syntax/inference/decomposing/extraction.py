"""A rule for each bag of a tree decomposition, weighted by how often it occurs (Aguiñaga, Chiang, Weninger).

Two things go beyond their method. Nonterminals can tell apart more than the number of their nodes, and the
children that a bag has on the same nodes are counted apart from the bag, so that their number can vary.
"""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from patrec_syntax.inference.decomposing.bags import Bag
from patrec_syntax.regular.writing import rounded
from patrec_syntax.rules.expressions import Hyperedge, Nonterminal, Primitive
from patrec_syntax.rules.rule import Rule

_COUNTS_TO_REPEAT = 3
"""Children that were seen in this many different numbers may come in any number."""
_STEMS = {0: "Component", 1: "Branch", 2: "Link"}


@dataclass(frozen=True)
class Scheme:
    context: int = 0
    """What a nonterminal knows: 0 the number of its nodes, 1 their labels too, 2 also the edges above it."""
    repeats: bool = True
    is_factored: bool = False
    """Edges and node labels have rules of their own, and so are independent of the shape."""


class _Name(NamedTuple):
    """A nonterminal. A plural one derives several of the singular."""

    stem: str
    rank: int
    context: Hashable = None
    is_plural: bool = False


_Part = tuple[_Name | str, tuple[int, ...]]
_START, _NODE = _Name("Graph", 0), _Name("Node", 1)


class Extraction:
    """The rules of some decompositions, and how well they describe them."""

    def __init__(self, roots: Sequence[Bag], scheme: Scheme) -> None:
        self.scheme = scheme
        self._counts: dict[_Name, Counter[tuple[_Part, ...]]] = {_START: Counter()}
        bags, pending = [], [(_START, root) for root in reversed(roots)]
        sizes: dict[tuple[_Name, bool], set[int]] = {}
        while pending:
            head, bag = pending.pop()
            children = [(self._name(bag, nodes), child, nodes) for child, nodes in bag.children]
            groups = Counter([(name, nodes) for name, _, nodes in children] + self._own_edges(bag))
            for (name, _), size in groups.items():
                sizes.setdefault((name, not head.rank), set()).add(size)
            bags.append((head, bag, groups))
            pending += ((name, child) for name, child, _ in children)
        self._sizes = sizes
        self._has_labels = any(any(bag.labels) for _, bag, _ in bags)
        for head, bag, groups in bags:
            parts = [
                part
                for (name, nodes), size in groups.items()
                for part in self._several(name, nodes, size, not head.rank)
            ]
            self._count(
                head,
                self._primitives(bag)
                + sorted(parts, key=lambda part: (-len(part[1]), part[1], repr(part[0]))),
            )

    @property
    def length(self) -> float:
        """Of the rules and of the samples' derivations, in nats: the least is the best description."""
        rights = [right for counts in self._counts.values() for right in counts]
        symbol = math.log(1 + len({name for right in rights for name, _ in right}))
        rules = sum(symbol + sum(symbol + len(nodes) * math.log(3) for _, nodes in right) for right in rights)
        return rules - sum(
            count * math.log(count / counts.total())
            for counts in self._counts.values()
            for count in counts.values()
        )

    def rules(self) -> list[Rule]:
        names = _spelled(self._counts)
        rules = []
        for head, counts in self._counts.items():
            for right, count in counts.most_common():
                parts = [
                    Hyperedge(
                        Primitive(symbol) if isinstance(symbol, str) else names[symbol],
                        node_names(nodes, head.rank),
                    )
                    for symbol, nodes in right
                ]
                rules.append(
                    Rule(
                        names[head],
                        parts,
                        rounded(count / counts.total()),
                        nodes=node_names(range(head.rank), head.rank),
                    )
                )
        return rules

    def _name(self, bag: Bag, nodes: tuple[int, ...]) -> _Name:
        labels = tuple(bag.labels[node] for node in nodes)
        context = (labels, (bag.rank, *sorted(bag.edges)))[: self.scheme.context]
        return _Name(_STEMS.get(len(nodes), f"Part{len(nodes)}"), len(nodes), context)

    def _own_edges(self, bag: Bag) -> list[tuple[_Name, tuple[int, ...]]]:
        """When they are factored out, edges are children like any other."""
        edges = [
            (self._name(bag, nodes), label, nodes) for label, nodes in bag.edges if self.scheme.is_factored
        ]
        for name, label, _ in edges:
            self._count(name, [(label, (0, 1))])
        return [(name, nodes) for name, _, nodes in edges]

    def _primitives(self, bag: Bag) -> list[_Part]:
        own = list(enumerate(bag.labels))[bag.rank :]
        if not self.scheme.is_factored:
            # A node without a label or an edge must still be named by something.
            lone = [(_NODE, (node,)) for node, label in own if not (label or bag.edges or bag.children)]
            self._count(_NODE, [], len(lone))
            return [*sorted(bag.edges), *((label, (node,)) for node, label in own if label), *lone]
        for _, label in own if self._has_labels else ():
            self._count(_NODE, [(label, (0,))] * bool(label))
        return [(_NODE, (node,)) for node, _ in own if self._has_labels]

    def _several(self, name: _Name, nodes: tuple[int, ...], size: int, is_top: bool) -> list[_Part]:
        """The parts that derive so many of one nonterminal. The top of a sample may differ from the rest."""
        inner, top = (self._sizes.get((name, place), set()) for place in (False, True))
        is_open = (
            self.scheme.repeats
            and len(inner | top if len(inner) > 1 or is_top else inner) >= _COUNTS_TO_REPEAT
        )
        if not is_open and (is_top or len(inner) == 1):
            return [(name, nodes)] * size
        plural, own = name._replace(is_plural=True), tuple(range(name.rank))
        if is_open and is_top and len(inner) == 1:
            plural = plural._replace(context=(name.context, "top"))
        self._count(plural, [(name, own)] * (1 if is_open else size), size if is_open else 1)
        self._count(plural, [(plural, own)] * 2, (size - 1) * is_open)
        return [(plural, nodes)]

    def _count(self, head: _Name, right: Iterable[_Part], times: int = 1) -> None:
        if times:
            self._counts.setdefault(head, Counter())[tuple(right)] += times


def node_names(nodes: Iterable[int], rank: int) -> tuple[str, ...]:
    """Letters for the nodes of the left side, and m and n for new ones."""
    letters = "abcdefghijkl"[:rank] + "mn"
    return tuple(letters[node] if rank <= 12 and node < len(letters) else f"n{node}" for node in nodes)


def _spelled(names: Iterable[_Name]) -> dict[_Name, Nonterminal]:
    """Names of one stem that differ in context are numbered."""
    numbers: dict[str, dict[Hashable, int]] = {}
    spelled = {}
    for name in names:
        known = numbers.setdefault(name.stem, {})
        number = known.setdefault(name.context, len(known) + 1)
        word = name.stem + ("es" if name.stem.endswith("h") else "s") * name.is_plural
        spelled[name] = Nonterminal(word if number == 1 else f"{word}_{number}")
    return spelled
