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
    distinct_items,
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


def kind_shown(rules: Sequence[Rule], items: Sequence[Item]) -> Kind:
    """The kind whose own forms the rules use. `items` are all that they hold."""
    forms = set(map(type, items))
    if Hyperedge in forms or any(rule.nodes for rule in rules):
        return "graph"
    return "tree" if forms & {Branch, AnyLabel} else "string"


def require_form(rules: Sequence[Rule], items: Sequence[Item], kind: Kind) -> None:
    """Raises `GrammarError` at a rule that this kind cannot have. `items` are all that the rules hold."""
    has_foreign = not _FOREIGN[kind].isdisjoint(map(type, items))
    ranks = {rule.head: len(rule.nodes) for rule in reversed(rules)} if kind == "graph" else {}
    for rule in rules:
        is_foreign = has_foreign and not _FOREIGN[kind].isdisjoint(map(type, distinct_items(rule.right)))
        if is_foreign or (rule.nodes and kind != "graph"):
            raise error("wrong-kind", f"this is no rule of a {kind} grammar", rule.place)
        if kind != "string" and len(rule.left) > 1:
            raise _at(rule.left[1], rule, "wrong-kind", f"a {kind} rule has one nonterminal on its left")
        if kind == "tree" and not _is_one_tree(rule.right):
            hint = 'put children in brackets that touch their parent, as in "f"(A B*)'
            raise error("not-one-tree", "the right side of a tree rule is exactly one tree", rule.place, hint)
        if kind == "graph":
            for edge in (Hyperedge(rule.left[0], rule.nodes), *_edges(rule.right)):
                _require_nodes(rule, edge, ranks)
    for item in items if kind == "tree" else ():
        if isinstance(item, Branch) and isinstance(item.label, Nonterminal):
            message = f"the nonterminal `{item.label.name}` stands for a whole tree, and takes no children"
            raise error("not-one-tree", message, item.label.place, f'a label is quoted: "{item.label.name}"')


def _edges(items: Iterable[Item]) -> Iterator[Symbol | Hyperedge]:
    for item in items:
        yield from [item] if isinstance(item, Symbol | Hyperedge) else _edges(parts(item))


def _is_one_tree(items: Sequence[Item]) -> bool:
    if len(items) != 1 or isinstance(items[0], Repeat):
        return False
    return not isinstance(items[0], Group) or all(map(_is_one_tree, items[0].options))


def _require_nodes(rule: Rule, edge: Symbol | Hyperedge, ranks: dict[str, int]) -> None:
    if isinstance(edge, Symbol):
        raise _at(edge, rule, "wrong-rank", f"`{edge.name}` must be a Hyperedge in a graph rule")
    name, rank = edge.label.name, len(edge.nodes)
    if not isinstance(edge.label, Nonterminal):
        if rank not in (1, 2):
            hint = f'"{name}"(a) labels a node, and "{name}"(a b) is an edge; the bracket touches the symbol'
            raise _at(edge.label, rule, "wrong-rank", f"a primitive is on 1 or 2 nodes, not {rank}", hint)
    elif rank != ranks.get(name, rank):
        message = (
            f"`{name}` is on {rank} node{'s' * (rank != 1)} here, but on {ranks[name]} in its first rule"
        )
        hint = f"the bracket with its nodes touches the symbol: {name}(…)"
        raise _at(edge.label, rule, "wrong-rank", message, None if rank else hint)
    elif len(set(edge.nodes)) < rank:
        hint = 'only a primitive can make a loop, as "e"(a a) does'
        raise _at(edge.label, rule, "repeated-node", f"the nodes of `{name}` must be distinct", hint)


def _at(symbol: Symbol, rule: Rule, code: str, message: str, hint: str | None = None) -> GrammarError:
    return error(code, message, symbol.place or rule.place, hint)
