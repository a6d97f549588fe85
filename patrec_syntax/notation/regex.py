"""Regular expressions in Python's syntax, as right sides over one-character primitives."""

import re
import warnings
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from re import _parser as sre
from typing import Any, TypeVar

from patrec_base import InputError, limits
from patrec_syntax.notation.files import Loader
from patrec_syntax.notation.tidying import composed
from patrec_syntax.rules.diagnostics import GrammarError, Place, error, too_large
from patrec_syntax.rules.expressions import AnyOf, Group, Item, Nonterminal, Primitive, Repeat
from patrec_syntax.rules.rule import Rule

PRINTABLE_ASCII = tuple(map(chr, range(32, 127)))

Member = TypeVar("Member")

_WRITTEN_OUT = len('"x" | ')
_TYPESET_RANGE = re.compile(
    r"(?<!\\)\[[^\[\]]*?(?<![\\-])(?:[0-9](?=.[0-9])|[a-z](?=.[a-z])|[A-Z](?=.[A-Z]))([‐‑–—−]).(?!-)"
)
"""A dash between two like characters of a set, neither of which belongs to an escape or another range."""
_CATEGORIES = {
    value[1][0][1]: re.compile(code) for code, value in sre.CATEGORIES.items() if value[0] is sre.IN
}
_STARTS, _ENDS = (sre.AT_BEGINNING, sre.AT_BEGINNING_STRING), (sre.AT_END, sre.AT_END_STRING)


def regex_rule(pattern: str) -> Rule:
    if not isinstance(pattern, str):
        raise InputError(f"a regular expression is given as a str, not {type(pattern).__name__}")
    pattern = composed(f"/{pattern}/")[1:-1]
    place, loader = Place("<pattern>", 1, 1, len(pattern), pattern), Loader()
    loader.count(len(pattern))
    return Rule(Nonterminal("pattern"), RegexTranslator(loader).items(pattern, place), place=place)


class RegexTranslator:
    """Turns patterns into items. `.`, `\\d` and their like range over `alphabet`, or else printable ASCII."""

    def __init__(self, loader: Loader, alphabet: Collection[str] = ()) -> None:
        self._loader = loader
        self._alphabet = [name for name in alphabet if len(name) == 1] if alphabet else PRINTABLE_ASCII
        self._sets: dict[object, Item] = {}

    def items(self, pattern: str, place: Place) -> tuple[Item, ...]:
        """The pattern as a sequence. `place` is where it stands, without any slashes."""
        self._place, self._depth = place, 0
        if dash := _TYPESET_RANGE.search(pattern):
            hint = "write `-` for a range; for the dash itself, put it last in the set"
            raise self._error("a range is written with a hyphen, and this is a dash", dash.start(1), hint)
        try:
            with warnings.catch_warnings(action="ignore"):
                parsed = sre.parse(pattern)
        except re.error as fault:
            raise self._error(fault.msg, fault.pos or 0) from None
        except (OverflowError, ValueError) as fault:  # The count has too many digits, or flags clash.
            raise self._error(str(fault).partition(";")[0], 0) from None
        except RecursionError:
            raise too_large("the regex nests too deep", "nesting", place) from None
        return self._sequence(parsed, parsed.state.flags)

    def _error(self, message: str, offset: int, hint: str | None = None) -> GrammarError:
        place = replace(self._place, column=self._place.column + offset, length=1)
        return error("bad-regex", f"bad regex: {message}", place, hint)

    def _sequence(self, nodes: Any, flags: int, first: bool = True, last: bool = True) -> tuple[Item, ...]:
        """`first` and `last` tell whether these nodes can only start, or only end, the whole match."""
        self._depth += 1
        if self._depth > limits.nesting:
            raise too_large("the regex nests too deep", "nesting", self._place)
        items: list[Item] = []
        for index, (code, value) in enumerate(nodes):
            items += self._node(code, value, flags, first and index == 0, last and index == len(nodes) - 1)
        self._depth -= 1
        return tuple(items)

    def _node(self, code: Any, value: Any, flags: int, first: bool, last: bool) -> tuple[Item, ...]:
        if code in (sre.LITERAL, sre.NOT_LITERAL, sre.ANY, sre.IN):
            key = code, tuple(value) if code is sre.IN else value, flags
            if key not in self._sets:
                names = sorted(self._characters(*key))
                self._sets[key] = Primitive(names[0]) if len(names) == 1 else AnyOf(tuple(names))
            return (self._sets[key],)
        if code is sre.SUBPATTERN:
            return self._sequence(value[3], (flags | value[1]) & ~value[2], first, last)
        if code is sre.BRANCH:
            return (Group(tuple(self._sequence(option, flags, first, last) for option in value[1])),)
        if code in (sre.MAX_REPEAT, sre.MIN_REPEAT):
            low, high, body = value
            items = self._sequence(body, flags, first=False, last=False)
            item = items[0] if len(items) == 1 else Group((items,))
            return (Repeat(item, low, None if high is sre.MAXREPEAT else high),)
        if code is sre.AT and ((first and value in _STARTS) or (last and value in _ENDS)):
            return ()
        message = "a regex cannot look around, refer back, be possessive or have anchors inside it"
        raise error("bad-regex", message, self._place)

    def _characters(self, code: Any, value: Any, flags: int) -> set[str]:
        """The characters that one position of the pattern allows."""
        if code is sre.ANY:
            return {name for name in self._alphabet if name != "\n" or flags & re.DOTALL}
        members = value if code is sre.IN else [(sre.LITERAL, value)]
        named = set(self._members(members))
        if flags & re.IGNORECASE:
            named |= {case for name in named for case in (name.lower(), name.upper()) if len(case) == 1}
        negated = code is sre.NOT_LITERAL or members[0][0] is sre.NEGATE
        return set(self._counted(self._alphabet)) - named if negated else named

    def _members(self, members: Any) -> Iterator[str]:
        for code, value in members:
            if code is sre.LITERAL:
                yield chr(value)
            elif code is sre.RANGE:
                yield from map(chr, self._counted(range(value[0], value[1] + 1)))
            elif code is sre.CATEGORY:
                yield from filter(_CATEGORIES[value].fullmatch, self._counted(self._alphabet))

    def _counted(self, members: Sequence[Member]) -> Sequence[Member]:
        self._loader.count(_WRITTEN_OUT * len(members), self._place)
        return members
