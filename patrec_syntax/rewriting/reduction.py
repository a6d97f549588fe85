"""Reducing a string to the start symbol, by tabled search at its front.

The one question asked is: into which forms that begin with X can this form be reduced? Either it begins
with X already, or the last reduction at its front undid a rule whose left side begins with X. Then the
rule's right side came to the front first, one symbol after another, which is the same question again. As in
Earley's algorithm, each question is worked on once and its answers go to all who ask. So rewritings that do
not touch are tried in one order only, which is where blind search dies.

Forms share their suffixes, and one that the outline forbids is never built. Shorter forms go first, so the
search is fair even where reductions make a form longer. If no rule shrinks, it always ends.
"""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple, Optional

import numpy as np

from patrec_syntax.digraphs import Array, close
from patrec_syntax.rewriting.outline import outline_of
from patrec_syntax.rewriting.system import EDGE, System
from patrec_syntax.rules.automata import Automaton


class Applied(NamedTuple):
    """The rule with index `rule` puts `produced` at index `position` of the form."""

    rule: int
    position: int
    produced: list[int]


@dataclass(eq=False, slots=True)
class _Form:
    """A list of symbols, ending in `EDGE`. Equal forms are one object."""

    first: int
    rest: "_Form"
    length: int
    may_precede: int
    """As bits, the symbols that may stand somewhere to the left of all of it."""
    may_join: int
    """As bits, the symbols that may stand directly before it."""
    longer: dict[int, "_Form"] = field(default_factory=dict)
    questions: dict[int, "_Question"] = field(default_factory=dict)


@dataclass(eq=False, slots=True)
class _Question:
    """What can be left of a form after reducing it until `symbol` is at its front?"""

    symbol: int
    answers: dict[_Form, Optional["_Item"]] = field(default_factory=dict)
    """Each with the finished item that gave it, or None if the symbol was there already."""
    askers: list[tuple["_Item", int]] = field(default_factory=list)
    """Each with the state that an answer takes it to."""
    items: set[tuple[int, int, _Form]] = field(default_factory=set)


class _Item(NamedTuple):
    """Part of a right side has come to the front and been taken off, and `rest` is left."""

    question: _Question
    side: int
    state: int
    rest: _Form
    previous: Optional["_Item"]
    answered: _Question | None


class Reducer:
    """The tables for reducing under one rewriting system."""

    def __init__(self, system: System) -> None:
        self.outline = outline_of(system)
        self.start = system.start
        self.sides: list[tuple[tuple[int, ...], Automaton]] = [
            side for side in system.sides.items() if self.outline.allows(side[0])
        ]
        self.by_first: list[list[int]] = [[] for _ in system.names]
        self.before = [_bits(column) for column in self.outline.precedes.T]
        self._joins: dict[tuple[int, int], int] = {}
        corners = [1 << symbol for symbol in range(len(system.names))]
        heirs: list[list[int]] = [[] for _ in system.names]
        for index, (left, automaton) in enumerate(self.sides):
            self.by_first[left[0]].append(index)
            corners[left[0]] |= -1 if automaton.accepts[0] >= 0 else 0
            for symbol in automaton.moves[0]:
                heirs[symbol].append(left[0])
        self.corners = close(corners, heirs)
        """For each symbol, as bits, what a form must begin with to be reduced to one that begins with it."""

    def joins(self, first: int, second: int) -> int:
        if (first, second) not in self._joins:
            self._joins[first, second] = _bits(self.outline.trigrams[:, first, second])
        return self._joins[first, second]


class Search:
    """One string's reduction. Iterate to do the work, a step at a time; then ask for the `derivation`."""

    def __init__(self, reducer: Reducer, symbols: Sequence[int]) -> None:
        self._reducer = reducer
        self._agenda: list[tuple[int, int, _Item]] = []
        self._order = count(0, -1)
        self._empty = _Form(EDGE, None, 0, reducer.before[EDGE], reducer.joins(EDGE, EDGE))  # type: ignore[arg-type]
        whole = self._prepend(symbols, self._empty)
        self._goal = self._ask(reducer.start, whole) if whole else _Question(reducer.start)

    def __iter__(self) -> Iterator[int]:
        """Yields how much work each step was."""
        sides, corners = self._reducer.sides, self._reducer.corners
        while self._agenda and self._empty not in self._goal.answers:
            item = heapq.heappop(self._agenda)[2]
            left, automaton = sides[item.side]
            work = 1
            for symbol, state in automaton.moves[item.state].items():
                if corners[symbol] >> item.rest.first & 1:
                    question = self._ask(symbol, item.rest)
                    question.askers.append((item, state))
                    work += len(question.answers)
                    for rest in question.answers:
                        self._add(_Item(item.question, item.side, state, rest, item, question))
            if automaton.accepts[item.state] >= 0:
                work += self._answer(item.question, self._prepend(left[1:], item.rest), item)
            yield work

    def derivation(self) -> list[Applied] | None:
        """The rewritings from the start symbol to the string, or None if the search found none."""
        if self._empty not in self._goal.answers:
            return None
        applied, stack = [], [(self._goal.answers[self._empty], 0)]
        while stack:
            item, position = stack.pop()
            if item is None:
                continue
            rule, parts = self._reducer.sides[item.side][1].accepts[item.state], []
            while item.previous and item.answered:
                parts.append((item.answered, item.rest))
                item = item.previous
            parts.reverse()
            applied.append(Applied(rule, position, [question.symbol for question, _ in parts]))
            # Reduction brought the symbols to the front from first to last, so derivation undoes the last first.
            stack += [(question.answers[rest], position + at) for at, (question, rest) in enumerate(parts)]
        return applied

    def _ask(self, symbol: int, form: _Form) -> _Question:
        if symbol not in form.questions:
            question = form.questions[symbol] = _Question(symbol)
            if form.first == symbol:
                question.answers[form.rest] = None
            for side in self._reducer.by_first[symbol]:
                self._add(_Item(question, side, 0, form, None, None))
        return form.questions[symbol]

    def _answer(self, question: _Question, rest: _Form | None, reason: _Item) -> int:
        if rest is None or rest in question.answers or not rest.may_join >> question.symbol & 1:
            return 0
        question.answers[rest] = reason
        for item, state in question.askers:
            self._add(_Item(item.question, item.side, state, rest, item, question))
        return len(question.askers)

    def _add(self, item: _Item) -> None:
        if (key := item[1:4]) not in item.question.items:
            item.question.items.add(key)
            heapq.heappush(self._agenda, (item.rest.length, next(self._order), item))

    def _prepend(self, symbols: Sequence[int], form: _Form) -> _Form | None:
        """None if the outline forbids the result."""
        for symbol in reversed(symbols):
            if not form.may_join >> symbol & 1:
                return None
            if symbol not in form.longer:
                may_precede = form.may_precede & self._reducer.before[symbol]
                may_join = may_precede & self._reducer.joins(symbol, form.first)
                form.longer[symbol] = _Form(symbol, form, form.length + 1, may_precede, may_join)
            form = form.longer[symbol]
        return form


def _bits(mask: Array) -> int:
    return int.from_bytes(np.packbits(mask, bitorder="little").tobytes(), "little")
