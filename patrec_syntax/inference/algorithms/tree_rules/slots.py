"""A stochastic tree grammar by merging states from the top down.

A *slot* is a place under a label, such as the second child of a binary `+`. Slots filled alike become
one nonterminal, and labels that fill the same slots become another, so what was seen in one place is allowed
in all like it. A *sort* is a label or, where its children depend on its parent, a label under some parents.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from patrec_syntax.inference.algorithms.tree_rules.clustering import groups, tables_of
from patrec_syntax.inference.algorithms.tree_rules.repetition import Repetition, repetition_in
from patrec_syntax.inference.algorithms.tree_rules.tally import START, Names, Tally, node
from patrec_syntax.inputs.trees import FlatTree
from patrec_syntax.regular.writing import rounded
from patrec_syntax.rules.expressions import Group, Item, Nonterminal, Repeat
from patrec_syntax.rules.rule import Rule

Sort = tuple[str, int]
Slot = tuple[Sort, int, int]
"""The parent's sort, its number of children or else 0 if they repeat, and a place among them."""

_ROOT: Slot = (("", 0), 0, 0)


@dataclass(frozen=True)
class Variant:
    """How boldly to generalise."""

    parents: bool = False
    repeats: bool = True
    merges: bool = True

    def __str__(self) -> str:
        traits = ["merged states"] * self.merges + ["repetition"] * self.repeats + ["parents"] * self.parents
        return "a stochastic tree grammar" + (f" (with {', '.join(traits)})" if traits else "")

    def tally(self, trees: Sequence[FlatTree]) -> Tally:
        return _Slots(trees, self).tally


VARIANTS = (
    Variant(),
    Variant(parents=True),
    Variant(parents=True, repeats=False),
    Variant(parents=True, merges=False),
    Variant(parents=True, repeats=False, merges=False),
)
"""The boldest first."""


