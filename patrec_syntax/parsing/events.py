"""A derivation as a flat list of events, from left to right.

Each edge of a string forest carries one event as its tag: `index << 3 | kind`. Listing the tags of a
derivation's edges, each after those of its tails, gives the tree in bracket order.
"""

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

KIND_BITS = 3
KIND_MASK = 7


def event(kind: int, index: int) -> int:
    return index << KIND_BITS | kind
