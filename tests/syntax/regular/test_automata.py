import math
from collections import Counter
from itertools import product

import numpy as np
import pytest

from patrec_base import InputError
from patrec_syntax import Grammar, Lattice
from patrec_syntax.regular.automaton import JUMP, Automaton, mixture
from patrec_syntax.regular.corpus import Corpus
from patrec_syntax.regular.reading import automaton_of
from patrec_syntax.regular.writing import grammar_of

STRINGS = [string for length in range(4) for string in product("ab", repeat=length)]


def random_automaton(seed):
    random = np.random.default_rng(seed)
    states = int(random.integers(1, 6))
    rank = random.permutation(states)
    arcs = []
    for _ in range(random.integers(1, 4 * states)):
        source, target, symbol = *random.integers(states, size=2), random.integers(JUMP, 2)
        if symbol != JUMP or rank[source] < rank[target]:
            arcs.append((source, symbol, target, random.choice([0.25, 0.5, 1, 1, 2])))
    return Automaton.of("ab", arcs, random.choice([0, 0.5, 1], states))


def paths(automaton, string, state=0):
    """Each path as its weight, its arcs and its last state."""
    if not string and automaton.final[state]:
        yield automaton.final[state], (), state
    for arc in (automaton.source == state).nonzero()[0]:
        reads = automaton.symbol[arc] != JUMP
        if not reads or string[:1] == (automaton.alphabet[automaton.symbol[arc]],):
            for weight, arcs, last in paths(automaton, string[int(reads) :], automaton.target[arc]):
                yield automaton.weight[arc] * weight, (arc, *arcs), last


def forest_total(parse):
    return float(np.logaddexp.reduce([-np.inf, *(found.logp for found in parse.derivations(10_000))]))


def test_totals_bests_and_counts_are_those_of_all_paths(kernels):
    weights = np.linspace(-1, 2, len(STRINGS))
    corpus = Corpus.of(STRINGS).weighted(weights)
    for seed in range(40):
        automaton = random_automaton(seed)
        totals, bests, arcs, final = [], [], np.zeros(len(automaton.source)), np.zeros(automaton.states)
        for string, times in zip(STRINGS, weights, strict=True):
            found = list(paths(automaton, string))
            totals.append(sum(path[0] for path in found))
            bests.append(max((path[0] for path in found), default=0))
            for weight, taken, last in found:
                final[last] += times * weight / totals[-1]
                for arc, uses in Counter(taken).items():
                    arcs[arc] += times * uses * weight / totals[-1]
        assert np.exp(automaton.totals(corpus)) == pytest.approx(totals)
        assert np.exp(automaton.trimmed().summed().totals(corpus)) == pytest.approx(totals)
        assert np.exp(automaton.bests(corpus)) == pytest.approx(bests)
        # Final weights this small take the sums through logs, and change no path's share.
        for counted in (automaton, automaton.weighted(automaton.weight, automaton.final * 1e-250)):
            counts = counted.counts(corpus)
            assert counts.arcs == pytest.approx(arcs)
            assert counts.final == pytest.approx(final)


@pytest.mark.parametrize("loop", [0.5, 8.0])
def test_a_path_that_falls_far_behind_and_then_wins_is_not_lost(kernels, loop):
    ahead = Automaton.of("ab", [(0, 0, 0, loop)], [0.5])
    behind = Automaton.of("ab", [(0, 0, 0, 0.01), (0, 1, 1, 0.5)], [0, 1])
    both, corpus = mixture([ahead, behind], [0.5, 0.5]), Corpus.of(["a" * 3000 + "b", "a" * 3000])
    expected = [3000 * math.log(weight) + math.log(0.25) for weight in (0.01, loop)]
    assert both.totals(corpus) == pytest.approx(expected)
    assert both.counts(corpus).arcs == pytest.approx([1, 1, 3000, 3000, 1])


@pytest.mark.parametrize("weight", [1e-30, 1e30])
def test_a_long_chain_of_jumps_neither_underflows_nor_overflows(kernels, weight):
    chain = Automaton.of("a", [(state, JUMP, state + 1, weight) for state in range(40)], [0] * 40 + [1])
    assert chain.totals(Corpus.of([""])) == pytest.approx([40 * math.log(weight)])


def test_strings_are_matched_by_name_and_unknown_symbols_are_rejected():
    automaton = Automaton.of(["x", "a"], [(0, 1, 0, 0.5)], [1])
    assert np.exp(automaton.totals(Corpus.of(["aa", "ab", ""]))).tolist() == [0.25, 0, 1]
    assert automaton.totals(Corpus.of([])).size == 0