class _Slots:
    """The nodes of all the trees are numbered through."""

    def __init__(self, trees: Sequence[FlatTree], variant: Variant) -> None:
        self._labels = [label for tree in trees for label in tree.names]
        self._children: list[list[int]] = []
        for tree in trees:
            first = len(self._children)
            self._children += [[first + child for child in tree.children(one)] for one in range(len(tree))]
        self._sorts = self._sorts_by_parent() if variant.parents else [(label, 0) for label in self._labels]
        self._repetitions = self._find_repetitions() if variant.repeats else {}
        self._slots = [_ROOT] * len(self._labels)
        for parent, children in enumerate(self._children):
            for child, slot in zip(children, self._slots_under(parent), strict=True):
                self._slots[child] = slot
        self._names = Names()
        self.tally = Tally(comment=f"Learned as {variant}.")
        self._count(*(self._merged() if variant.merges else (self._slots, self._sorts)))

    def _sorts_by_parent(self) -> list[Sort]:
        above = [""] * len(self._labels)
        for parent, children in enumerate(self._children):
            for child in children:
                above[child] = self._labels[parent]
        seen = defaultdict[str, list[tuple[str, tuple[str, ...]]]](list)
        for label, parent_label, children in zip(self._labels, above, self._children, strict=True):
            row = ["", *(self._labels[child] for child in children), ""]
            seen[label] += [(parent_label, pair) for pair in pairwise(row)]
        inner = {label for label, children in zip(self._labels, self._children, strict=True) if children}
        split = {label: groups(tables_of(pairs)) for label, pairs in seen.items() if label in inner}
        return [
            (label, split[label][parent] if label in split else 0)
            for label, parent in zip(self._labels, above, strict=True)
        ]

    def _find_repetitions(self) -> dict[Sort, Repetition]:
        rows = defaultdict[Sort, list[list[str]]](list)
        for sort, children in zip(self._sorts, self._children, strict=True):
            if children:
                rows[sort].append([self._labels[child] for child in children])
        return {sort: pattern for sort in rows if (pattern := repetition_in(rows[sort]))}

    def _slots_under(self, parent: int) -> list[Slot]:
        sort, arity = self._sorts[parent], len(self._children[parent])
        if arity and sort in self._repetitions:
            return [(sort, 0, place) for place in self._repetitions[sort].places(arity)]
        return [(sort, arity, place) for place in range(arity)]

    def _merged(self) -> tuple[list[int], list[int]]:
        """For each node, the group of its slot and the group of its sort."""
        places = _grouped(self._slots, self._sorts)
        fillers = _grouped(self._sorts, places)
        return _grouped(places, fillers), fillers

    def _count(self, places: Sequence[Hashable], fillers: Sequence[Hashable]) -> None:
        shared = self._shared(places, fillers)
        heads = self._heads(places, fillers, shared)
        by_slot = {slot: Nonterminal(heads[place]) for slot, place in zip(self._slots, places, strict=True)}
        loops = self._loops(by_slot)
        rights = [
            loops[sort]
            if children and sort in loops
            else node(sort[0], (by_slot[self._slots[one]] for one in children))
            for sort, children in zip(self._sorts, self._children, strict=True)
        ]
        for place, filler, right in zip(places, fillers, rights, strict=True):
            if shared.get(filler, heads[place]) != heads[place]:
                self.tally.uses[heads[place]][Nonterminal(shared[filler])] += 1
            self.tally.uses[shared.get(filler, heads[place])][right] += 1

    def _heads(
        self, places: Sequence[Hashable], fillers: Sequence[Hashable], shared: dict[Hashable, str]
    ) -> dict[Hashable, str]:
        """A nonterminal is named after the only label that it derives, or else after its usual parent."""
        parents = tables_of(zip(places, (slot[0][0] for slot in self._slots), strict=True))
        filled = tables_of(zip(places, fillers, strict=True))
        heads: dict[Hashable, str] = {}
        for place, labels in tables_of(zip(places, self._labels, strict=True)).items():
            filler, *others = filled[place]
            if place == places[0]:
                heads[place] = START
            elif filler in shared and not others:
                heads[place] = shared[filler]
            elif len(labels) == 1:
                heads[place] = self._names.after(_commonest(labels))
            else:
                heads[place] = self._names.fresh(f"in {_commonest(parents[place])}")
        return heads

    def _shared(self, places: Sequence[Hashable], fillers: Sequence[Hashable]) -> dict[Hashable, str]:
        """Names for the groups of sorts that have several labels and stand in several places."""
        labels = tables_of(zip(fillers, self._labels, strict=True))
        stands = tables_of(zip(fillers, places, strict=True))
        at_root = {filler for filler in stands if places[0] in stands[filler]}
        return {
            filler: START if at_root == {filler} else self._names.fresh(f"like {_commonest(labels[filler])}")
            for filler in labels
            if len(stands[filler]) > 1 and len(labels[filler]) > 1
        }

    def _loops(self, by_slot: dict[Slot, Nonterminal]) -> dict[Sort, Item]:
        """The pattern of each sort whose children repeat. The number of further turns is geometric."""
        arities = tables_of(
            (sort, len(children))
            for sort, children in zip(self._sorts, self._children, strict=True)
            if children
        )
        loops = {}
        for sort, pattern in self._repetitions.items():
            items = [by_slot[sort, 0, place] for place in range(pattern.head + pattern.unit + pattern.tail)]
            middle = pattern.head + pattern.unit
            head, unit, tail = items[: pattern.head], items[pattern.head : middle], items[middle:]
            further = Nonterminal(self._names.fresh(f"more in {sort[0]}"))
            loop = Repeat(Group(((further, *unit[1:]),)) if unit[1:] else further, 0, None)
            loops[sort] = node(sort[0], [*head, *unit * pattern.least, loop, *tail])
            turns = sum(
                (pattern.turns(arity) - pattern.least) * count for arity, count in arities[sort].items()
            )
            going_on = turns / (turns + arities[sort].total())
            self.tally.stopping[loops[sort]] = 1 - going_on
            self.tally.repeating.append(Rule(further, unit[:1], rounded(going_on)))
        return loops


def _grouped(keys: Sequence[Hashable], outcomes: Iterable[Hashable]) -> list[int]:
    numbers = groups(tables_of(zip(keys, outcomes, strict=True)))
    return [numbers[key] for key in keys]


def _commonest(labels: Counter[str]) -> str:
    return labels.most_common(1)[0][0]
