"""The arrays that the Earley kernel works on."""

from typing import NamedTuple

from patrec_base import Array

BITS = 32
"""Bits in each word of a bit set."""
GAIN = 1e-13
"""A score replaces another only if it is better by this fraction, so that rounding never breaks a tie."""
NONE = -1
NEW, QUEUED_AGAIN, DONE = range(3)
"""The values of `Chart.status`."""

# Indices into `Chart.counts`. The first four say how much of each table is in use.
NODES, EDGES, WAITING, GROUPS, AGENDA, POSITION, FULL, WORK, FIRST_NODE, GOAL = range(10)


class Layout(NamedTuple):
    """A grammar's tables. Those of `label` lie between `first[label]` and `first[label + 1]`."""

    terminals: int
    symbols: int
    labels: int
    rank: Array
    """An order in which a label comes before those that it yields over the same stretch."""
    owner: Array
    """The bit in `Positions.predicted` of a nonterminal, or of the one whose automaton a state is in."""
    predictable: int
    """How many such bits there are."""
    first_corner: Array
    corner: Array
    """The nonterminals that a nonterminal can begin with."""
    first_move: Array
    move_symbol: Array
    move_target: Array
    first_step: Array
    step_target: Array
    step_score: Array
    step_left: Array
    step_right: Array
    step_tag: Array
    begins: Array
    """For each symbol, as bits, the terminals that it can begin with."""
    expects: Array
    """For each label, those that can come right after its stretch of input."""


class Input(NamedTuple):
    """Arcs sorted by start, the last of them the one that reads `END`."""

    start: Array
    end: Array
    terminal: Array
    """-1 where the arc has no symbol."""
    score: Array
    has_skips: bool
    look_ahead: bool


class Chart(NamedTuple):
    """Nodes, each with the tails and tag of its best edge; and all edges, unless `edges` has no rows.

    An edge is its head, tails and tag. Its head is inverted if it may repeat an earlier edge.
    """

    counts: Array
    label: Array
    origin: Array
    left: Array
    right: Array
    tag: Array
    status: Array
    score: Array
    edges: Array


class Waiting(NamedTuple):
    """The items that wait for a symbol, as one linked list for each position and symbol."""

    item: Array
    target: Array
    next: Array
    group_symbol: Array
    group_head: Array


class Bound(NamedTuple):
    """The best scores of an automaton that approximates the grammar. Without one, `state` is empty."""

    behind: Array
    """For each position and state of the automaton, of getting there."""
    ahead: Array
    """The same, of going on to the end."""
    begin: Array
    """For each label, the state in which its nonterminal begins."""
    state: Array
    """For each label, the state that it leads to, with `score`."""
    score: Array
    floor: float
    """A node is dropped if even these leave every derivation that has it below this."""


class Positions(NamedTuple):
    first_node: Array
    first_group: Array
    first_in: Array
    """With `next_in`, a linked list of the arcs that end here."""
    next_in: Array
    first_out: Array
    unread: Array
    """The node for the paths that get here without reading a primitive."""
    predicted: Array
    behind: Array
    """The best score of any derivation so far that reaches the position."""
    floor: Array
    """A node is dropped if even that best beginning leaves its score below this."""
    shortfall: Array
    """One number: the least by which a dropped node missed a floor."""
    bound: Bound


class Scratch(NamedTuple):
    """For the position at hand."""

    slots: Array
    """A hash table of nodes by label and origin."""
    latest: Array
    """For each origin, modulo the length, the node that was last offered."""
    heap: Array
    keys: Array
    lookahead: Array
    group_of: Array
    pending: Array
    """A stack of nonterminals whose corners are yet to be predicted."""
