import math
import random
from collections import Counter
from itertools import product

import numpy as np
import pytest

from patrec_base import InputError, kernel_mode
from patrec_syntax import Grammar, infer
from patrec_syntax.inference.algorithms.choosing.folds import folds_of
from patrec_syntax.inference.algorithms.stochastic.contexts import k_testable
from patrec_syntax.inference.algorithms.stochastic.estimation import pruned
from patrec_syntax.inference.algorithms.stochastic.frequencies import alergia
from patrec_syntax.inference.algorithms.weighting.smoothing import smoothed
from patrec_syntax.regular.automaton import Automaton
from patrec_syntax.regular.corpus import Corpus
from patrec_syntax.regular.reading import automaton_of

METHODS = ["k-testable", "alergia", "baum-welch", "left-to-right"]
SHORT = ["".join(string) for length in range(6) for string in product("abc", repeat=length)]
WORDS = ["abc", "aabc", "abbc", "abc", "aabbc", "abcc", "aaabc", "abc"]
PARITY = Grammar.from_text("S -> a T [0.4] | b S [0.3] | ε [0.3]\nT -> a S [0.6] | b T [0.3] | c T [0.1]")
HIDDEN = Grammar.from_text(
    "S -> a S [0.5] | a T [0.2] | b U [0.2] | ε [0.1]\nT -> a T [0.1] | b T [0.6] | c S [0.3]\n"
    "U -> b S [0.3] | c U [0.4] | c T [0.1] | ε [0.2]"
)


def mass(automaton):
    """The sum over all strings."""
    moves = np.zeros((automaton.states, automaton.states))
    np.add.at(moves, (automaton.source, automaton.target), automaton.weight)
    return np.linalg.solve(np.eye(automaton.states) - moves, automaton.final)[0]


def divergence(true, learned):
    fresh = Corpus.of(true.sample(1000, seed=1))
    return (automaton_of(true).totals(fresh) - automaton_of(learned).totals(fresh)).mean()


@pytest.mark.parametrize("k", [1, 2, 3, 4, 7])
def test_k_testable_multiplies_the_frequencies_of_pieces(k):
    def pieces(string):
        padded = "^" * (k - 1) + string + "$"
        return [padded[start : start + k] for start in range(len(string) + 1)]

    samples = random.Random(k).choices(SHORT[:60], k=30)
    seen = Counter(piece for string in samples for piece in pieces(string))
    contexts = Counter(piece[:-1] for piece in seen.elements())
    expected = [math.prod(seen[one] / max(contexts[one[:-1]], 1) for one in pieces(x)) for x in SHORT]
    assert np.exp(k_testable(Corpus.counted(samples), k).totals(Corpus.of(SHORT))) == pytest.approx(expected)


@pytest.mark.parametrize("k", [1, 2, 4])
def test_backing_off_gives_every_string_a_share_of_a_whole(k):
    automaton = k_testable(Corpus.counted(["ab", "aab", "ab"], "abc"), k, backs_off=True)
    assert np.isfinite(automaton.totals(Corpus.of(SHORT))).all()
    assert mass(automaton) == pytest.approx(1)


def test_alergia_finds_a_deterministic_source(kernels):
    automaton = alergia(Corpus.counted(PARITY.sample(300)), alpha=1e-3)
    arcs = list(zip(automaton.source, automaton.symbol, automaton.target, strict=True))
    assert arcs == [(0, 0, 1), (0, 1, 0), (1, 0, 0), (1, 1, 1), (1, 2, 1)]
    assert automaton.weight == pytest.approx([0.4, 0.3, 0.6, 0.3, 0.1], abs=0.05)


@pytest.mark.parametrize(("alpha", "most_states"), [(1, 1000), (0.1, 1000), (1, 3), (1e-9, 1000)])
def test_alergia_s_weights_are_the_frequencies_of_its_own_arcs(alpha, most_states):
    corpus = Corpus.counted(HIDDEN.sample(100))
    automaton = alergia(corpus, alpha, most_states)
    counts = automaton.counts(corpus)
    assert np.isfinite(counts.logps).all()
    assert automaton.states <= most_states
    assert automaton.weighted(counts.arcs, counts.final).normalized().weight == pytest.approx(
        automaton.weight
    )


def test_alergia_learns_the_same_compiled_or_not():
    samples, learned = HIDDEN.sample(40), set()
    for mode in "python", "compiled":
        with kernel_mode(mode):
            learned.add(infer(samples, method="alergia", alpha=0.3))
    assert len(learned) == 1


