"""A shift-reduce parser for one string. This is the kernel; table.py writes its table.

A state of the table is a row of actions, one a symbol, followed by its items. An action above 0 is the state
to shift to, and one below `AMBIGUOUS` is minus the address of the item to reduce by.

An item is three numbers: its label in the network, the event that leads to it, and where it came from. That
is an address in the same state if above 0, minus an offset into the state below if below 0, and 0 if it was
predicted. A reduction follows these back, so a right side may be any regular expression.

Each entry of the stack is a state, and the first and last cell of its symbol's events, which are a linked
list.
"""

from patrec_base import Array, Kernel, helper
from patrec_syntax.parsing.events import CLOSE, KIND_BITS, KIND_MASK, OPEN, READ, TAIL
from patrec_syntax.strings.network import END

UNWRITTEN, REJECTED, AMBIGUOUS = 0, -1, -2
"""The actions that stop the kernel."""
ACCEPTED, NO_ROOM = 1, 2
ITEM = ENTRY = 3
CELL = 2


@Kernel
def shift_reduce(
    table: Array,
    terminals: int,
    weights: Array,
    string: Array,
    stack: Array,
    cells: Array,
    events: Array,
    scores: Array,
    symbol: int,
    position: int,
    top: int,
    used: int,
) -> tuple[int, float, int, int, int, int]:
    """Give why it stopped, the score, and the last four arguments to go on with.

    The stack needs one more entry than there are cells. If the string is accepted, its derivation is
    the first `used // CELL` of `events`.
    """
    while True:
        if used + CELL > len(cells):
            return NO_ROOM, 0.0, symbol, position, top, used
        action = table[stack[top] + symbol]
        if AMBIGUOUS <= action <= UNWRITTEN:
            return action, 0.0, symbol, position, top, used
        if action < 0:
            symbol = table[-action]
            top, used = _reduce(table, stack, cells, -action, top, used)
            continue
        top += ENTRY
        stack[top] = action
        if symbol < terminals:
            cells[used] = position << KIND_BITS | READ
            stack[top + 1] = stack[top + 2] = used
            used += CELL
            position += 1
            if symbol == END:
                cells[stack[top - 1] + 1] = used - CELL
                score = _write_out(cells, stack[top - 2], used // CELL, weights, events, scores)
                return ACCEPTED, score, symbol, position, top, used
        symbol = string[position] if position < len(string) else END


@helper
def _reduce(table: Array, stack: Array, cells: Array, item: int, top: int, used: int) -> tuple[int, int]:
    """Pop a right side, and leave its events in the entry above the new top."""
    first = last = used
    while True:
        source = table[item + 2]
        if source < 0:
            cells[stack[top + 2] + 1] = first
            first = stack[top + 1]
            top -= ENTRY
            item = stack[top] - source
            continue
        if used + CELL > len(cells):
            return top, used
        cells[used], cells[used + 1] = table[item + 1], first
        first, item = used, source
        used += CELL
        if not source:
            stack[top + ENTRY + 1], stack[top + ENTRY + 2] = first, last
            return top, used


@helper
def _write_out(cells: Array, cell: int, count: int, weights: Array, events: Array, scores: Array) -> float:
    """List the events and give their score, added up in the order that the chart would, to the last bit."""
    score, depth = 0.0, 0
    for index in range(count):
        event = events[index] = cells[cell]
        cell = cells[cell + 1]
        kind = event & KIND_MASK
        if kind == OPEN:
            scores[depth], score = score, 0.0
            depth += 1
        elif kind == TAIL:
            score += weights[event >> KIND_BITS]
        elif kind == CLOSE:
            depth -= 1
            score = scores[depth] + (score + weights[event >> KIND_BITS])
    return score
