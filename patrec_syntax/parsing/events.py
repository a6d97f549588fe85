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


def by_event(tags: Array, values: dict[int, Array], dtype: type) -> Array:
    """For each tag, the value that its kind's array has at its index, or 0."""
    result: Array = np.zeros(len(tags), dtype)
    eventful = tags.nonzero()[0]
    kinds, indices = tags[eventful] & KIND_MASK, tags[eventful] >> KIND_BITS
    for kind, array in values.items():
        result[eventful[kinds == kind]] = array[indices[kinds == kind]]
    return result
