"""How much of the probability a reading or a class has."""

import math
from contextlib import suppress

import numpy as np

from patrec_syntax import Grammar, Lattice, Nonterminal, OutOfBudget, Parse, Primitive, Rule
from patrec_syntax.ctc.decoding import Decoding
from patrec_syntax.regular.automaton import Automaton
from patrec_syntax.regular.paths import lattice_total

BEAM = 14.0
"""In nats. A path this far behind the winner changes its share by about a millionth, and is left out."""
MODEL_BEAM = 9.0
"""A model's own probabilities are less exact than that, and one image should not wait for the compiler."""

_RIVALS = 20
_BUDGET = 100_000


def log_likelihood(parse: Parse, beam: float) -> float:
    """The log of the sum over all derivations, for Bayes' rule between grammars."""
    close = _close_to(parse, beam)
    total = close.rough_total()
    return _sum_of_rivals(close, parse) if total == math.inf else max(total, parse.logp)


def reading_share(parse: Parse, beam: float) -> float:
    """The share of the best reading, by whichever cuts it is spelled, among all that the grammar allows."""
    if parse.lattice.text is not None:
        return 1.0
    grammar, close = parse.grammar, _close_to(parse, beam)
    total = close.rough_total()
    if not math.isfinite(total):
        return math.exp(parse.logp - _sum_of_rivals(close, parse))
    if isinstance(close, Decoding):
        return math.exp(min(0.0, close.total_of(parse.symbols) - total))
    # A derivation is a path with a tree over it, so the sum over both is the product of the two sums.
    paths = _spelling(parse, close.lattice)
    if grammar.closed:  # A symmetric ring spells its reading from several starting points.
        paths -= _spelling(parse, Lattice.from_symbols(parse.symbols))
    return math.exp(min(0.0, paths + grammar.parse(parse.symbols).rough_total() - total))


def _spelling(parse: Parse, lattice: Lattice) -> float:
    """The log of the sum over the lattice's paths that spell the best reading."""
    grammar, symbols = parse.grammar, parse.symbols
    numbers = {name: number for number, name in enumerate(grammar.primitives)}
    steps = [(state, numbers[symbol], state + 1, 1.0) for state, symbol in enumerate(symbols)]
    chain = Automaton.of(grammar.primitives, steps, final=[0] * len(symbols) + [1])
    if (total := lattice_total(chain, grammar.parser.arcs_of(lattice, None))) is not None:
        return total
    # A very long reading is left to the chart, which visits only the states that can be reached.
    rule = Rule(Nonterminal("S"), map(Primitive, symbols))
    return Grammar([rule], primitives=grammar.primitives, closed=grammar.closed).parse(lattice).total()


def _close_to(parse: Parse, beam: float) -> Parse:
    """The same parse, without the arcs that cannot matter."""
    if isinstance(parse, Decoding):
        return parse if parse.sums_whole_readings or not parse else parse.nearby
    lattice = parse.lattice
    if parse.best is None or not lattice.logps.any():
        return parse
    behind = lattice.best_ahead()[0] - min(parse.logp, lattice.logps[parse.best.path].sum())
    return parse.grammar.parse(lattice.pruned(behind + beam), budget=_BUDGET)


def _sum_of_rivals(close: Parse, winner: Parse) -> float:
    """Where the sum diverges, that over the few best readings, each scored by its best derivation."""
    logps = [winner.logp]
    with suppress(OutOfBudget):
        for reading in close.iter_readings():
            if len(logps) > _RIVALS or reading.logp < winner.logp - BEAM:
                break
            if reading.symbols != winner.symbols:
                logps.append(reading.logp)
    return float(np.logaddexp.reduce(logps))
