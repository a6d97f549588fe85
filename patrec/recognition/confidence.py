"""How much of the probability a reading or a class has."""

import math
from contextlib import suppress

import numpy as np

from patrec_syntax import Grammar, Nonterminal, OutOfBudget, Parse, Primitive, Rule

# In nats. Paths this far behind the winner change its share by about a millionth each.
_NEGLIGIBLE = 14.0
_RIVALS = 20
_BUDGET = 100_000


def log_likelihood(parse: Parse) -> float:
    """The log of the sum over all derivations, for Bayes' rule between grammars."""
    if not parse:
        return -math.inf
    close = _close_to(parse)
    return close.total() if _sums(close) else _sum_of_rivals(close, parse)


def reading_share(parse: Parse) -> float:
    """The share of the best reading, by whichever cuts it is spelled, among all that the grammar allows."""
    if parse.lattice.text is not None:
        return 1.0
    grammar, close = parse.grammar, _close_to(parse)
    if grammar.closed or not _sums(close):
        return math.exp(parse.logp - _sum_of_rivals(close, parse))
    # A derivation is a path with a tree over it, so the sum over both is the product of the two sums.
    only_this = Grammar(
        [Rule(Nonterminal("S"), map(Primitive, parse.symbols))], primitives=grammar.primitives
    )
    paths, trees = only_this.parse(close.lattice).total(), grammar.parse(parse.symbols).total()
    return min(1.0, math.exp(paths + trees - close.total()))


def _close_to(parse: Parse) -> Parse:
    """The same parse, without the arcs that cannot matter."""
    lattice = parse.lattice
    if parse.best is None or not lattice.logps.any():
        return parse
    behind = lattice.best_ahead()[0] - min(parse.logp, lattice.logps[parse.best.path].sum())
    return parse.grammar.parse(lattice.pruned(behind + _NEGLIGIBLE), budget=_BUDGET)


def _sums(parse: Parse) -> bool:
    """Whether the forest holds just the derivations that count, and their sum is finite."""
    grammar = parse.grammar
    return bool(parse) and grammar.parser.cover is grammar and not grammar.checks and parse.total() < math.inf


def _sum_of_rivals(close: Parse, winner: Parse) -> float:
    """The sum over the few best readings, each scored by its best derivation."""
    logps = [winner.logp]
    with suppress(OutOfBudget):
        for reading in close.iter_readings():
            if len(logps) > _RIVALS or reading.logp < winner.logp - _NEGLIGIBLE:
                break
            if reading.symbols != winner.symbols:
                logps.append(reading.logp)
    return float(np.logaddexp.reduce(logps))
