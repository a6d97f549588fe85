import numpy as np
import pytest

from patrec_syntax.inference.algorithms.stochastic.stepwise import Model
from patrec_syntax.regular.corpus import Corpus
from patrec_syntax.regular.dense import Dense, forward_backward


def random_weights(states, random):
    tables = (random.random(shape, np.float32) ** 4 + 1e-3 for shape in (states, (3, states, states), states))
    return Model(Dense(*tables), tied=False).weights(discount=0)


@pytest.mark.parametrize("states", [1, 3, 9])
def test_dense_counts_are_those_of_the_sparse_kernel(kernels, states):
    random = np.random.default_rng(states)
    strings = [random.choice(list("abc"), length).tolist() for length in (0, 1, 5, 12, 200)]
    corpus, weights = Corpus.of(strings, "abc").weighted([1, 2, 3, 1, 1]), random_weights(states, random)
    expected = Model(weights, tied=False).automaton(corpus.alphabet).counts(corpus)
    counts, logps, _ = forward_backward(weights, corpus)
    assert logps == pytest.approx(expected.logps, rel=1e-3)
    assert np.concatenate([counts.initial, counts.moves.ravel()]) == pytest.approx(expected.arcs, abs=0.02)
    assert counts.final == pytest.approx(expected.final[1:], abs=0.01)


def test_a_beam_visits_fewer_states_and_loses_little():
    random = np.random.default_rng(0)
    corpus, weights = Corpus.of(["abcabcaab" * 300], "abc"), random_weights(8, random)
    whole, narrow = (forward_backward(weights, corpus, beam) for beam in (0, 0.02))
    assert narrow.visited < whole.visited
    assert narrow.logps == pytest.approx(whole.logps, rel=0.02)
    assert narrow.counts.moves.sum() == pytest.approx(2700, rel=0.05)
