"""From the words of a statement to `Rule`s, by recursive descent through the rules of `syntax.lark`."""

from collections.abc import Callable, Sequence
from typing import Any

from patrec_base import limits
from patrec_syntax.notation.tokens import LABELS
from patrec_syntax.notation.vocabulary import Word
from patrec_syntax.rules.diagnostics import Place, too_large
from patrec_syntax.rules.expressions import (
    AnyLabel,
    Branch,
    Group,
    Hyperedge,
    Item,
    Nonterminal,
    Repeat,
    Symbol,
    parts,
)
from patrec_syntax.rules.kinds import Kind
from patrec_syntax.rules.rule import Rule

Items = tuple[Item, ...]
Locator = Callable[[int, int], Place]
"""Gives the place of a stretch of words, by the indices of its first and its last."""

_SYMBOLS = LABELS - {"REGEX"}


class Unexpected(Exception):
    """The word at `index` cannot stand there. Only the name of a node could, if `is_node`."""

    def __init__(self, index: int, is_node: bool = False) -> None:
        self.index, self.is_node = index, is_node


class RuleBuilder:
    """Collects `rules`. A method that takes the index of a word also gives that of the next one."""

    def __init__(self, kind: Kind) -> None:
        self.rules: list[Rule] = []
        self._kind = kind
        self._words: Sequence[Word] = ()
        self._left: tuple[Symbol, ...] = ()
        self._nodes: tuple[str, ...] = ()

    def add(self, words: Sequence[Word], locate: Locator, goes_on: bool = False) -> None:
        """The words end with a newline. If the statement `goes_on`, they begin with a bar."""
        self._words, self._locate = words, locate
        at = 0 if goes_on else self._left_side()
        while words[at][0] != "_NEWLINE":
            right, end = self._sequence(at + 1, 0)
            weight = 1.0
            if words[end][0] == "WEIGHT":
                weight, end = words[end][1], end + 1
            if words[end][0] not in ("_BAR", "_NEWLINE"):
                raise Unexpected(end)
            place = locate(at + 1 if end > at + 1 else at, end - 1)
            self.rules.append(Rule(self._left, right, weight, place, self._nodes))
            at = end

    def _left_side(self) -> int:
        words, at = self._words, 0
        self._left = self._nodes = ()
        while words[at][0] in _SYMBOLS:
            (symbol,), place = words[at][1], self._locate(at, at)
            is_blank = type(symbol) is AnyLabel  # On a left side, `_` can only be a name.
            self._left += (Nonterminal("_", place) if is_blank else type(symbol)(symbol.name, place),)
            nodes, at = self._node_names(at + 1)
            self._nodes += nodes
        if words[at][0] != "ARROW" or not self._left:
            raise Unexpected(at)
        return at

    def _sequence(self, at: int, depth: int) -> tuple[Items, int]:
        words = self._words
        items: list[Item] = []
        while True:
            terminal, value = words[at]
            if terminal in LABELS and self._kind != "string":
                value, at = self._applied(at, depth)
            elif terminal == "REGEX" and depth:
                self._require_shallow(depth + _depth(value), at)
                at += 1
            elif terminal in LABELS or terminal == "EPSILON":
                at += 1
            elif terminal in ("LPAR", "TOUCHING"):
                options, at = self._options(at, depth)
                value = (Group(options),)
            else:
                return tuple(items), at
            if words[at][0] in ("REPEAT", "COUNT"):
                value, at = self._repeated(value, at, depth)
            items += value

    def _repeated(self, items: Items, at: int, depth: int) -> tuple[Items, int]:
        while self._words[at][0] in ("REPEAT", "COUNT"):
            item = items[0] if len(items) == 1 else Group((items,))
            items = (Repeat(item, *self._words[at][1]),)
            if isinstance(item, Repeat):
                self._require_shallow(depth + _depth(items), at)
            at += 1
        return items, at

    def _options(self, at: int, depth: int) -> tuple[tuple[Items, ...], int]:
        """What stands between the bracket at this word and its partner."""
        self._require_shallow(depth + 1, at)
        options: list[Items] = []
        while not options or self._words[at][0] == "_BAR":
            option, at = self._sequence(at + 1, depth + 1)
            options.append(option)
        if self._words[at][0] != "RPAR":
            raise Unexpected(at)
        return tuple(options), at + 1

    def _applied(self, at: int, depth: int) -> tuple[Items, int]:
        """A label with its children, or with its nodes."""
        label: Any = self._words[at][1][0]
        if self._kind == "graph":
            nodes, at = self._node_names(at + 1)
            return (Hyperedge(label, nodes),), at
        if self._words[at + 1][0] != "TOUCHING":
            return (label,), at + 1
        options, at = self._options(at + 1, depth)
        children = options[0] if len(options) == 1 else (Group(options),)
        return (Branch(label, children) if children else label,), at

    def _node_names(self, at: int) -> tuple[tuple[str, ...], int]:
        words, end = self._words, at + 1
        if words[at][0] != "TOUCHING":
            return (), at
        while words[end][0] == "NAME":
            end += 1
        if words[end][0] != "RPAR":
            raise Unexpected(end, is_node=True)
        return tuple([symbol.name for _, (symbol,) in words[at + 1 : end]]), end + 1

    def _require_shallow(self, depth: int, at: int) -> None:
        if depth > limits.nesting:
            raise too_large("groups nest too deep", "nesting", self._locate(at, at))


def _depth(items: Items) -> int:
    """How deep brackets nest. In `x?*`, the second operator counts as a bracket."""
    deepest = 0
    for item in items:
        nests = (
            isinstance(item.item, Repeat) if isinstance(item, Repeat) else isinstance(item, Group | Branch)
        )
        deepest = max(deepest, nests + _depth(parts(item)))
    return deepest
