"""Giving a fully connected model more or fewer states: at random, by splitting, or by merging."""

import numpy as np

from patrec_base import Array
from patrec_syntax.inference.algorithms.stochastic.stepwise import Model
from patrec_syntax.regular.corpus import Corpus
from patrec_syntax.regular.dense import Dense

_NOISE = 0.3
_MOST_FUTURES = 700


def random_model(corpus: Corpus, states: int, tied: bool, random: np.random.Generator) -> Model:
    """Counts of the corpus's size, uneven enough for the states to part ways soon."""

    def uneven(*shape: int) -> Array:
        return random.exponential(size=shape) ** 2

    size, strings = len(corpus.alphabet), corpus.weights.sum()
    moves = uneven(1 if tied else size, states, states)
    moves = moves / moves.sum(2, keepdims=True) * uneven(size, states, 1)
    moves *= corpus.weights @ corpus.lengths / max(moves.sum(), 1e-9)
    return _model(uneven(states) * strings / states, moves, uneven(states) * strings / states, tied)


def split(model: Model, states: int, random: np.random.Generator) -> Model:
    """The busiest states are copied, and the copies' counts are shaken so that they can come to differ."""
    initial, moves, final = model.counts
    busiest = np.argsort(-model.visits * random.lognormal(0, 0.5, model.states))
    origin = np.concatenate([np.arange(model.states), np.resize(busiest, states - model.states)])
    share = 1 / np.bincount(origin)[origin]
    moves = moves[:, origin][:, :, origin] * share[:, None] * share
    is_copy = share < 1
    moves *= np.where(is_copy[:, None] | is_copy, random.lognormal(0, _NOISE, moves.shape), 1)
    moves *= np.where(is_copy[:, None] | is_copy, random.lognormal(0, _NOISE, (states, states)), 1)
    moves *= np.where(is_copy[:, None], random.lognormal(0, _NOISE, (len(moves), states, 1)), 1)
    return _model(initial[origin] * share, moves, final[origin] * share, model.tied)


def merged(model: Model, states: int) -> Model:
    """The states whose next few symbols are most alike become one."""
    losses, visits = _losses(model), model.visits
    into, has_taken = np.arange(model.states), set()
    firsts, seconds = np.triu_indices(model.states, 1)
    left = model.states
    for pair in losses[firsts, seconds].argsort(kind="stable"):
        lesser, greater = sorted((firsts[pair], seconds[pair]), key=visits.__getitem__)
        if left > states and into[greater] == greater and into[lesser] == lesser and lesser not in has_taken:
            into[lesser], left = greater, left - 1
            has_taken.add(greater)
    members = np.eye(model.states)[into][:, np.unique(into)]
    initial, moves, final = model.counts
    return _model(initial @ members, members.T @ moves @ members, final @ members, model.tied)


def _losses(model: Model) -> Array:
    """For each pair, about the likelihood that merging loses: a Hellinger distance, weighted as Ward's is."""
    _, moves, final = model.weights(discount=0)
    futures = np.ones((model.states, 1))
    for _ in range(8):
        futures = np.concatenate([*(moves @ futures), final[:, None]], axis=1)
        if futures.shape[1] * len(moves) > _MOST_FUTURES:
            break
    roots, visits = np.sqrt(futures), model.visits + 1e-6
    losses: Array = visits[:, None] * visits / (visits[:, None] + visits) * (1 - roots @ roots.T)
    return losses


def _model(initial: Array, moves: Array, final: Array, tied: bool) -> Model:
    return Model(Dense(*(np.ascontiguousarray(table, np.float32) for table in (initial, moves, final))), tied)
