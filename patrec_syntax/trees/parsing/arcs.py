"""A tree in one grammar's terms: arcs that read its nodes' labels, and further arcs for repairs."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from patrec_base import Array
from patrec_syntax.inputs.edits import Edits
from patrec_syntax.inputs.labels import lattice_of
from patrec_syntax.inputs.lattice import SKIP
from patrec_syntax.inputs.trees import FlatTree
from patrec_syntax.parsing.arcs import Arcs, arcs_for
from patrec_syntax.parsing.events import KIND_BITS, READ, event
from patrec_syntax.trees.parsing.chart import Choices

Spelling = Callable[[Sequence[str]], Sequence[str]]
"""From labels to the same as a grammar spells them, with their accents composed or not."""


@dataclass(frozen=True)
class TreeArcs(Arcs):
    """The lattice has one position for each node of the tree."""

    tree: FlatTree
    names: Array
    """The primitives by index: those that a repair may put in, then the tree's other labels."""
    insertions: Array
    """The cost of each that may be put in."""

    @property
    def is_unedited(self) -> Array:
        is_unedited: Array = self.primitive == self.as_seen[self.lattice.labels[self.source]]
        return is_unedited

    def choices(self, repairs: bool) -> Iterator[Choices]:
        arcs = (self.primitive != SKIP if repairs else self.is_unedited).nonzero()[0]
        names, tags = self.names[self.primitive[arcs]].tolist(), (arcs << KIND_BITS | READ).tolist()
        for start, end in pairwise(self.starts[arcs].searchsorted(np.arange(len(self.tree) + 1)).tolist()):
            choices: dict[str, list[int]] = {}
            for index in range(start, end):
                choices.setdefault(names[index], []).append(tags[index])
            yield choices

    def deletions(self) -> list[list[int]]:
        found: list[list[int]] = [[] for _ in range(len(self.tree))]
        for arc in (self.primitive == SKIP).nonzero()[0].tolist():
            found[self.starts[arc]].append(event(READ, arc))
        return found


def tree_arcs(tree: FlatTree, edits: Edits | None, meant: Mapping[str, int], spelled: Spelling) -> TreeArcs:
    """`meant` gives the index of each label that a repair may put in."""
    lattice = lattice_of(tree.labels)
    lattice = replace(lattice, spans=np.array(tree.spans)[lattice.starts], text=tree.text)
    indices = dict(meant)
    as_seen = np.array(
        [*(indices.setdefault(name, len(indices)) for name in spelled(lattice.alphabet)), SKIP]
    )
    # Any other label may still match a regex, so it too is read as itself.
    source = (as_seen[lattice.labels] >= len(meant)).nonzero()[0]
    primitive, cost = as_seen[lattice.labels[source]], np.zeros(len(source))
    if edits:
        repairs = arcs_for(lattice, edits, meant, lambda _: False)
        order = np.argsort(np.concatenate([source, repairs.source]), kind="stable")
        pairs = (source, repairs.source), (primitive, repairs.primitive), (cost, repairs.cost)
        source, primitive, cost = (np.concatenate(pair)[order] for pair in pairs)
    places = lattice.starts[source], lattice.ends[source], lattice.last
    names = np.array(list(indices), object)
    insertions = np.array([edits.insertion(name) for name in meant] if edits else [])
    return TreeArcs(lattice, edits, as_seen, source, primitive, cost, *places, tree, names, insertions)
