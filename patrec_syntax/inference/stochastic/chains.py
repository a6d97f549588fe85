"""Left-to-right automata (Bakis models): a row of places, each of which reads a symbol and then moves on.

Place `p` has two states. State `1 + 2p` reads a symbol and leads to state `2 + 2p`, which jumps to the same
place or a later one, or ends. So the rules for what is read and for where to go next add up, and do not multiply.
"""

import math

import numpy as np

from patrec_base import Array
from patrec_syntax.inference.stochastic.estimation import reestimated
from patrec_syntax.regular.automaton import Automaton
from patrec_syntax.regular.corpus import Corpus
from patrec_syntax.regular.layout import JUMP

_PLACES_PER_SYMBOL = 2
_BLUR = 1.0
"""How far a symbol's first guess of a place is spread, in symbols."""


def fit_chain(corpus: Corpus, places: int | None = None, rounds: int = 20, prior: float = 0.3) -> Automaton:
    """Train a left-to-right automaton by Baum-Welch, from an even alignment. It rejects only short strings.

    Args:
        places: by default, twice as many as a string has symbols.
        prior: the counts that are shared among each state's arcs, beside those seen.
    """
    places = places or default_places(corpus)
    chain = _evenly_aligned(corpus, places)
    frequencies = corpus.frequencies() + 1
    reads = frequencies[chain.symbol] / frequencies.sum() if len(frequencies) else 0.0
    shares = np.where(chain.symbol == JUMP, chain.weight, reads)
    return reestimated(chain, corpus, rounds, prior * shares)


def default_places(corpus: Corpus) -> int:
    return max(round(_PLACES_PER_SYMBOL * corpus.mean_length), 1)


def chain_names(chain: Automaton) -> list[str]:
    """Nonterminals for the states of a chain."""
    places = range(1, chain.states // 2 + 1)
    return ["S", *(f"{role}{place}" for place in places for role in ("At", "After"))]


def _evenly_aligned(corpus: Corpus, places: int) -> Automaton:
    pace = (places + 1) / (corpus.mean_length + 1)
    shortest = int(corpus.lengths.min())
    # Steps must be long enough for the shortest string to reach the end, and the empty string goes straight there.
    longest_step = max(math.ceil(2 * pace), math.ceil((places + 1) / (max(shortest, 1) + 1)))
    steps = np.exp(-np.abs(np.arange(longest_step + 1) - pace) / max(pace / 2, 1.0)) + 1e-6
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


def _symbols_by_place(corpus: Corpus, places: int, pace: float) -> Array:
    """How often each symbol falls near each place, when every string is stretched over the whole row."""
    lengths = corpus.lengths
    offsets = np.arange(len(corpus.symbols)) - corpus.bounds[:-1].repeat(lengths)
    place = ((offsets + 0.5) / lengths.repeat(lengths) * places).astype(np.int64)
    counts = np.zeros((places, len(corpus.alphabet)))
    np.add.at(counts, (place, corpus.symbols), corpus.weights.repeat(lengths))
    spread = max(_BLUR * pace, 0.5)
    reach = math.ceil(3 * spread)
    padded = np.pad(counts, ((reach, reach), (0, 0)))
    blurred: Array = sum(
        math.exp(-(((shift - reach) / spread) ** 2) / 2) * padded[shift : shift + places]
        for shift in range(2 * reach + 1)
    ) + 0.01 * (counts.mean(axis=0) + 0.01)
    return blurred
