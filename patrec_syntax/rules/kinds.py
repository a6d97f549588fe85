"""The three kinds of grammar, and the form that the rules of each must have."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, TypeAlias

from patrec_syntax.rules.diagnostics import GrammarError, error
from patrec_syntax.rules.expressions import (
    AnyLabel,
    AnyOf,
    Branch,
    Group,
    Hyperedge,
    Item,
    Nonterminal,
    Repeat,
    Symbol,
    parts,
)
from patrec_syntax.rules.rule import Rule

Kind: TypeAlias = Literal["string", "tree", "graph"]
KINDS: tuple[Kind, ...] = ("string", "tree", "graph")

_FOREIGN: dict[Kind, set[type]] = {
    "string": {Branch, Hyperedge, AnyLabel},
    "tree": {Hyperedge, AnyOf},
    "graph": {Branch, AnyOf, AnyLabel},
}


def require_form(rules: Sequence[Rule], kind: Kind) -> None:
    """Raises `GrammarError` at the first rule that a grammar of this kind cannot have."""
    ranks = {rule.head: len(rule.nodes) for rule in reversed(rules)}
    for rule in rules:
        items = list(_items(rule.right))
        if not _FOREIGN[kind].isdisjoint(map(type, items)) or (rule.nodes and kind != "graph"):
            raise error(
                "wrong-kind", f"this is no rule of a {kind} grammar", rule.place, "name the right kind"
            )
        if kind != "string" and len(rule.left) > 1:
            raise error("wrong-kind", f"a {kind} rule has one nonterminal on its left", rule.left[1].place)
        if kind == "tree":
            _require_tree(rule, items)
        elif kind == "graph":
            for edge in (Hyperedge(rule.left[0], rule.nodes), *items):
                _require_nodes(rule, edge, ranks)


def _items(items: Iterable[Item]) -> Iterator[Item]:
    """Each item and all that it holds, but for the label of a hyperedge."""
    for item in items:
        yield item
        if not isinstance(item, Hyperedge):
            yield from _items(parts(item))


def _require_tree(rule: Rule, items: list[Item]) -> None:
    if not _is_one_tree(rule.right):
        hint = 'put children in brackets that touch their parent, as in "f"(A B*)'
        raise error("not-one-tree", "the right side of a tree rule is exactly one tree", rule.place, hint)
    for item in items:
        if isinstance(item, Branch) and isinstance(item.label, Nonterminal):
            message = f"the nonterminal `{item.label.name}` stands for a whole tree, and takes no children"
            raise _at(item.label, rule, "not-one-tree", message, f'a label is quoted: "{item.label.name}"')


def _is_one_tree(items: Sequence[Item]) -> bool:
    if len(items) != 1 or isinstance(items[0], Repeat):
        return False
    return not isinstance(items[0], Group) or all(map(_is_one_tree, items[0].options))


def _require_nodes(rule: Rule, edge: Item, ranks: dict[str, int]) -> None:
    if isinstance(edge, Symbol):
        raise _at(edge, rule, "wrong-rank", f"`{edge.name}` must be a Hyperedge in a graph rule")
    if not isinstance(edge, Hyperedge):
        return
    name, rank = edge.label.name, len(edge.nodes)
    if not isinstance(edge.label, Nonterminal):
        if rank not in (1, 2):
            hint = f'"{name}"(a) labels a node, and "{name}"(a b) is an edge; the bracket touches the symbol'
            raise _at(edge.label, rule, "wrong-rank", f"a primitive is on 1 or 2 nodes, not {rank}", hint)
    elif rank != ranks.get(name, rank):
        message = (
            f"`{name}` is on {rank} node{'s' * (rank != 1)} here, but on {ranks[name]} in its first rule"
        )
        raise _at(edge.label, rule, "wrong-rank", message)
    elif len(set(edge.nodes)) < rank:
        hint = 'only a primitive can make a loop, as "e"(a a) does'
        raise _at(edge.label, rule, "repeated-node", f"the nodes of `{name}` must be distinct", hint)


def _at(symbol: Symbol, rule: Rule, code: str, message: str, hint: str | None = None) -> GrammarError:
    return error(code, message, symbol.place or rule.place, hint)
