"""A finite language written out, one rule a string, and read back."""

from patrec_base import collector_paused
from patrec_syntax.grammar import Grammar
from patrec_syntax.inputs.edits import Edits
from patrec_syntax.regular.corpus import Corpus
from patrec_syntax.regular.writing import rounded
from patrec_syntax.rules.expressions import Nonterminal, Primitive
from patrec_syntax.rules.rule import Rule


def listing(corpus: Corpus, edits: Edits, comment: str = "") -> Grammar:
    """Each string weighs its share of the corpus."""
    start, primitives = Nonterminal("S"), {name: Primitive(name) for name in corpus.alphabet}
    shares = (corpus.weights / corpus.weights.sum()).tolist()
    with collector_paused():
        rules = [
            Rule(start, [primitives[name] for name in string], rounded(share))
            for string, share in zip(corpus, shares, strict=True)
        ]
        return Grammar(rules, edits=edits, comment=comment)


def listed(grammar: Grammar) -> Corpus | None:
    """The strings and their weights, if the grammar only lists strings."""
    if grammar.chomsky_type < 3 or grammar.closed or grammar.checks or len(grammar.nonterminals) > 1:
        return None
    strings = [[item.name for item in rule.right if isinstance(item, Primitive)] for rule in grammar.rules]
    if sum(map(len, strings)) < sum(len(rule.right) for rule in grammar.rules):
        return None
    return Corpus.of(strings).weighted([rule.weight for rule in grammar.rules])
