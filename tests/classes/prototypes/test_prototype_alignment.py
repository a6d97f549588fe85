"""The alignment kernel against the general parser, and shortlists against sorting."""

import numpy as np
import pytest

from patrec.classes.prototypes.alignment import INSERTED, Prices, align
from patrec.classes.prototypes.branches import Branch, lattice_of
from patrec.classes.prototypes.shortlists import shortlist
from patrec.classes.prototypes.texts import edits_text
from patrec_syntax import Grammar

STRAYS = {"x": 0.7, "y": 1.3}
INSERTION = 1.1


def random_branch(number, random):
    symbols, spans, steps = random.integers(1, [6, 4, 9])
    reading = random.exponential(2, (symbols, spans, steps))
    reading[random.random(reading.shape) < 0.2] = np.inf
    names = [f"{number}.{symbol}" for symbol in range(symbols)]
    return Branch(
        str(number), random.exponential(2), names, reading, random.choice(list(STRAYS), steps).tolist()
    )


def prices_of(branch):
    return Prices(branch.reading, INSERTION, np.array([STRAYS[stray] for stray in branch.strays]))


def test_the_best_alignment_is_the_best_parse(kernels):
    random = np.random.default_rng(0)
    for _ in range(60):
        branches = [random_branch(number, random) for number in range(random.integers(1, 4))]
        options = [" ".join(f'"{name}"' for name in [one.whole, *one.symbols]) for one in branches]
        grammar = Grammar.from_text(
            "\n".join([*edits_text(INSERTION, STRAYS), "S -> " + " | ".join(options)])
        )
        lattice, owners = lattice_of(branches)
        parse = grammar.parse(lattice, edits=True)
        costs = [branch.entry + align(prices_of(branch)).cost for branch in branches]
        assert parse.logp == pytest.approx(-min(costs))
        assert set(owners[parse.best.path]) == {np.argmin(costs)}


def test_the_spans_add_up_to_the_cost(kernels):
    random = np.random.default_rng(1)
    for _ in range(100):
        prices = prices_of(random_branch(0, random))
        cost, spans = align(prices)
        read = [(symbol, start, end) for symbol, (start, end) in enumerate(spans) if start != INSERTED]
        steps = [step for _, start, end in read for step in range(start, end)]
        assert steps == sorted(set(steps))
        total = sum(prices.reading[symbol, end - start - 1, start] for symbol, start, end in read)
        total += INSERTION * (len(spans) - len(read)) + np.delete(prices.deletions, steps).sum()
        assert cost == pytest.approx(total)


def test_a_shortlist_has_the_best_prototypes_and_the_best_classes():
    random = np.random.default_rng(2)
    for _ in range(50):
        costs, owners = random.random(40), random.integers(0, 8, 40)
        costs[random.random(40) < random.random()] = np.inf
        ranked = sorted(np.isfinite(costs).nonzero()[0], key=costs.__getitem__)
        leaders = {}
        for place in ranked:
            leaders.setdefault(owners[place], place)
        assert set(shortlist(costs, owners, 3, 5)) == {*ranked[:3], *list(leaders.values())[:5]}
