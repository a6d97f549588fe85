"""A regex as a program whose choices are in order of preference (Thompson's construction, after Pike)."""

import re
from dataclasses import dataclass
from functools import lru_cache
from re import _compiler as sre_compiler  # type: ignore[attr-defined]
from re import _parser as sre
from typing import Any, TypeAlias

_MOST_STEPS = 20_000
_ONE_CHARACTER = (sre.LITERAL, sre.NOT_LITERAL, sre.ANY, sre.IN)

ACCEPT = 0
"""The step at which a match, or the body of a look-ahead, is complete."""


class TooLarge(Exception):
    """The regex is not worth an exact automaton."""


@dataclass(frozen=True)
class Characters:
    """What one position of a regex allows."""

    pattern: re.Pattern[str]
    named: tuple[tuple[int, int], ...]
    """The first and last code point of each character or range that is written out."""


@dataclass(frozen=True)
class Read:
    allowed: Characters
    then: int


@dataclass(frozen=True)
class Choose:
    options: list[int]


@dataclass(frozen=True)
class LookBehind:
    allowed: Characters
    wanted: bool
    then: int


@dataclass(frozen=True)
class LookAhead:
    body: int
    wanted: bool
    then: int


@dataclass(frozen=True)
class Doubt:
    """What comes next allows more than the regex does, as for an anchor or a back-reference."""

    then: int


Step: TypeAlias = Read | Choose | LookBehind | LookAhead | Doubt


class Program:
    """It is built backwards: each method takes the step that comes after, and gives its own first step."""

    def __init__(self, pattern: str) -> None:
        self.steps: list[Step] = [Choose([])]
        parsed = sre.parse(pattern)
        try:
            self.start = self._sequence(parsed, parsed.state.flags, ACCEPT)
        except (TooLarge, RecursionError):
            del self.steps[1:]
            self.start = self._anything(ACCEPT)

    def sets(self) -> list[Characters]:
        return [step.allowed for step in self.steps if isinstance(step, Read | LookBehind)]

    def _add(self, step: Step) -> int:
        if len(self.steps) == _MOST_STEPS:
            raise TooLarge
        self.steps.append(step)
        return len(self.steps) - 1

    def _sequence(self, nodes: Any, flags: int, then: int) -> int:
        for code, value in reversed(nodes):
            then = self._node(code, value, flags, then)
        return then

    def _node(self, code: Any, value: Any, flags: int, then: int) -> int:
        if code in _ONE_CHARACTER:
            return self._add(Read(_characters(code, value, flags), then))
        if code is sre.SUBPATTERN:
            return self._sequence(value[3], sre_compiler._combine_flags(flags, value[1], value[2]), then)
        if code is sre.BRANCH:
            return self._add(Choose([self._sequence(option, flags, then) for option in value[1]]))
        if code in (sre.MAX_REPEAT, sre.MIN_REPEAT, sre.POSSESSIVE_REPEAT):
            start = self._repeat(value, code is sre.MIN_REPEAT, flags, then)
            # Python has rules of its own for a turn of a loop that reads nothing.
            doubtful = code is sre.POSSESSIVE_REPEAT or (value[1] > 1 and value[2].getwidth()[0] == 0)
            return self._add(Doubt(start)) if doubtful else start
        if code in (sre.ASSERT, sre.ASSERT_NOT):
            return self._assertion(value, code is sre.ASSERT, flags, then)
        if code is sre.ATOMIC_GROUP:
            return self._add(Doubt(self._sequence(value, flags, then)))
        return self._add(Doubt(then)) if code in (sre.AT, sre.FAILURE) else self._anything(then)

    def _repeat(self, repeat: Any, lazy: bool, flags: int, then: int) -> int:
        low, high, body = repeat
        order, start = -1 if lazy else 1, then
        if high is sre.MAXREPEAT:
            loop = Choose([])
            start = self._add(loop)
            loop.options.extend([self._sequence(body, flags, start), then][::order])
        else:
            for _ in range(high - low):
                start = self._add(Choose([self._sequence(body, flags, start), then][::order]))
        for _ in range(low):
            if start == (start := self._sequence(body, flags, start)):
                break  # An empty body adds no step, so nothing else would stop a huge count.
        return start

    def _assertion(self, assertion: Any, wanted: bool, flags: int, then: int) -> int:
        direction, body = assertion
        if direction < 0 and len(body) == 1 and body[0][0] in _ONE_CHARACTER:
            return self._add(LookBehind(_characters(body[0][0], body[0][1], flags), wanted, then))
        before = len(self.steps)
        start = self._sequence(body, flags, ACCEPT)
        if direction > 0 and all(isinstance(step, Read | Choose) for step in self.steps[before:]):
            return self._add(LookAhead(start, wanted, then))
        return self._add(Doubt(then))

    def _anything(self, then: int) -> int:
        any_text = 0, sre.MAXREPEAT, [(sre.ANY, None)]
        return self._add(Doubt(self._repeat(any_text, False, re.DOTALL, then)))


def _characters(code: Any, value: Any, flags: int) -> Characters:
    return _compiled(code, tuple(value) if code is sre.IN else value, flags)


@lru_cache(maxsize=4096)
def _compiled(code: Any, value: Any, flags: int) -> Characters:
    """Python's engine decides membership, so case folding and Unicode classes are exactly its own."""
    pattern = sre_compiler.compile(sre.SubPattern(sre.State(), [(code, value)]), flags)
    members = value if code is sre.IN else [(code, value)]
    singles = [(point, point) for kind, point in members if kind in (sre.LITERAL, sre.NOT_LITERAL)]
    return Characters(pattern, (*singles, *(span for kind, span in members if kind is sre.RANGE)))