def test_a_corpus_gives_back_what_is_selected():
    corpus = Corpus.counted(["ba", "", "abc", "ba"]).select(np.array([2, 0, 1]))
    assert (list(corpus), corpus.weights.tolist()) == ([("b", "a"), (), ("a", "b", "c")], [2, 1, 1])
    assert corpus.frequencies().tolist() == [3, 3, 1]


def test_a_cycle_of_jumps_is_refused():
    with pytest.raises(InputError, match="cycle"):
        Automaton.of("a", [(0, JUMP, 1, 0.5), (1, JUMP, 0, 0.5)], [1, 1]).totals(Corpus.of(["a"]))


def test_a_written_grammar_scores_as_its_automaton_and_reads_back():
    corpus = Corpus.of(STRINGS)
    for automaton in map(random_automaton, range(80)):
        if not automaton.trimmed().final.any():
            with pytest.raises(InputError, match="accepts no string"):
                grammar_of(automaton)
            continue
        grammar, totals = grammar_of(automaton), automaton.totals(corpus)
        assert grammar.chomsky_type == 3
        assert Grammar.from_text(grammar.to_text()) == grammar
        assert [forest_total(grammar.parse(string)) for string in STRINGS] == pytest.approx(totals)
        assert automaton_of(grammar).totals(corpus) == pytest.approx(totals)


def test_a_written_grammar_is_compact():
    digits = [(state, digit, state + 1, 1) for state in (0, 1) for digit in range(10)]
    automaton = Automaton.of("0123456789-", [*digits, (2, 10, 0, 0.5)], [0, 0, 0.5])
    assert grammar_of(automaton).to_text() == 'S -> /[0-9]/{2} A\nA -> "-" S [0.5] | ε [0.5]\n'


@pytest.mark.parametrize(
    "text",
    [
        'S -> "a"? "a"? [0.5] | "a" [0.25] | "a" S [0.1] | "a" S [0.2]',
        'S -> ("a" | "b")* T? [0.3] | T [2]\nT -> /[ab]/+ [0.5] | "b" ("a" S | T) [0.1]',
        'S -> S "a" [0.3] | S? "b"* "a" [0.2] | T\nT -> (S | T) "b" "b"? [0.5] | ε [0.7]',
        "%start T\nS -> a T | a [0.5] | a S [3]\nT -> S [0.5] | b b S | U\nU -> a U",
        '%partial\nS -> "a" Missing | "b"',
    ],
)
def test_an_automaton_has_one_path_for_each_derivation(text):
    grammar, corpus = Grammar.from_text(text), Corpus.of(STRINGS)
    automaton, parses = automaton_of(grammar), [grammar.parse(string) for string in STRINGS]
    assert automaton.totals(corpus) == pytest.approx([forest_total(parse) for parse in parses])
    assert automaton.bests(corpus) == pytest.approx([parse.logp for parse in parses])
    assert [parse.total() for parse in parses] == pytest.approx(automaton.totals(corpus))


@pytest.mark.parametrize("text", ["S -> a S b | ε", "S -> T [0.5] | a\nT -> S", "%closed\nS -> a b"])
def test_some_grammars_need_the_parser(text):
    assert automaton_of(Grammar.from_text(text)) is None


def test_a_string_s_total_comes_without_a_forest_and_agrees_with_it(monkeypatch):
    grammar = Grammar.from_text("S -> a S [0.3] | a T [0.2] | b [0.5]\nT -> a S [0.9] | b T [0.1]")
    scored = Lattice.from_arcs([(0, 1, "a", -1), (1, 2, None, -2), (2, 3, "a", -0.5), (3, 4, "b", 0)])
    inputs = ["aaab", "a a b aab", scored]
    expected = [forest_total(grammar.parse(x)) for x in inputs]
    monkeypatch.setattr(grammar.parser, "forest", None)
    assert [grammar.parse(x).total() for x in inputs] == pytest.approx(expected)


def test_an_arc_that_the_only_path_passes_by_is_no_part_of_the_total():
    lattice = Lattice.from_arcs([(0, 2, "a", -1), (1, 2, "a", -1)])
    assert Grammar.from_text("S -> a S [0.5] | ε").parse(lattice).total() == pytest.approx(math.log(0.5) - 1)
