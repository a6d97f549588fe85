"""Regular expressions in Python's syntax, as right sides over one-character primitives."""

import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from re import _parser as sre
from typing import Any

from patrec_base import limits, past_limit
from patrec_syntax.rules.diagnostics import Place, error
from patrec_syntax.rules.expressions import AnyOf, Group, Item, Primitive, Repeat

PRINTABLE_ASCII = tuple(map(chr, range(32, 127)))

_CATEGORIES = {
    value[1][0][1]: re.compile(code) for code, value in sre.CATEGORIES.items() if value[0] is sre.IN
}
_STARTS, _ENDS = (sre.AT_BEGINNING, sre.AT_BEGINNING_STRING), (sre.AT_END, sre.AT_END_STRING)


def regex_items(pattern: str, place: Place, alphabet: Iterable[str] = ()) -> tuple[Item, ...]:
    """The pattern as a sequence. `.`, `\\d` and their like range over `alphabet`, or else printable ASCII.

    `place` is where the pattern itself stands, without any slashes.
    """
    try:
        with warnings.catch_warnings(action="ignore"):
            parsed = sre.parse(pattern)
    except re.error as fault:
        at = Place(place.file, place.line, place.column + (fault.pos or 0), 1, place.source)
        raise error("bad-regex", f"bad regex: {fault.msg}", at) from None
    except (OverflowError, RecursionError):
        raise error("too-large", "the regex repeats or nests too much", place) from None
    characters = [name for name in alphabet if len(name) == 1] if alphabet else PRINTABLE_ASCII
    return RegexTranslator(characters, place).sequence(parsed, parsed.state.flags)


class RegexTranslator:
    """Turns the parse of a pattern by Python's `re` into items."""

    def __init__(self, alphabet: Sequence[str], place: Place) -> None:
        self._alphabet = alphabet
        self._place = place
        self._depth = 0

    def sequence(self, nodes: Any, flags: int, first: bool = True, last: bool = True) -> tuple[Item, ...]:
        """`first` and `last` tell whether these nodes can only start, or only end, the whole match."""
        self._depth += 1
        if self._depth > limits.nesting:
            raise error("too-large", str(past_limit("the regex nests too deep", "nesting")), self._place)
        items: list[Item] = []
        for index, (code, value) in enumerate(nodes):
            items += self.node(code, value, flags, first and index == 0, last and index == len(nodes) - 1)
        self._depth -= 1
        return tuple(items)

    def node(self, code: Any, value: Any, flags: int, first: bool, last: bool) -> tuple[Item, ...]:
        if code in (sre.LITERAL, sre.NOT_LITERAL, sre.ANY, sre.IN):
            names = sorted(self.characters(code, value, flags))
            return (Primitive(names[0]) if len(names) == 1 else AnyOf(tuple(names)),)
        if code is sre.SUBPATTERN:
            return self.sequence(value[3], (flags | value[1]) & ~value[2], first, last)
        if code is sre.BRANCH:
            return (Group(tuple(self.sequence(option, flags, first, last) for option in value[1])),)
        if code in (sre.MAX_REPEAT, sre.MIN_REPEAT):
            low, high, body = value
            items = self.sequence(body, flags, first=False, last=False)
            item = items[0] if len(items) == 1 else Group((items,))
            return (Repeat(item, low, None if high is sre.MAXREPEAT else high),)
        if code is sre.AT and ((first and value in _STARTS) or (last and value in _ENDS)):
            return ()
        message = "a regex cannot look around, refer back, be possessive or have anchors inside it"
        raise error("bad-regex", message, self._place)

    def characters(self, code: Any, value: Any, flags: int) -> set[str]:
        """The characters that one position of the pattern allows."""
        if code is sre.ANY:
            return {name for name in self._alphabet if name != "\n" or flags & re.DOTALL}
        members = value if code is sre.IN else [(sre.LITERAL, value)]
        named = set(self._members(members))
        if flags & re.IGNORECASE:
            named |= {case for name in named for case in (name.lower(), name.upper()) if len(case) == 1}
        negated = code is sre.NOT_LITERAL or members[0][0] is sre.NEGATE
        return set(self._alphabet) - named if negated else named

    def _members(self, members: Any) -> Iterator[str]:
        for code, value in members:
            if code is sre.LITERAL:
                yield chr(value)
            elif code is sre.RANGE:
                yield from map(chr, range(value[0], value[1] + 1))
            elif code is sre.CATEGORY:
                yield from filter(_CATEGORIES[value].fullmatch, self._alphabet)
