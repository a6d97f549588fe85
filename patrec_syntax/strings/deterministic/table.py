"""Parsing one string with no chart, as long as the next symbol leaves no choice: SLR(1) over the network.

An entry of the table is written when an input first needs it (Heering, Klint and Rekers's lazy generation).
So no grammar waits for its table, and one with conflicts still has the benefit on the inputs that meet none.
A run that never had a choice found the only derivation, which is the one that the chart would find.
"""

import threading

import numpy as np

from patrec_base import Array, limits
from patrec_syntax.parsing.events import NOTHING, OPEN, event
from patrec_syntax.strings.deterministic.kernel import (
    ACCEPTED,
    AMBIGUOUS,
    CELL,
    ENTRY,
    ITEM,
    NO_ROOM,
    REJECTED,
    UNWRITTEN,
    shift_reduce,
)
from patrec_syntax.strings.earley.kernel import advance
from patrec_syntax.strings.earley.records import BITS, Layout
from patrec_syntax.strings.network import END, Network

Item = tuple[int, int, int]

_MOST_NUMBERS = 1 << 20
_EVENTS_A_SYMBOL = 8, 64
"""The room that is tried first, and the most, which also ends an endless run of empty reductions."""
_STEPS_A_SYMBOL = 6

# Writing the table may cost only about as much as the chart would have, in microseconds.
_CHART_COMPILED, _CHART_IN_PYTHON, _MOST_CREDIT = 0.1, 30.0, 200_000.0
_COST_OF_AN_ENTRY = 10

_writing = threading.Lock()


class ShiftReducer:
    def __init__(self, network: Network, layout: Layout, log_weights: Array) -> None:
        self._network, self._expects, self._weights = network, layout.expects, log_weights
        self._width = max(network.entries) + 1
        self._table = np.zeros(self._width, np.int32)
        self._used = 0
        self._states: dict[tuple[Item, ...], int] = {}
        self._labels: dict[int, list[int]] = {}
        self.credit = 10.0 * layout.labels
        self._state(((network.top, NOTHING, 0),))

    def parse(self, string: Array) -> tuple[int, float, Array]:
        """`ACCEPTED` with the score and the events, or `REJECTED`. Anything else is left to the chart."""
        length, terminals, has_earned = len(string), self._network.terminals, False
        for factor in _EVENTS_A_SYMBOL:
            room = min(factor * (length + 4), limits.chart)
            stack, cells = np.empty(ENTRY * (room + 1), np.int32), np.empty(CELL * room, np.int32)
            events, scores = np.empty(room, np.int32), np.empty(room)
            stack[0] = position = top = used = 0
            symbol = string.item(0) if length else END
            while True:
                outcome, score, symbol, position, top, used = shift_reduce(
                    *(self._table, terminals, self._weights, string, stack, cells, events, scores),
                    *(symbol, position, top, used),
                    work=_STEPS_A_SYMBOL * (length - position),
                )
                if outcome != UNWRITTEN:
                    break
                if not has_earned:
                    self._earn(length)
                    has_earned = True
                if not self._write(stack.item(top), symbol):
                    break
            if outcome != NO_ROOM:
                break
        return outcome, score, events[: used // CELL if outcome == ACCEPTED else 0].copy()

    def _earn(self, length: int) -> None:
        rate = _CHART_COMPILED if advance.compiles(0) else _CHART_IN_PYTHON
        self.credit += min(3 * _COST_OF_AN_ENTRY + rate * length, _MOST_CREDIT)

    def _write(self, state: int, symbol: int) -> bool:
        """Fill in one action, if that can be afforded."""
        with _writing:
            if self.credit <= 0 or self._used > _MOST_NUMBERS or not self._labels:
                return False
            self.credit -= _COST_OF_AN_ENTRY + len(self._labels[state])
            action = self._action(state, symbol)
            self._table[state + symbol] = action
            return True

    def _action(self, state: int, symbol: int) -> int:
        network, moved, complete = self._network, [], []
        for index, label in enumerate(self._labels[state]):
            offset = self._width + ITEM * index
            moved += [(target, NOTHING, -offset) for read, target in network.moves[label] if read == symbol]
            if symbol < network.terminals <= label < network.symbols and self._may_follow(label, symbol):
                complete.append(-(state + offset))
        if len(complete) + bool(moved) > 1:
            return AMBIGUOUS
        return self._state(tuple(moved)) if moved else complete[0] if complete else REJECTED

    def _may_follow(self, nonterminal: int, terminal: int) -> bool:
        word = self._expects.item(nonterminal, terminal // BITS % self._expects.shape[1])
        return bool(word >> terminal % BITS & 1)

    def _state(self, kernel: tuple[Item, ...]) -> int:
        if kernel not in self._states:
            items = self._closure(kernel, self._used + self._width)
            self._states[kernel] = self._append(items) if items else AMBIGUOUS
        return self._states[kernel]

    def _closure(self, kernel: tuple[Item, ...], address: int) -> list[Item] | None:
        """The items that follow from these without reading. None if a state is reached in two ways."""
        network, items = self._network, list(kernel)
        reached, predicted = set[int](), set[int]()
        for index, (label, _, _) in enumerate(items):
            if label < network.symbols:
                continue
            if label in reached:
                return None
            reached.add(label)
            self.credit -= 1
            items += [(target, tag, address + ITEM * index) for target, _, tag in network.exits[label]]
            for symbol, _ in network.moves[label]:
                if symbol >= network.terminals and symbol not in predicted:
                    predicted.add(symbol)
                    entry, first_rule = network.entries[symbol]
                    items.append((entry, event(OPEN, first_rule), 0))
        return items

    def _append(self, items: list[Item]) -> int:
        state, first = self._used, self._used + self._width
        self._used = first + ITEM * len(items)
        if self._used > len(self._table):
            # A kernel that another thread is running keeps the old array.
            self._table = np.concatenate([self._table, np.zeros(self._used + 256, np.int32)])
        self._table[first : self._used] = [number for item in items for number in item]
        self._labels[state] = [label for label, _, _ in items]
        return state
