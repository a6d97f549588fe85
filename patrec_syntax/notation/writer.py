"""Writing a grammar in patrec's notation, in the standard style."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import groupby
from typing import TYPE_CHECKING

from patrec_syntax.inputs.edits import Edits
from patrec_syntax.rules.expressions import (
    OPERATORS,
    AnyLabel,
    AnyOf,
    Branch,
    Group,
    Hyperedge,
    Item,
    Nonterminal,
    Primitive,
    Repeat,
)
from patrec_syntax.rules.rule import Rule
from patrec_syntax.trees.text import printable

if TYPE_CHECKING:
    from patrec_syntax.grammar import Grammar

_BARE = re.compile(r"(?![εϵɛ𝜀]$)\w+'*")
_LINE_WIDTH = 100


def grammar_text(grammar: "Grammar") -> str:
    # A declared primitive may be written bare, so a nonterminal of the same name cannot.
    taken = {*grammar.declared, *["_"] * (grammar.kind == "tree")}
    lines = [f"# {printable(line)}".rstrip() for line in grammar.comment.splitlines()]
    lines += _directives(grammar, taken)
    for (left, nodes), rules in groupby(grammar.rules, key=lambda rule: (rule.left, rule.nodes)):
        options = [_alternative(rule, taken) for rule in rules]
        lines.append(alternatives_text(sequence_text(left, taken) + _nodes(nodes), options))
    return "\n".join(lines) + "\n"


def alternatives_text(head: str, options: list[str]) -> str:
    """The rules of one left side: on one line if they fit, and else one to a line."""
    line = f"{head} -> {' | '.join(options)}"
    return line if len(line) <= _LINE_WIDTH else f"{head} -> " + "\n    | ".join(options)


def rule_text(rule: Rule) -> str:
    return f"{sequence_text(rule.left)}{_nodes(rule.nodes)} -> {_alternative(rule, ())}"


def sequence_text(items: Iterable[Item], taken: Collection[str] = ()) -> str:
    """`taken` holds the names that must go in angle brackets to be nonterminals."""
    return " ".join(_item(item, taken) for item in items) or "ε"


@lru_cache(1 << 16)
def quoted(name: str) -> str:
    """A primitive as the notation writes it."""
    if not name.isprintable():
        return '$"' + printable(re.sub(r'[\\"]', r"\\\g<0>", name)) + '"'
    return '"' + re.sub(r"""\\(?=[\\"'“”„‘’‚]|$)|["]""", r"\\\g<0>", name) + '"'


def _alternative(rule: Rule, taken: Collection[str]) -> str:
    return sequence_text(rule.right, taken) + ("" if rule.weight == 1 else f" [{_number(rule.weight)}]")


def _item(item: Item, taken: Collection[str]) -> str:
    if isinstance(item, Primitive):
        return quoted(item.name)
    if isinstance(item, AnyLabel):
        regex = re.sub(r"(\\.)|/|^ ", lambda found: found[1] or f"\\{found[0]}", item.name)
        return f"/{regex}/" if regex else "_"
    if isinstance(item, Branch):
        return f"{_item(item.label, taken)}({sequence_text(item.children, taken)})"
    if isinstance(item, Hyperedge):
        return _item(item.label, taken) + _nodes(item.nodes)
    if isinstance(item, AnyOf):
        return _regex(item.names)
    if isinstance(item, Group) and not item.options:
        return _regex(())
    if isinstance(item, Group):
        return "(" + " | ".join(sequence_text(option, taken) for option in item.options) + ")"
    if isinstance(item, Repeat):
        bounds = item.low if item.low == item.high else f"{item.low},{'' if item.high is None else item.high}"
        return _item(item.item, taken) + OPERATORS.get((item.low, item.high), f"{{{bounds}}}")
    if _BARE.fullmatch(item.name) and item.name not in taken:
        return item.name
    name = re.sub(r"[\\<>]", r"\\\g<0>", item.name)
    if name.isprintable() and name == name.strip():
        return f"<{name}>"
    return "$<" + printable(name).replace(" ", r"\x20") + ">"


def _nodes(nodes: tuple[str, ...]) -> str:
    return f"({' '.join(nodes)})" if nodes else ""


def _regex(names: Sequence[str]) -> str:
    return f"/{character_class(names)}/"


@lru_cache(1 << 8)
def character_class(names: Sequence[str]) -> str:
    """A regex for any one of some sorted characters."""
    parts = []
    for _, pairs in groupby(enumerate(names), key=lambda pair: ord(pair[1]) - pair[0]):
        run = [name for _, name in pairs]
        parts += [*map(_escaped, run)] if len(run) < 3 else [_escaped(run[0]), "-", _escaped(run[-1])]
    return f"[{''.join(parts)}]" if parts else r"[^\s\S]"


def _escaped(character: str) -> str:
    return f"\\{character}" if character in "\\/[]^-" else printable(character)


def _number(value: float) -> str:
    return repr(value).removesuffix(".0")


def _directives(grammar: "Grammar", taken: Collection[str]) -> Iterator[str]:
    if grammar.kind != "string":
        yield f"%kind {grammar.kind}"
    if grammar.rules[0].left != (Nonterminal(grammar.start),):
        yield f"%start {_item(Nonterminal(grammar.start), taken)}"
    if grammar.declared or not grammar.primitives:  # With neither, the file would be in textbook style.
        yield " ".join(["%primitives", *map(quoted, grammar.declared)])
    if grammar.is_partial:
        yield "%partial"
    if grammar.whole_words:
        yield "%words"
    if grammar.closed:
        yield "%closed"
    if grammar.edits:
        yield from _costs(grammar.edits)
    for check in grammar.checks:
        part = "" if check.nonterminal is None else " " + _item(Nonterminal(check.nonterminal), taken)
        yield f"%check {check.name}{part}"
    for accepted, examples in groupby(grammar.examples, key=lambda example: example.accepted):
        yield " ".join(
            ["%accept" if accepted else "%reject", *(quoted(example.text) for example in examples)]
        )


def _costs(edits: Edits) -> Iterator[str]:
    for kind, costs in vars(edits).items():
        for key, cost in (costs if isinstance(costs, Mapping) else {None: costs}).items():
            symbols = () if key is None else key if isinstance(key, tuple) else (key,)
            yield " ".join(["%edits", kind, *map(quoted, symbols), _number(cost)])
