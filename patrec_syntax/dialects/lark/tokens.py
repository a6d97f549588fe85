"""Parsing plain text by Lark's rules over tokens, and shaping the tree with Lark's own callbacks."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from lark import Token
from lark.grammar import Rule as LarkRule
from lark.parse_tree_builder import ParseTreeBuilder

from patrec_base import Array
from patrec_syntax.dialects.lark.definition import Definition
from patrec_syntax.dialects.lark.lexer import Lexer
from patrec_syntax.grammar import Grammar
from patrec_syntax.inputs.lattice import SKIP
from patrec_syntax.parsing.derivation import Derivation
from patrec_syntax.parsing.events import CLOSE, KIND_BITS, KIND_MASK, OPEN, READ, TAIL
from patrec_syntax.parsing.failure import Failure
from patrec_syntax.parsing.result import Parse
from patrec_syntax.rules.diagnostics import GrammarError
from patrec_syntax.rules.expressions import Nonterminal, Primitive
from patrec_syntax.rules.rule import Rule
from patrec_syntax.trees.tree import ParseTree

_FOUND = re.compile(r"\w{1,40}|.", re.DOTALL)
_REPETITION = re.compile(r"^__(.+)_(?:star|plus)_\d+$")
"""How Lark names the helper for a repetition, after the rule that has it."""


class TokenParser:
    """Its parses are scored by Lark's priorities, only to choose among the trees of one text."""

    def __init__(self, definition: Definition) -> None:
        self._definition = definition
        self._symbols = _symbols(definition)
        self._lexer = Lexer(definition, tuple(self._symbols.values()))
        builder: Any = ParseTreeBuilder(definition.rules, ParseTree, maybe_placeholders=True)  # type: ignore[no-untyped-call]
        callbacks = builder.create_callback()
        self._callbacks = [callbacks[rule] for rule in definition.rules]
        priorities = list(map(self._priority, definition.rules))
        scale = max(map(abs, priorities)) or 1
        try:
            self.grammar = self._weighted([math.exp(priority / scale) for priority in priorities])
        except GrammarError:  # Priority can grow without end round a cycle, so it cannot choose.
            self.grammar = self._weighted([1.0] * len(priorities))

    def parse(self, text: str) -> Parse:
        return self.grammar.parse(self._lexer.lattice(text))

    def failure(self, text: str, fault: Failure) -> Failure:
        """The failure of a parse, moved on past what is ignored, and naming the text that stands there."""
        if fault.position is None:
            return fault
        position = max(self._lexer.past_ignored(text, fault.position))
        found = _FOUND.match(text, position)
        end = found.end() if found else position
        return Failure.at(position, end, found and found[0], fault.expected, fault.could_end)

    def matches(self, derivation: Derivation) -> tuple[list[str], Array]:
        """The terminal of each token, and the token's span in the text."""
        lattice, names = derivation.arcs.lattice, self._definition.used
        arcs = derivation.path[lattice.labels[derivation.path] != SKIP]
        return [names[label] for label in lattice.labels[arcs].tolist()], lattice.spans[arcs]

    def tree(self, derivation: Derivation, tokens: Iterator[Token]) -> Any:
        """What Lark would build. Under `?start`, that can be a token."""
        events, callbacks = derivation.events, self._callbacks
        reads = [*(derivation.arcs.primitive != SKIP).tolist(), False]  # One more arc reads the end.
        children: list[Any] = []
        # Each open node's children so far, with its rule if it waits only for its last child.
        parents: list[tuple[list[Any], int | None]] = []
        for kind, index in zip((events & KIND_MASK).tolist(), (events >> KIND_BITS).tolist(), strict=True):
            if kind == READ and reads[index]:
                children.append(next(tokens))
            elif kind in (OPEN, TAIL):
                parents.append((children, index if kind == TAIL else None))
                children = []
            elif kind == CLOSE:
                while index is not None:
                    node = callbacks[index](children)
                    children, index = parents.pop()
                    children.append(node)
        return children[0]

    def _priority(self, rule: LarkRule) -> int:
        terminals = self._definition.terminals
        own = sum(terminals[symbol.name].priority for symbol in rule.expansion if symbol.name in terminals)
        return own + (rule.options.priority or 0)

    def _weighted(self, weights: list[float]) -> Grammar:
        primitives = {name: Primitive(symbol) for name, symbol in self._symbols.items()}
        rules = []
        for (left, right), weight in zip(self._definition.productions, weights, strict=True):
            place = self._definition.place(_REPETITION.sub(r"\1", left))
            symbols = [primitives.get(name) or Nonterminal(name) for name in right]
            rules.append(Rule(Nonterminal(left, place), symbols, weight, place))
        return Grammar(rules, self._definition.start, allow_undefined=True)


def _symbols(definition: Definition) -> dict[str, str]:
    """What messages call each terminal: its text if that is fixed, or else its name, or else its regex."""
    symbols = {}
    for name in definition.used:
        pattern = definition.terminals[name].pattern
        unnamed = pattern.raw if name.startswith("__") else None
        symbols[name] = pattern.value if pattern.type == "str" else str(unnamed or name)
    uses = Counter([*symbols.values(), *symbols])
    return {name: symbol if uses[symbol] == 1 else name for name, symbol in symbols.items()}
