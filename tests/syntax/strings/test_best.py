"""The best derivation by way of finite automata and bounds, against the whole chart."""

import math
import random

import numpy as np
import pytest
from pytest import approx  # noqa: PT013

import patrec
from patrec_syntax import Edits, Grammar, GrammarError, Lattice
from patrec_syntax.forest.sums import inside
from patrec_syntax.strings import best, parser
from patrec_syntax.strings.earley import chart
from patrec_syntax.strings.earley.records import WORK
from tests.syntax import naive

BRACKETS = 'S -> "(" S ")" S [0.3] | "[" S "]" S [0.2] | "a" S [0.3] | ε [0.2]'


def by_chart(grammar, x, edits):
    parser = grammar.parser
    arcs = parser.prepare(x, edits)
    found = chart.fill(parser.tables(edits), parser.kernel_input(arcs)).best()
    return found and parser.derivation(arcs, *found)


def noise(length, alphabet, seed=0):
    return np.random.default_rng(seed).dirichlet(np.ones(len(alphabet)), length)


def linear_grammar(rng):
    side, lines = rng.choice([1, -1]), []
    for left in "SABC" * 4:
        right = [rng.choice(["a", "b", "a b", ""]), rng.choice([*"SABC", ""])][::side]
        lines.append(f"{left} -> {' '.join(right)} [{rng.uniform(0.1, 1):.4f}]")
    return Grammar.from_text("\n".join(lines))


def gaining_grammar(rng):
    rules = naive.plain_grammar(rng)[0].rules
    text = "\n".join(f"{str(rule).split('[')[0]} [{rng.uniform(0.2, 1.6):.4f}]" for rule in rules)
    try:
        grammar = Grammar.from_text(text)
    except GrammarError:
        return gaining_grammar(rng)
    return grammar


MAKERS = {
    "plain": lambda rng: naive.plain_grammar(rng)[0],
    "regex": lambda rng: naive.regex_grammar(rng)[0],
    "linear": linear_grammar,
    "gaining": gaining_grammar,
    "brackets": lambda _: Grammar.from_text(BRACKETS.replace('"a"', '"b"').replace('"("', '"a"')),
}


@pytest.fixture
def work(monkeypatch):
    """The work of each chart that is filled."""
    done, fill = [], chart.fill

    def counted(*arguments, **options):
        filled = fill(*arguments, **options)
        done.append(int(filled.nodes.counts[WORK]))
        return filled

    for module in (chart, best, parser):
        monkeypatch.setattr(module, "fill", counted)
    return done


@pytest.mark.parametrize("rooms", [(), (30,), best._ROOMS])
@pytest.mark.parametrize("kind", MAKERS)
def test_the_best_derivation_is_the_charts(kernels, monkeypatch, kind, rooms):
    monkeypatch.setattr(best, "_ROOMS", rooms or (0,))
    for seed in range(12):
        rng = random.Random(seed)
        grammar = MAKERS[kind](rng)
        costs = [{symbol: rng.choice([rng.uniform(2, 4), math.inf]) for symbol in "ab]"} for _ in range(3)]
        for edits in (None, Edits(*costs)):
            lattice, _ = naive.random_lattice(rng, rng.randint(1, 6))
            try:
                expected = by_chart(grammar, lattice, edits)
            except GrammarError:
                with pytest.raises(GrammarError):
                    grammar.parse(lattice, edits)
                continue
            parse = grammar.parse(lattice, edits)
            assert parse.logp == approx(expected.logp if expected else -math.inf)
            if expected:
                first, *rest = parse.derivations(2)
                assert not any(np.array_equal(first.events, other.events) for other in rest)
                if not rest or rest[0].logp < first.logp - 1e-9:
                    assert first.events.tolist() == expected.events.tolist()


def test_the_sum_over_a_lattice_under_a_regular_grammar_is_the_forests(kernels):
    for seed in range(40):
        rng = random.Random(seed)
        grammar, (lattice, _) = linear_grammar(rng), naive.random_lattice(rng, rng.randint(1, 6))
        if parse := grammar.parse(lattice):
            forest = grammar.parser.forest(parse.best.arcs)
            assert parse.total() == approx(inside(forest)[forest.goal])


def test_skipped_arcs_and_insertions_lie_where_the_chart_puts_them(kernels):
    grammar = Grammar.from_text('S -> A B "c" B\nA -> "a"\nB -> "b"')
    for symbols in ([None, "b", None, None, "b", None], [None, None], ["a", None, "c"]):
        lattice = Lattice.from_arcs((at, at + 1, symbol, -1) for at, symbol in enumerate(symbols))
        expected = by_chart(grammar, lattice, Edits())
        assert grammar.parse(lattice, Edits()).best.events.tolist() == expected.events.tolist()


@pytest.mark.parametrize("text", [patrec.grammar("arithmetic").to_text(), BRACKETS], ids=["sums", "brackets"])
def test_nested_noise(text):
    grammar = Grammar.from_text(text)
    for seed in range(3):
        lattice = Lattice.from_probs(noise(25, grammar.primitives, seed), grammar.primitives)
        parse, expected = grammar.parse(lattice), by_chart(grammar, lattice, None)
        assert (parse.logp, parse.tree, parse.leaves) == (
            approx(expected.logp),
            expected.tree,
            expected.leaves,
        )


def test_long_noise_under_arithmetic_needs_no_chart_of_the_lattice(work):
    grammar = patrec.grammar("arithmetic")
    assert grammar.parse(Lattice.from_probs(noise(300, grammar.primitives), grammar.primitives))
    assert sum(work) < 400 * 300


@pytest.mark.parametrize("fault", ["(]", "?"])
def test_repair_under_a_weighted_grammar_takes_linear_work(work, fault):
    def spent(repeats):
        work.clear()
        half = "(a[a([([([([([([a])])])])])])])a" * repeats
        assert len(Grammar.from_text(BRACKETS).parse(half + fault + half, edits=True).edits) == 1
        return sum(work)

    assert spent(16) <= 2.5 * spent(8)
