"""Left-to-right automata (Bakis models): a row of places, each of which reads a symbol and then moves on.

Place `p` has two states. State `1 + 2p` reads a symbol and leads to state `2 + 2p`, which jumps to the same
place or a later one, or ends. So the rules for what to read and where to go add up, and do not multiply.
"""

import math

import numpy as np

from patrec_base import Array, limits, past_limit
from patrec_base.progress import track
from patrec_base.runs import ranges
from patrec_syntax.regular.automaton import Automaton
from patrec_syntax.regular.corpus import Corpus
from patrec_syntax.regular.layout import JUMP

_PLACES_PER_SYMBOL = 2.5
_STEP_SPREAD = 0.36
"""The standard deviation of a step, as a share of the usual step."""
_STAY = 0.05
"""The weight of staying in a place, beside 1 for the usual step."""
_STEP_PRIOR = 40.0
"""How much more the prior on steps weighs than that on symbols."""
_BORROWED = 0.3
"""How much of its neighbours' counts a place takes, for each unit of the prior."""
_NEARBY = 2.0
"""In places."""
_CHARACTERS_A_RULE = 10


def fit_chain(corpus: Corpus, places: int | None = None, rounds: int = 10, prior: float = 0.5) -> Automaton:
    """Train a left-to-right automaton by Baum-Welch, from an even alignment. It rejects only short strings.

    Args:
        places: by default, two and a half times as many as a string has symbols.
        prior: the counts that are shared among each place's symbols, beside those seen. The pull towards
            even steps, and towards the symbols of the places nearby, is in proportion to it.
    """
    chain = _evenly_aligned(corpus, places or default_places(corpus))
    frequencies, reads = corpus.frequencies() + 1, chain.symbol != JUMP
    usual = _STEP_PRIOR * chain.weight
    usual[reads] = frequencies[chain.symbol[reads]] / frequencies.sum()
    usual_final = _STEP_PRIOR * chain.final
    for _ in track(range(rounds), "Aligning strings", is_patient=True):
        counts = chain.counts(corpus)
        added, symbols = usual.copy(), counts.arcs[reads].reshape(chain.states // 2, -1)
        added[reads] += _BORROWED * blurred(symbols, _NEARBY).ravel()
        chain = chain.weighted(counts.arcs + prior * added, counts.final + prior * usual_final).normalized()
    return chain


def blurred(rows: Array, spread: float) -> Array:
    """Each row replaced by a mean of the rows around it, under a bell curve. Beyond the ends are zeros."""
    reach = math.ceil(3 * spread)
    bell = np.exp(-((np.arange(-reach, reach + 1) / spread) ** 2) / 2)
    padded = np.pad(rows, ((reach, reach), (0, 0)))
    means: Array = np.lib.stride_tricks.sliding_window_view(padded, len(bell), axis=0) @ (bell / bell.sum())
    return means


def default_places(corpus: Corpus) -> int:
    return max(round(_PLACES_PER_SYMBOL * corpus.mean_length), 1)


def chain_names(chain: Automaton) -> list[str]:
    """Nonterminals for the states of a chain."""
    places = range(1, chain.states // 2 + 1)
    return ["S", *(f"{role}{place}" for place in places for role in ("At", "After"))]


def _evenly_aligned(corpus: Corpus, places: int) -> Automaton:
    pace = (places + 1) / (corpus.mean_length + 1)
    shortest = int(corpus.lengths.min())
    # The shortest string must be able to reach the end. The empty one goes straight there.
    longest_step = max(round(1.6 * pace), 2, math.ceil((places + 1) / (max(shortest, 1) + 1)))
    _check_size(corpus, places, longest_step)
    deviations = (np.arange(longest_step + 1) - pace) / max(_STEP_SPREAD * pace, 0.5)
    steps = np.exp(-(deviations**2) / 2) + 1e-4
    steps[0] = max(steps[0], _STAY)
    arcs, final = [], np.zeros(2 * places + 1)
    final[0] = steps.sum() / len(corpus) if not shortest else 0.0
    for place, row in enumerate(_symbols_by_place(corpus, places, pace).tolist()):
        arcs += [(1 + 2 * place, symbol, 2 + 2 * place, weight) for symbol, weight in enumerate(row)]
    for place in range(-1, places):
        for step, weight in enumerate(steps.tolist()):
            if place + step == places:
                final[2 + 2 * place] += weight
            elif 0 <= place + step < places:
                arcs.append((2 + 2 * place, JUMP, 1 + 2 * (place + step), weight))
    return Automaton.of(corpus.alphabet, arcs, final).normalized()


def _check_size(corpus: Corpus, places: int, longest_step: int) -> None:
    longest, jumps = int(corpus.lengths.max()), places * longest_step
    what = (
        f"a row of {places:,} places is too large for these strings; give fewer `states`, or another method"
    )
    needs = {
        "grammar": _CHARACTERS_A_RULE * (jumps + places * len(corpus.alphabet)),
        "chart": 2 * places * longest,
        "work": jumps * longest,
    }
    for name, need in needs.items():
        if need > getattr(limits, name):
            raise past_limit(what, name)


def _symbols_by_place(corpus: Corpus, places: int, pace: float) -> Array:
    """How often each symbol falls near each place, when every string is stretched over the whole row."""
    lengths = corpus.lengths
    _, offsets = ranges(lengths)
    place = ((offsets + 0.5) / lengths.repeat(lengths) * places).astype(np.int64)
    counts = np.zeros((places, len(corpus.alphabet)))
    np.add.at(counts, (place, corpus.symbols), corpus.weights.repeat(lengths))
    guess: Array = blurred(counts, max(pace, 0.5)) + 0.01 * (counts.mean(axis=0) + 0.01)
    return guess
