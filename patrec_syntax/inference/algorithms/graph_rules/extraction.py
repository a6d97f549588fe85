"""A rule for each bag of a tree decomposition, weighted by how often it occurs (Aguiñaga, Chiang, Weninger).

Two things go beyond their method. Nonterminals can tell apart more than the number of their nodes, and the
children that a bag has on the same nodes are counted apart from the bag, so that their number can vary.
"""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from patrec_syntax.inference.algorithms.graph_rules.bags import Bag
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
        self._sizes: dict[tuple[_Name, bool], set[int]] = {}
        """The numbers in which each child was seen, at the top of a component or below it."""
        bags = list(self._grouped(roots))
        self._has_labels = any(any(bag.labels) for _, bag, _ in bags)
        for head, _, groups in bags:
            for (name, _), size in groups.items():
                self._sizes.setdefault((name, head.rank == 0), set()).add(size)
        for head, bag, groups in bags:
            parts = self._primitives(bag)
            for name, nodes in sorted(groups, key=lambda group: (-len(group[1]), group[1])):
                parts += self._several(name, nodes, groups[name, nodes], is_top=head.rank == 0)
            self._count(head, parts)

    @property
    def length(self) -> float:
        """Of the rules and of the samples' derivations, in nats: the least is the best description."""
        rights = [right for counts in self._counts.values() for right in counts]
        symbol = math.log(1 + len({name for right in rights for name, _ in right}))
        length = sum(
            symbol + sum(symbol + len(nodes) * math.log(3) for _, nodes in right) for right in rights
        )
        for counts in self._counts.values():
            total = counts.total()
            length -= sum(count * math.log(count / total) for count in counts.values())
        return length

    def rules(self) -> list[Rule]:
        names, rules = _spelled(self._counts), []
        for head, counts in self._counts.items():
            total, outer = counts.total(), node_names(range(head.rank), head.rank)
            for right, count in counts.most_common():
                symbols = (Primitive(one) if isinstance(one, str) else names[one] for one, _ in right)
                parts = map(Hyperedge, symbols, (node_names(nodes, head.rank) for _, nodes in right))
                rules.append(Rule(names[head], parts, rounded(count / total), nodes=outer))
        return rules

    def _grouped(
        self, roots: Sequence[Bag]
    ) -> Iterator[tuple[_Name, Bag, Counter[tuple[_Name, tuple[int, ...]]]]]:
        """Each bag with its nonterminal, and how many children it has on each tuple of nodes."""
        pending = [(_START, root) for root in reversed(roots)]
        while pending:
            head, bag = pending.pop()
            groups = Counter((self._name(bag, nodes), nodes) for _, nodes in bag.children)
            if self.scheme.is_factored:
                for label, nodes in bag.edges:
                    groups[self._name(bag, nodes), nodes] += 1
                    self._count(self._name(bag, nodes), [(label, (0, 1))])
            yield head, bag, groups
            pending += ((self._name(bag, nodes), child) for child, nodes in bag.children)

    def _name(self, bag: Bag, nodes: tuple[int, ...]) -> _Name:
        labels = tuple(bag.labels[node] for node in nodes)
        context = (labels, (bag.rank, *sorted(bag.edges)))[: self.scheme.context]
        return _Name(_STEMS.get(len(nodes), f"Part{len(nodes)}"), len(nodes), context)

    def _primitives(self, bag: Bag) -> list[_Part]:
        parts: list[_Part] = [] if self.scheme.is_factored else [*sorted(bag.edges)]
        for node, label in list(enumerate(bag.labels))[bag.rank :]:
            # A node without a label or an edge must still be named by something.
            is_lone = not (label or bag.edges or bag.children)
            if is_lone or (self.scheme.is_factored and self._has_labels):
                self._count(_NODE, [(label, (0,))] if label else [])
                parts.append((_NODE, (node,)))
            elif label:
                parts.append((label, (node,)))
        return parts

    def _several(self, name: _Name, nodes: tuple[int, ...], size: int, is_top: bool) -> list[_Part]:
        """The parts that derive so many of one nonterminal. The top of a sample may differ from the rest."""
        inner, top = (self._sizes.get((name, place), set()) for place in (False, True))
        varies = len(inner) > 1
        is_regular = len(inner | top) < _COUNTS_TO_REPEAT and not (varies and self.scheme.is_factored)
        plural, own = name._replace(is_plural=True), tuple(range(name.rank))
        if self.scheme.repeats and not is_regular and (varies or is_top):
            self._count(plural, [(name, own)], size)
            self._count(plural, [(plural, own)] * 2, size - 1)
        elif varies and not is_top:
            self._count(plural, [(name, own)] * size)
        else:
            return [(name, nodes)] * size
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
