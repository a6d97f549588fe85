"""From the tokens of one statement, through the Lark grammar of the notation, to `Rule`s."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from lark import Lark, Token, Tree, UnexpectedToken

from patrec_syntax.notation.regex import regex_items
from patrec_syntax.notation.tokens import Source, unquote
from patrec_syntax.rules.diagnostics import GrammarError
from patrec_syntax.rules.expressions import (
    AnyLabel,
    Branch,
    Group,
    Hyperedge,
    Item,
    Nonterminal,
    Primitive,
    Repeat,
    Symbol,
)
from patrec_syntax.rules.kinds import Kind
from patrec_syntax.rules.rule import Rule

_REPEATS = {"?": (0, 1), "*": (0, None), "+": (1, None)}


@cache
def notation() -> Lark:
    text = Path(__file__).with_name("syntax.lark").read_text(encoding="utf-8")
    return Lark(text, parser="lalr", lexer="basic", keep_all_tokens=True)


def name_of(token: Token) -> str:
    """The name that a token spells."""
    if token.type in ("QUOTED", "ANGLED"):
        return unquote(token)
    return token.replace("’", "'").replace("′", "'") if token.type == "NAME" else str(token)


class RuleBuilder:
    """Builds the rules of one file. In textbook style, bare names stay `Symbol`s for the grammar to sort."""

    def __init__(self, source: Source, textbook: bool, declared: Collection[str], kind: Kind) -> None:
        self._kind = kind
        self._source = source
        self._textbook = textbook
        self._declared = declared

    def rules(self, tokens: list[Token]) -> Iterator[Rule]:
        """One rule for each alternative of a statement."""
        left, *parts = self._parse(tokens).children
        sides = [self._hyperedge(child) for child in left.children]
        symbols, nodes = [side.label for side in sides], sides[0].nodes
        for separator, alternative in zip(parts[::2], parts[1::2], strict=True):
            sequence, *weight = alternative.children
            written = list(alternative.scan_values(lambda _: True)) or [separator]
            place = self._source.place(written[0], written[-1])
            right = self._sequence(sequence)
            yield Rule(symbols, right, self._weight(*weight) if weight else 1.0, place, nodes)

    def meaning(self, token: Token) -> Any:
        """What one token stands for: its items, a weight, the bounds of a repetition, or None."""
        if token.type == "WEIGHT":
            return self._weight(token)
        if token.type in ("REPEAT", "COUNT"):
            return self._count(token)
        if token.type == "REGEX" and self._kind == "graph":
            raise self._no_regex(token)
        if token.type not in ("NAME", "ANGLED", "QUOTED", "REGEX"):
            return None
        if self._kind == "tree":
            return (self._label(token),)
        return self._regex(token) if token.type == "REGEX" else (self.symbol(token),)

    def _parse(self, tokens: list[Token]) -> Any:
        parser: Any = notation().parse_interactive()
        try:
            for token in tokens:
                parser.feed_token(token)
            return parser.feed_eof(tokens[-1]).children[0]
        except UnexpectedToken as fault:
            raise self._explain(fault.token, tokens) from None

    def _sequence(self, sequence: Tree[Any]) -> tuple[Item, ...]:
        return tuple(item for child in sequence.children for item in self._items(child))

    def _items(self, tree: Any) -> tuple[Item, ...]:
        first = tree.children[0]
        if self._kind != "string" and tree.data in ("symbol", "regex", "applied"):
            return (self._branch(tree) if self._kind == "tree" else self._hyperedge(tree),)
        if tree.data == "symbol":
            return (self.symbol(first),)
        if tree.data == "regex":
            return self._regex(first)
        if tree.data == "group":
            return (Group(tuple(map(self._sequence, tree.children[1::2]))),)
        if tree.data == "repeat":
            items = self._items(first)
            return (Repeat(items[0] if len(items) == 1 else Group((items,)), *self._count(tree.children[1])),)
        return ()

    def _regex(self, token: Token) -> tuple[Item, ...]:
        place = self._source.place(token)
        return regex_items(token[1:-1], replace(place, column=place.column + 1), self._declared)

    def _branch(self, tree: Any) -> Item:
        if tree.data != "applied":
            return self._label(tree.children[0])
        label = self._label(tree.children[0].children[0])
        options = tuple(map(self._sequence, tree.children[2::2]))
        children = options[0] if len(options) == 1 else (Group(options),)
        return Branch(label, children) if children else label

    def _label(self, token: Token) -> Symbol:
        if token.type == "REGEX":
            self._regex(token)  # This refuses a bad one.
            return AnyLabel(re.sub(r"\\(/)|(\\.)", r"\1\2", token[1:-1]), self._source.place(token))
        return AnyLabel("", self._source.place(token)) if token == "_" else self.symbol(token)

    def _hyperedge(self, tree: Any) -> Hyperedge:
        label, *bracketed = tree.scan_values(lambda _: True)
        if label.type == "REGEX":
            raise self._no_regex(label)
        if wrong := [token for token in bracketed[1:-1] if token.type != "NAME"]:
            raise self._source.error("syntax", "expected the name of a node", wrong[0])
        return Hyperedge(self.symbol(label), tuple(map(name_of, bracketed[1:-1])))

    def _no_regex(self, token: Token) -> GrammarError:
        hint = 'write a group, as in ("R"(a b) | "C"(a b))'
        return self._source.error("syntax", "a regex cannot stand here", token, hint)

    def symbol(self, token: Token) -> Symbol:
        name, place = name_of(token), self._source.place(token)
        if not name:
            raise self._source.error(
                "syntax", "a primitive cannot be empty", token, "write ε for the empty string"
            )
        if token.type == "NAME" and self._textbook:
            return Symbol(name, place)
        if token.type == "ANGLED" or (token.type == "NAME" and name not in self._declared):
            return Nonterminal(name, place)
        return Primitive(name, place)

    def _count(self, token: Token) -> tuple[int, int | None]:
        if token in _REPEATS:
            return _REPEATS[token]
        low, comma, high = (part.strip()[:30] for part in token[1:-1].partition(","))
        bounds = int(low or 0), int(high) if high else None if comma else int(low)
        if bounds[1] is not None and bounds[0] > bounds[1]:
            raise self._source.error("syntax", "the least count is greater than the most", token)
        return bounds

    def _weight(self, token: Token) -> float:
        numerator, slash, denominator = token[1:-1].partition("/")
        try:
            return float(numerator) / (float(denominator) if slash else 1)
        except (ValueError, ZeroDivisionError):
            hint = "write a weight as [0.25], [2.5e-1] or [1/4], and a set of characters as /[0-9]/"
            raise self._source.error("bad-weight", f"`{token}` is not a weight", token, hint) from None

    def _explain(self, found: Token, tokens: list[Token]) -> GrammarError:
        """Say in the author's terms why the parser stopped at `found`."""
        index = next(index for index, token in enumerate(tokens) if token is found)
        before = [token.type for token in tokens[:index]]
        if "ARROW" not in before and found.type != "ARROW":
            hint = "a rule is `left -> right`; to go on with the rule above, start the line with `|`"
            if found == "(" and self._kind == "string" and tokens[index - 1].end_pos == found.start_pos:
                hint = "for a left side to have nodes, the file needs the line `%kind graph`"
            return self._source.error("syntax", "expected `->`", found, hint)
        if found.type == "ARROW":
            message = "each rule needs a line of its own" if before else "the rule has no left side"
            return self._source.error("syntax", message, found)
        if before[-1] == "WEIGHT" or found.type == "WEIGHT":
            message = "a weight stands last in an alternative, outside any group"
            return self._source.error(
                "syntax", message, found if found.type == "WEIGHT" else tokens[index - 1]
            )
        if found.type == "_NEWLINE":
            opened: list[Token] = []
            for token in tokens:
                opened = [*opened, token] if token == "(" else opened[:-1] if token.type == "RPAR" else opened
            return self._source.error("syntax", "this `(` is never closed", opened[-1])
        hint = f'put it in quotes if it is a primitive: "{found}"'
        return self._source.error("syntax", f"unexpected `{found}`", found, hint)
