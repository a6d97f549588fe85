"""Mixing a string grammar with a small background, so that every string has some probability."""

from collections.abc import Container, Iterable, Sequence

from patrec_syntax.grammar import Grammar
from patrec_syntax.inference.algorithms.weighting.reweighting import rebuilt
from patrec_syntax.regular.automaton import Automaton
from patrec_syntax.regular.corpus import Corpus
from patrec_syntax.regular.writing import one_of, rounded
from patrec_syntax.rules.expressions import Item, Nonterminal
from patrec_syntax.rules.rule import Rule

_LEAST_SHARE = 1e-4
_LARGEST_SHARE = 0.01


def smoothed(
    grammar: Grammar,
    samples: Iterable[Sequence[str]],
    alphabet: Iterable[str] = (),
    share: float | None = None,
) -> Grammar:
    """The grammar, or else any string at all, drawn symbol by symbol with the samples' frequencies.

    The alphabet is the grammar's and the samples' as well as `alphabet`. The background's `share` of the
    probability is by default that of one more sample, within bounds. The Chomsky type stays as it is.

    >>> print(smoothed(Grammar.from_text("S -> a b"), ["ab"]), end="")
    Start -> S [0.99] | Any [0.01]
    S -> "a" "b"
    Any -> /[ab]/ Any [0.3333] | ε [0.3333]
    """
    listed = list(samples)
    corpus = Corpus.of(listed, sorted({*grammar.primitives, *alphabet}.union(*listed)))
    share = share or background_share(corpus)
    start, anything = (unused(name, grammar.nonterminals) for name in ("Start", "Any"))
    top = [
        Rule(start, [Nonterminal(grammar.start)], rounded(1 - share)),
        Rule(start, [anything], rounded(share)),
    ]

    def mixed(on_left: bool) -> Grammar:
        rules = [*top, *grammar.rules, *_background_rules(background(corpus), anything, on_left)]
        return rebuilt(grammar, rules=rules, start=start, checks=(), examples=())

    right_linear = mixed(on_left=False)
    return right_linear if right_linear.chomsky_type == grammar.chomsky_type else mixed(on_left=True)


def background(corpus: Corpus) -> Automaton:
    """One state that reads every symbol of the alphabet, each counted once more than it was seen."""
    arcs = [(0, symbol, 0, count + 1) for symbol, count in enumerate(corpus.frequencies())]
    return Automaton.of(corpus.alphabet, arcs, [corpus.weights.sum() + 1]).normalized()


def background_share(corpus: Corpus) -> float:
    return min(max(1 / (float(corpus.weights.sum()) + 1), _LEAST_SHARE), _LARGEST_SHARE)


def _background_rules(unigram: Automaton, head: Nonterminal, on_left: bool) -> list[Rule]:
    by_weight: dict[float, list[str]] = {}
    for symbol, weight in zip(unigram.alphabet, unigram.weight.tolist(), strict=True):
        by_weight.setdefault(rounded(weight), []).append(symbol)
    rules = []
    for weight, symbols in by_weight.items():
        right: list[Item] = [head, one_of(symbols)] if on_left else [one_of(symbols), head]
        rules.append(Rule(head, right, weight))
    return [*rules, Rule(head, [], rounded(unigram.final[0]))]


def unused(name: str, taken: Container[str]) -> Nonterminal:
    """With as many primes as it takes."""
    while name in taken:
        name += "'"
    return Nonterminal(name)
