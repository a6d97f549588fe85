"""Reducing a string to the start symbol, by tabled search at its front.

The one question asked is: into which forms that begin with X can this form be reduced? Either it begins
with X already, or the last reduction at its front undid a rule whose left side begins with X. Then the
rule's right side came to the front first, one symbol after another, which is the same question again. As in
Earley's algorithm, each question is worked on once and its answers go to all who ask. So rewritings that do
not touch are tried in one order only, which is where blind search dies.

The search is depth first and tries the symbol that is already at the front before any other, so it finds a
derivation that disturbs little without listing the rest. Forms share their suffixes, and one that the
outline forbids is never built. If no rule shrinks, the search always ends.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Optional

import numpy as np

from patrec_base import Array
from patrec_syntax.digraphs import close
from patrec_syntax.rewriting.outline import outline_of
from patrec_syntax.rewriting.system import EDGE, System


class Applied(NamedTuple):
    """The rule with index `rule` puts `produced` at index `position` of the form."""

    rule: int
    position: int
    produced: list[int]


class _Form(NamedTuple):
    """A list of symbols. Forms are numbered, so that equal ones are stored once; form 0 is the empty one."""

    first: int
    rest: int
    length: int
    may_precede: int
    """As bits, the symbols that may stand somewhere to the left of all of it."""
    may_join: int
    """As bits, the symbols that may stand directly before it."""


@dataclass(eq=False, slots=True)
class _State:
    """A state in the automaton of all right sides whose left sides begin with one symbol."""

    moves: dict[int, "_State"] = field(default_factory=dict)
    ends: list[tuple[int, tuple[int, ...]]] = field(default_factory=list)
    """Each rule that ends here, with the rest of its left side."""


_Question = tuple[int, int]
"""A symbol and a form: what can be left of the form after reducing it until the symbol is at its front?"""

_Item = tuple[_Question, _State, int, Optional["_Item"], int]
"""Part of a right side has come to the front and been taken off: the question, the state, what is left of
the form, the item before, and the symbol taken off last."""

_Reason = tuple[int, _Item] | None
"""The rule and the item that gave an answer, or None if the symbol was at the front already."""


class Reducer:
    """The tables for reducing under one rewriting system."""

    def __init__(self, system: System) -> None:
        self.outline = outline_of(system)
        self.start = system.start
        self.before = [_bits(column) for column in self.outline.precedes.T]
        self._joins: dict[tuple[int, int], int] = {}
        lefts: dict[int, list[tuple[int, ...]]] = {}
        for left in filter(self.outline.allows, system.sides):
            lefts.setdefault(left[0], []).append(left)
        self.entries = {symbol: _merged(system, own) for symbol, own in lefts.items()}
        corners = [1 << symbol for symbol in range(len(system.names))]
        heirs: list[list[int]] = [[] for _ in system.names]
        for symbol, entry in self.entries.items():
            corners[symbol] |= -1 if entry.ends else 0
            for first in entry.moves:
                heirs[first].append(symbol)
        self.corners = close(corners, heirs)
        """For each symbol, as bits, what a form must begin with to be reduced to one that begins with it."""

    def joins(self, first: int, second: int) -> int:
        if (first, second) not in self._joins:
            self._joins[first, second] = _bits(self.outline.trigrams[:, first, second])
        return self._joins[first, second]


class Reduction:
    """One string's reduction. Iterate to do the work, a step at a time; then ask for the `derivation`."""

    def __init__(self, reducer: Reducer, symbols: Sequence[int]) -> None:
        self._reducer = reducer
        self._forms = [_Form(EDGE, 0, 0, reducer.before[EDGE], reducer.joins(EDGE, EDGE))]
        self._numbers: dict[tuple[int, int], int] = {}
        self._tables: dict[_Question, tuple[dict[int, _Reason], list[_Item]]] = {}
        """For each question, its answers and the items that asked it."""
        self._seen: set[tuple[_Question, _State, int]] = set()
        self._agenda: list[_Item] = []
        # Reductions may lengthen a form for ever, so long forms wait until all else is done.
        self._longest = len(symbols)
        self._postponed: list[_Item] = []
        whole = self._prepend(symbols, 0)
        self._goal = {} if whole is None else self._table((reducer.start, whole))[0]

    def __iter__(self) -> Iterator[None]:
        while 0 not in self._goal and (self._agenda or self._postponed):
            if not self._agenda:
                self._agenda, self._postponed, self._longest = self._postponed, [], self._longest + 1
            item = self._agenda.pop()
            if self._forms[item[2]].length > self._longest:
                self._postponed.append(item)
            else:
                self._advance(item)
                yield

    def derivation(self) -> list[Applied] | None:
        """The rewritings from the start symbol to the string, or None if the search found none."""
        if 0 not in self._goal:
            return None
        applied, stack = [], [(self._goal[0], 0)]
        while stack:
            reason, position = stack.pop()
            if reason:
                parts = list(self._parts(reason[1]))[::-1]
                applied.append(Applied(reason[0], position, [symbol for symbol, _ in parts]))
                # The symbols came to the front from first to last, so the derivation rewrites the last first.
                stack += [(inner, position + offset) for offset, (_, inner) in enumerate(parts)]
        return applied

    def _parts(self, item: _Item) -> Iterator[tuple[int, _Reason]]:
        """Each symbol that an item took off, last first, with how it came to the front."""
        _, _, rest, previous, symbol = item
        while previous:
            table = self._tables.get((symbol, previous[2]))
            yield symbol, table[0][rest] if table else None
            _, _, rest, previous, symbol = previous

    def _advance(self, item: _Item) -> None:
        """Go on from an item, and along the symbols at the front that no reduction could put there.

        The loop ends by itself where `item` stays the same, since that has been seen by then.
        """
        entries, corners = self._reducer.entries, self._reducer.corners
        while (key := item[:3]) not in self._seen:
            self._seen.add(key)
            question, state, form = key
            front, rest, _, _, _ = self._forms[form]
            for symbol in state.moves:
                if symbol != front and corners[symbol] >> front & 1:
                    self._ask(item, symbol)
            for rule, others in state.ends:
                self._answer(question, self._prepend(others, form), (rule, item))
            if front in state.moves:
                if front in entries:
                    self._ask(item, front)
                else:
                    item = question, state.moves[front], rest, item, front

    def _ask(self, item: _Item, symbol: int) -> None:
        answers, askers = self._table((symbol, item[2]))
        askers.append(item)
        for rest in reversed(answers):
            self._agenda.append((item[0], item[1].moves[symbol], rest, item, symbol))

    def _table(self, question: _Question) -> tuple[dict[int, _Reason], list[_Item]]:
        """Work on a question starts when it is first asked."""
        if (table := self._tables.get(question)) is None:
            symbol, form = question
            front, rest, _, _, _ = self._forms[form]
            table = self._tables[question] = {rest: None} if front == symbol else {}, []
            if entry := self._reducer.entries.get(symbol):
                self._agenda.append((question, entry, form, None, EDGE))
        return table

    def _answer(self, question: _Question, rest: int | None, reason: _Reason) -> None:
        symbol = question[0]
        if rest is not None and self._forms[rest].may_join >> symbol & 1:
            answers, askers = self._tables[question]
            if rest not in answers:
                answers[rest] = reason
                for item in askers:
                    self._agenda.append((item[0], item[1].moves[symbol], rest, item, symbol))

    def _prepend(self, symbols: Sequence[int], form: int) -> int | None:
        """None if the outline forbids the result."""
        for symbol in reversed(symbols):
            front, _, length, may_precede, may_join = self._forms[form]
            if not may_join >> symbol & 1:
                return None
            rest, form = form, self._numbers.setdefault((symbol, form), len(self._forms))
            if form == len(self._forms):
                may_precede &= self._reducer.before[symbol]
                may_join = may_precede & self._reducer.joins(symbol, front)
                self._forms.append(_Form(symbol, rest, length + 1, may_precede, may_join))
        return form


def _merged(system: System, lefts: list[tuple[int, ...]]) -> _State:
    """The product of the automata of these left sides."""
    members = [tuple((left, 0) for left in lefts)]
    states = {members[0]: _State()}
    for pairs in members:
        targets: dict[int, list[tuple[tuple[int, ...], int]]] = {}
        for left, at in pairs:
            if (rule := system.sides[left].accepts[at]) >= 0:
                states[pairs].ends.append((rule, left[1:]))
            for symbol, target in system.sides[left].moves[at].items():
                targets.setdefault(symbol, []).append((left, target))
        for symbol, reached in targets.items():
            if tuple(reached) not in states:
                states[tuple(reached)] = _State()
                members.append(tuple(reached))
            states[pairs].moves[symbol] = states[tuple(reached)]
    return states[members[0]]


def _bits(mask: Array) -> int:
    return int.from_bytes(np.packbits(mask, bitorder="little").tobytes(), "little")
