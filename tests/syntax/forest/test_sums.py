import math
import random

import pytest
from pytest import approx  # noqa: PT013

from patrec_base import InputError
from patrec_syntax import Edits, Grammar, Lattice, Rule
from tests.syntax import naive

pytestmark = pytest.mark.usefixtures("kernels")


@pytest.mark.parametrize("seed", range(40))
def test_expected_counts_are_the_gradient_of_the_total(seed):
    rng = random.Random(seed)
    grammar, _ = naive.plain_grammar(rng)
    rules = list({(rule.left, rule.right): rule for rule in grammar.rules}.values())
    lattice, _ = naive.random_lattice(rng)
    edits = rng.choice([None, Edits(2, 1, 1)])
    parse = Grammar(rules).parse(lattice, edits)
    counts = parse.expected_counts()
    assert parse or not counts.any()
    for index, rule in enumerate(rules if parse else []):
        nudged = [
            *rules[:index],
            Rule(rule.left, rule.right, rule.weight * math.exp(1e-6)),
            *rules[index + 1 :],
        ]
        slope = (Grammar(nudged).parse(lattice, edits).total() - parse.total()) / 1e-6
        assert counts[index] == approx(slope, abs=1e-4)


@pytest.mark.parametrize("seed", range(40))
def test_posteriors_are_shares_of_the_paths(seed):
    rng = random.Random(seed)
    grammar, twin = naive.plain_grammar(rng)
    lattice, arcs = naive.random_lattice(rng)
    masses, total = {}, 0.0
    for path, (string, score) in zip(naive.paths(arcs), naive.spelled(arcs), strict=True):
        mass = math.exp(score) * twin.total(string)
        total += mass
        for arc in path if mass else []:
            if arc[2]:
                masses[arc[:3]] = masses.get(arc[:3], 0.0) + mass
    assert grammar.parse(lattice).posteriors() == approx({arc: mass / total for arc, mass in masses.items()})


def test_counts_are_exact_beyond_any_float():
    parse = Grammar.from_text("S -> S S | a").parse("a" * 41)
    assert parse.count() == math.comb(80, 40) // 41
    assert parse.total() == approx(math.log(parse.count()))


@pytest.mark.parametrize(
    ("text", "string", "total"),
    [
        ("S -> S S [0.25] | ε [0.75]", "", 0.0),
        ("S -> S S [0.75] | ε [0.25]", "", math.log(1 / 3)),
        ("S -> S S [0.5] | ε [0.5]", "", 0.0),
        ("S -> S S [0.6] | ε [0.6]", "", math.inf),
        ("S -> S | a", "a", math.inf),
        ("S -> A [4] | a\nA -> S [0.25]", "a", math.inf),
        ("S -> S [0.999999] | a", "a", math.log(1e6)),
        ('S -> A* "a"\nA -> ε [0.5]', "a", math.log(2)),
    ],
)
def test_cycles_sum_to_their_least_solution(text, string, total):
    parse = Grammar.from_text(text).parse(string)
    assert parse.count() == math.inf
    assert parse.total() == approx(total, abs=1e-6)


def test_a_diverging_sum_has_no_probabilities():
    with pytest.raises(InputError, match="diverges"):
        Grammar.from_text("S -> S | a").parse("a").expected_counts()


def test_nothing_underflows():
    grammar = Grammar.from_text("S -> a S [1e-200] | b S [1e-200] | S [0.5] | ε")
    parse = grammar.parse(Lattice.from_probs([[1e-300, 3e-300]] * 20, "ab"))
    assert parse.total() == approx(20 * (math.log(8) - 500 * math.log(10)) + math.log(2))
    assert parse.posteriors()[7, 8, "b"] == approx(0.75)
    assert parse.expected_counts() == approx([5, 15, 21, 1])
