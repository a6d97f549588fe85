"""Learning automata, beside AALpy's state merging and hmmlearn's Baum-Welch."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.abbadingo import random_problem
from benchmarks.peers.contest import Contest
from patrec_syntax import infer, read_samples
from patrec_syntax.inference.algorithms.stochastic.stepwise import Model
from patrec_syntax.regular.corpus import Corpus
from patrec_syntax.regular.dense import Dense, forward_backward

HIDDEN_STATES = 20


def contests(data: Path) -> Iterator[Contest]:
    yield merging()
    yield baum_welch(data)


def merging() -> Contest:
    """AALpy's own EDSM takes minutes, so its RPNI stands in. Both automata must fit every sample."""
    from aalpy.learning_algs import run_RPNI

    train, test = random_problem(128, 13_894, seed=1000)
    samples, unseen = (
        [(tuple(one), not side) for side in (0, 1) for one in part[side]] for part in (train, test)
    )

    def shares_right(grammar, automaton, labelled):
        def accepts(string):
            state = automaton.initial_state
            for symbol in string:
                state = state and state.transitions.get(symbol)
            return bool(state and state.is_accepting)

        verdicts = [
            (bool(grammar.parse(list(one))) == label, accepts(one) == label) for one, label in labelled
        ]
        return np.mean(verdicts, axis=0)

    return Contest(
        "EDSM, 128 states, 13,894 strings",
        "aalpy, RPNI",
        2,
        lambda: infer(*train, method="edsm"),
        lambda: run_RPNI(samples, "dfa", print_info=False),
        lambda *learned: all(shares_right(*learned, samples) == 1),
        remark=lambda *learned: "{:.1%} of new strings right against {:.1%}".format(
            *shares_right(*learned, unseen)
        ),
    )


def baum_welch(data: Path) -> Contest:
    """From the same weights to the same. hmmlearn cannot count repeats, so both read every string."""
    from hmmlearn.hmm import CategoricalHMM

    corpus = Corpus.of(read_samples(data / "pautomac/1.pautomac.train")[0])
    end, random = len(corpus.alphabet), np.random.default_rng(0)
    ended = np.insert(corpus.symbols, corpus.bounds[1:], end)[:, None]
    start = random.dirichlet(np.ones(HIDDEN_STATES))
    moves, emits = (random.dirichlet(np.ones(size), HIDDEN_STATES) for size in (HIDDEN_STATES, end + 1))
    tables = start, emits.T[:end, :, None] * moves, emits[:, end]
    weights = Dense(*(np.ascontiguousarray(table, np.float32) for table in tables))

    def theirs():
        model = CategoricalHMM(HIDDEN_STATES, n_iter=1, init_params="", implementation="scaling")
        model.startprob_, model.transmat_, model.emissionprob_ = start, moves, emits
        model.fit(ended, corpus.lengths + 1)
        emitted = model.emissionprob_.T
        return model.startprob_, emitted[:end, :, None] * model.transmat_, emitted[end]

    return Contest(
        f"Baum-Welch, {HIDDEN_STATES} states, one iteration on PAutomaC's problem 1",
        "hmmlearn, with scaling",
        5,
        lambda: Model(forward_backward(weights, corpus).counts, tied=True).weights(prior=0, discount=0),
        theirs,
        lambda *found: all(np.allclose(*pair, rtol=2e-3, atol=1e-9) for pair in zip(*found, strict=True)),
    )
