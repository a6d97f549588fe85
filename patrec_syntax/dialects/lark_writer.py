"""Writing a grammar in Lark's notation, for Lark's default parser."""

from collections.abc import Iterable, Iterator

from patrec_syntax.dialects.exporting import Names, ascii_name, require_context_free, rules_by_name
from patrec_syntax.grammar import Grammar
from patrec_syntax.inputs.text import named_spaces
from patrec_syntax.notation.writer import character_class
from patrec_syntax.rules.expressions import OPERATORS, AnyOf, Group, Item, Primitive, Repeat, Symbol
from patrec_syntax.rules.rule import Rule
from patrec_syntax.trees.text import printable

_NOTHING = r"/[^\s\S]/"


def lark_text(grammar: Grammar) -> str:
    """Every token stays in the tree. Lark has no weights, so they become comments."""
    require_context_free(grammar, "Lark")
    return "\n".join(_Writer(grammar).lines()) + "\n"


class _Writer:
    def __init__(self, grammar: Grammar) -> None:
        self._grammar = grammar
        self._names = Names(grammar.nonterminals, ascii_name, ["start"] * (grammar.start != "start"))
        spaces = named_spaces(grammar.primitives)
        self._in_piece = r"\S" + (character_class(spaces)[1:-1] if spaces else "")

    def lines(self) -> Iterator[str]:
        if self._grammar.start != "start":
            yield f"?start: {self._names[self._grammar.start]}"
        for name, indices in rules_by_name(self._grammar).items():
            rules = map(self._grammar.rules.__getitem__, indices)
            yield f"!{self._names[name]}: " + "\n    | ".join(map(self._alternative, rules))
        yield f"\n%ignore /[^{self._in_piece}]+/"

    def _alternative(self, rule: Rule) -> str:
        return self._sequence(rule.right) + ("" if rule.weight == 1 else f"  // weight {rule.weight:g}")

    def _sequence(self, items: Iterable[Item]) -> str:
        return " ".join(map(self._item, items))

    def _item(self, item: Item) -> str:
        if isinstance(item, Primitive):
            return self._regex(_literal(item.name)) if self._grammar.whole_words else _string(item.name)
        if isinstance(item, AnyOf):
            return self._regex(character_class(item.names))
        if isinstance(item, Group):
            return "(" + " | ".join(map(self._sequence, item.options)) + ")" if item.options else _NOTHING
        if isinstance(item, Repeat):
            return self._repeat(item)
        if isinstance(item, Symbol) and item.name in self._grammar.nonterminals:
            return self._names[item.name]
        return _NOTHING

    def _repeat(self, repeat: Repeat) -> str:
        low, high, text = repeat.low, repeat.high, self._item(repeat.item)
        text = f"({text})" if isinstance(repeat.item, Repeat) else text
        if (low, high) in OPERATORS:
            return text + OPERATORS[low, high]
        if high is None:
            return f"{text}~{low} {text}*"
        return f"{text}~{low}" if low == high else f"{text}~{low}..{high}"

    def _regex(self, pattern: str) -> str:
        if self._grammar.whole_words:
            pattern = f"(?<![{self._in_piece}]){pattern}(?![{self._in_piece}])"
        return f"/{pattern}/"


def _string(text: str) -> str:
    # Lark reads a backslash beside a quote or another backslash wrongly in a string, but not in a regex.
    return f"/{_literal(text)}/" if "\\" in text else '"' + printable(text).replace('"', r"\"") + '"'


def _literal(text: str) -> str:
    return "".join(character_class(one) if one in "\\/[].^$*+?{}()|" else printable(one) for one in text)
