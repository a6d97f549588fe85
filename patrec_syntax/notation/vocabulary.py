"""What each token of a rule stands for."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

from lark import Token

from patrec_syntax.notation.regex import RegexTranslator
from patrec_syntax.notation.tokens import LABELS, Source, name_of
from patrec_syntax.rules.expressions import OPERATORS, AnyLabel, Item, Nonterminal, Primitive, Symbol
from patrec_syntax.rules.kinds import Kind

Word = tuple[str, Any]
"""A terminal of `syntax.lark` and its value: items, a weight, the bounds of a repetition, or nothing."""

_BOUNDS = {sign: bounds for bounds, sign in OPERATORS.items()}
_COUNTLESS = 1e18
"""A count above this passes any limit just the same, and may have too many digits for `int`."""


@dataclass(frozen=True)
class Vocabulary:
    """Of one file. In textbook style, bare names stay `Symbol`s for the grammar to sort."""

    source: Source
    kind: Kind
    declared: Collection[str]
    regexes: RegexTranslator
    textbook: bool = False

    def word(self, token: Token) -> Word:
        if token.type == "WEIGHT":
            return token.type, self._weight(token)
        if token.type in ("REPEAT", "COUNT"):
            return token.type, _BOUNDS.get(token) or self._count(token)
        if token.type == "REGEX":
            return token.type, self._regex(token)
        return token.type, (self._symbol(token),) if token.type in LABELS else ()

    def _symbol(self, token: Token) -> Symbol:
        name, place = name_of(token), self.source.place(token)
        if not name:
            hint = "write ε for the empty string"
            raise self.source.error("syntax", "a primitive cannot be empty", token, hint)
        if self.kind == "tree" and token == "_":
            return AnyLabel("", place)
        if token.type == "NAME" and self.textbook:
            return Symbol(name, place)
        if token.type == "ANGLED" or (token.type == "NAME" and name not in self.declared):
            return Nonterminal(name, place)
        return Primitive(name, place)

    def _regex(self, token: Token) -> tuple[Item, ...]:
        if self.kind == "graph":
            hint = 'write a group, as in ("R"(a b) | "C"(a b))'
            raise self.source.error("syntax", "a regex cannot stand here", token, hint)
        place = self.source.place(token)
        items = self.regexes.items(token[1:-1], replace(place, column=place.column + 1))
        if self.kind == "string":
            return items
        return (AnyLabel(re.sub(r"\\(/)|(\\.)", r"\1\2", token[1:-1]), place),)

    def _count(self, token: Token) -> tuple[int, int | None]:
        bounds = [
            int(min(float(part), _COUNTLESS)) if part.strip() else None for part in token[1:-1].split(",")
        ]
        low, high = bounds[0] or 0, bounds[-1]
        if high is not None and low > high:
            raise self.source.error("syntax", "the least count is greater than the most", token)
        return low, high

    def _weight(self, token: Token) -> float:
        numerator, slash, denominator = token[1:-1].partition("/")
        try:
            return float(numerator) / (float(denominator) if slash else 1)
        except (ValueError, ZeroDivisionError):
            hint = "write a weight as [0.25], [2.5e-1] or [1/4], and a set of characters as /[0-9]/"
            raise self.source.error("bad-weight", f"`{token}` is not a weight", token, hint) from None
