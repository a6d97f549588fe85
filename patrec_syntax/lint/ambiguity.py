"""Reporting ambiguity as Bison does: one input, and two trees for it."""

import math
from itertools import zip_longest
from textwrap import indent

from lark import Tree

from patrec_syntax.budget import Budget
from patrec_syntax.grammar import Grammar
from patrec_syntax.inputs.trees import from_brackets
from patrec_syntax.lint.diagrams import Pattern
from patrec_syntax.lint.search import find_ambiguity
from patrec_syntax.parsing.derivation import Derivation
from patrec_syntax.rules.diagnostics import Diagnostic, display_width
from patrec_syntax.rules.rule import Rule
from patrec_syntax.strings.network import Network, build_network
from patrec_syntax.trees.strings import bracket_grammar, stand_ins
from patrec_syntax.trees.text import printable, to_outline
from patrec_syntax.trees.tree import Node, walk

_STEPS = 200_000
_STEPS_PER_STATE = 20
_WIDEST_PAIR = 100


def ambiguity(grammar: Grammar) -> tuple[list[Diagnostic], int | None]:
    """A warning if an input with two trees is found, and the length up to which none has two.

    The length is None if no input at all has two. Check digits and starting points play no part.
    """
    if grammar.kind == "graph":
        return [], 0  # Any symmetry gives a graph several derivations, so nearly every grammar would warn.
    if grammar.kind == "string":
        symbols, cleared = _ambiguous_string(grammar)
        return [] if symbols is None else [_warning(grammar, symbols, " ".join(symbols))], cleared
    symbols, cleared = _ambiguous_string(bracket_grammar(grammar))
    if symbols is not None:
        tree = from_brackets(symbols)
        return [_warning(grammar, tree, str(tree))], 0
    # Two regexes may share a label that was not tried.
    return [], 0 if len(stand_ins(grammar).keys() - {""}) > 1 else cleared and cleared // 2


def _ambiguous_string(grammar: Grammar) -> tuple[list[str] | None, int | None]:
    primitives = list(grammar.primitives)
    network = build_network(grammar.rules, grammar.start, primitives, False, grammar.nonterminals)
    finding = find_ambiguity(network, Budget(_STEPS + _STEPS_PER_STATE * len(network.owner)))
    return None if finding.pattern is None else _spelled(
        finding.pattern, network, primitives
    ), finding.cleared


def _spelled(pattern: Pattern, network: Network, primitives: list[str]) -> list[str]:
    """One string that fits the pattern, in letters and digits wherever there is a choice."""
    legible = sorted(
        zip(primitives, network.terminal_of, strict=True), key=lambda pair: not pair[0].isalnum()
    )
    return [next(name for name, terminal in legible if bits >> terminal & 1) for bits in pattern]


def _warning(grammar: Grammar, pattern: object, text: str) -> Diagnostic:
    parse = Grammar(grammar.rules, grammar.start, kind=grammar.kind, allow_undefined=True).parse(pattern)
    first, second = parse.derivations(2)
    count = parse.count()
    subject = f"`{printable(text)}`" if text else "the empty string"
    message = (
        f"the grammar is ambiguous: {subject} has {'infinitely many' if count == math.inf else count} trees"
    )
    lead = "a cycle of rules consumes no input; two of the trees are" if count == math.inf else "compare"
    trees = _side_by_side(to_outline(first.tree), to_outline(second.tree))
    hint = f"{lead}\n{indent(trees, '  ')}"
    return Diagnostic("ambiguous", message, _parting_rule(first, second).place, hint, "warning")


def _parting_rule(first: Derivation, second: Derivation) -> Rule:
    """The second tree's rule at the highest, leftmost node where the two differ."""
    ours, theirs = ([node for _, node in walk(one.tree) if isinstance(node, Tree)] for one in (first, second))
    # The steps of a leftmost derivation follow the nodes of its tree, parents first.
    nodes = zip(ours, theirs, second.steps, strict=False)
    return next(step.rule for one, other, step in nodes if _shape(one) != _shape(other))


def _shape(node: Tree[Node]) -> list[object]:
    """The node's children, each with the number of primitives that it covers."""
    return [
        (child.data, sum(not isinstance(part, Tree) for _, part in walk(child)))
        if isinstance(child, Tree)
        else child
        for child in node.children
    ]


def _side_by_side(left: str, right: str) -> str:
    """Two blocks of text, one above the other if they are too wide."""
    widths = [max(map(display_width, block.split("\n"))) for block in (left, right)]
    if sum(widths) > _WIDEST_PAIR:
        return f"{left}\nand\n{right}"
    rows = zip_longest(left.split("\n"), ["and"], right.split("\n"), fillvalue="")
    return "\n".join(
        f"{ours}{' ' * (widths[0] - display_width(ours))}{word:^9}{theirs}".rstrip()
        for ours, word, theirs in rows
    )
