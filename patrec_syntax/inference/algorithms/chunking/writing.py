"""From a sketch to a grammar that people can read and that parses quickly."""

from collections.abc import Sequence

from patrec_syntax.grammar import Grammar
from patrec_syntax.inference.algorithms.chunking.sketch import (
    FIRST_TERMINAL,
    TOP,
    Sketch,
    heads,
    inlined,
    is_terminal,
    unused,
)
from patrec_syntax.regular.writing import nonterminal_names
from patrec_syntax.rules.expressions import Nonterminal, Primitive, Symbol
from patrec_syntax.rules.rule import Rule


def tidied(sketch: Sketch) -> Sketch:
    """The same language, without names that stand for one short thing, and with lists grouped one way."""
    for head in heads(sketch):
        only, *others = (rule for rule in sketch if rule[0] == head)
        uses = sum(rule[1:].count(head) for rule in sketch)
        if not others and head not in only[1:] and (uses == 1 or len(only) == 2):
            sketch = inlined(sketch, head)
    for head in heads(sketch):
        own = {rule for rule in sketch if rule[0] == head}
        joins = {rule for rule in own if len(rule) > 2 and rule[1] == rule[-1] == head}
        if joins:
            item = unused(sketch)
            lists = {head + item, *(rule[:-1] + item for rule in joins)}
            sketch = sketch - own | lists | {item + rule[1:] for rule in own - joins}
    return sketch


def grammar_of(sketch: Sketch, alphabet: Sequence[str], has_empty: bool = False) -> Grammar:
    """Unweighted, with the nonterminals named in the order in which they are first needed."""
    rights: dict[str, list[str]] = {}
    for rule in sorted(sketch, key=lambda rule: (len(rule) == 2, rule)):
        rights.setdefault(rule[0], []).append(rule[1:])
    rights[TOP] = rights.get(TOP, []) + [""] * has_empty
    order = [rights[TOP][0] if len(rights[TOP]) == 1 and rights[TOP][0] in rights else TOP]
    for head in order:
        order += [one for one in dict.fromkeys("".join(rights[head])) if one in rights and one not in order]
    names = dict(zip(order, nonterminal_names(len(order)), strict=True))

    def symbol(one: str) -> Symbol:
        return Primitive(alphabet[ord(one) - FIRST_TERMINAL]) if is_terminal(one) else Nonterminal(names[one])

    rules = [Rule(symbol(head), map(symbol, right)) for head in order for right in rights[head]]
    return Grammar(rules)