def test_baum_welch_finds_hidden_states_and_their_number():
    samples = HIDDEN.sample(3000)
    learned = infer(samples, method="baum-welch", smooth=True, effort=0.1)
    assert divergence(HIDDEN, learned) < 0.02
    assert len(learned.nonterminals) <= 8
    assert divergence(HIDDEN, infer(samples, method="k-testable", k=2, smooth=True)) > 0.1


def test_pruning_keeps_a_faint_path_that_a_string_needs():
    arcs = [(0, 0, 0, 50), (0, 1, 1, 0.01), (0, 2, 1, 0.01)]
    kept = pruned(Automaton.of("abc", arcs, [50, 0.02]), Corpus.of(["aa", "ab"]))
    assert np.isfinite(kept.totals(Corpus.of(["aa", "ab", "ac"]))).tolist() == [True, True, False]


@pytest.mark.parametrize("method", [*METHODS, "auto"])
def test_a_grammar_accepts_its_samples_and_rejects_unless_smooth(method):
    plain, smooth = (infer(WORDS * 3, method=method, smooth=smooth, effort=0.1) for smooth in (False, True))
    assert all(plain.parse(word) for word in WORDS)
    assert not any(plain.parse(string) for string in ["", "cba", "ba", "cca"])
    assert all(-math.inf < smooth.parse(string).total() < 0 for string in SHORT[:40])
    for grammar in plain, smooth:
        assert mass(automaton_of(grammar)) == pytest.approx(1, abs=0.01)
        assert Grammar.from_text(grammar.to_text()) == grammar
        assert "24 samples" in grammar.comment
    assert infer(WORDS * 3, method=method, effort=0.1).to_text() == plain.to_text()


@pytest.mark.parametrize("method", [*METHODS, "auto"])
@pytest.mark.parametrize("samples", [[""], ["a"], ["", "aa"], ["ab"] * 3, [["sin", "x"], ["S", '"', "ε"]]])
def test_tiny_samples(method, samples):
    for smooth in False, True:
        grammar = Grammar.from_text(infer(samples, method=method, smooth=smooth).to_text())
        assert all(grammar.parse(sample) for sample in samples)


@pytest.mark.parametrize("method", ["k-testable", "alergia", "baum-welch"])
def test_long_samples(method):
    samples = ["abc" * 1000, "abc" * 900]
    grammar = infer(samples, method=method, effort=0.1)
    assert -20 < grammar.parse("abc" * 950).total() < 0
    assert not grammar.parse("abc" * 500 + "b" + "abc" * 500)


def test_negatives_steer_the_size_or_are_reported():
    assert not infer(["aa", "aaaa", "b"] * 3, ["aaab", "a"], method="k-testable").parse("a")
    with pytest.raises(InputError, match="accepts the negative"):
        infer(["aa", "aaaa"], ["aaa"], method="k-testable", k=2)


@pytest.mark.parametrize(
    ("method", "option"),
    [
        ("k-testable", {"k": 0}),
        ("alergia", {"alpha": math.nan}),
        ("baum-welch", {"states": 10**6}),
        ("left-to-right", {"states": "x"}),
    ],
)
def test_a_bad_size_is_refused(method, option):
    with pytest.raises(InputError, match=next(iter(option))):
        infer(WORDS, method=method, **option)


def test_folds_hold_out_each_sample_once():
    folds = folds_of(Corpus.counted(WORDS), np.random.default_rng(0))

    def listed(corpus):
        return Counter(
            {"".join(string): int(times) for string, times in zip(corpus, corpus.weights, strict=True)}
        )

    assert sum((listed(fold.held_out) for fold in folds), Counter()) == Counter(WORDS)
    assert all(listed(fold.training) + listed(fold.held_out) == Counter(WORDS) for fold in folds)


@pytest.mark.parametrize(
    "text", ["S -> a S b [0.5] | ε [0.5]", "Any -> Any a [0.5] | ε [0.5]", "Start -> a b"]
)
def test_smoothing_keeps_a_grammar_s_type_and_nearly_its_scores(text):
    grammar = Grammar.from_text(text)
    smooth = smoothed(grammar, ["ab"] * 1000, alphabet="c")
    assert smooth.chomsky_type == grammar.chomsky_type
    for string in SHORT[:40]:
        assert math.exp(smooth.parse(string).total()) == pytest.approx(
            math.exp(grammar.parse(string).total()), abs=2e-3
        )
        assert smooth.parse(string)
