"""A derivation as a flat list of events, from left to right.

Each edge of a forest carries one event as its tag: `index << 3 | kind`. Listing the tags of a
derivation's edges, each after those of its tails, gives the tree in bracket order.
"""

import numpy as np

from patrec_base import Array

NOTHING = 0
OPEN = 1
"""A node begins. The index is that of the nonterminal's first rule."""
CLOSE = 2
"""A node ends by the rule with this index, and so does each node that it is the tail of."""
TAIL = 3
"""A node has only its last child left, by the rule with this index. That child begins here."""
READ = 4
"""The arc with this index is taken: a primitive is read or substituted, or something is skipped."""
INSERT = 5
"""The primitive with this index is inserted."""
ASCEND = 6
"""A node of an input tree has no more children."""

KIND_BITS = 3
KIND_MASK = 7


def event(kind: int, index: int) -> int:
    return index << KIND_BITS | kind


def with_reads(events: Array, tags: Array, spells: Array) -> Array:
    """A string's events, given the `tags` of a path through a lattice. Those in `spells` are the string's.

    As in the chart, an arc with no symbol follows the symbol before it, or precedes the first.
    """
    places = (events & KIND_MASK == READ).nonzero()[0]
    events[places] = tags[spells]
    if len(places) == len(tags):
        return events
    takes = spells & (tags & KIND_MASK == READ)
    reads = places[takes[spells]]
    before = np.concatenate([reads[:1], reads + 1])[takes.cumsum()[~spells]]
    order = np.concatenate([before, np.arange(len(events))]).argsort(kind="stable")
    return np.concatenate([tags[~spells], events])[order]


def by_event(tags: Array, values: dict[int, Array], dtype: type) -> Array:
    """For each tag, the value that its kind's array has at its index, or 0."""
    result: Array = np.zeros(len(tags), dtype)
    eventful = tags.nonzero()[0]
    kinds, indices = tags[eventful] & KIND_MASK, tags[eventful] >> KIND_BITS
    for kind, array in values.items():
        result[eventful[kinds == kind]] = array[indices[kinds == kind]]
    return result
