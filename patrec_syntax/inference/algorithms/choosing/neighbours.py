"""Keeping what is learned from a few strings to the neighbours that they show.

A few strings pass every statistical test of likeness, and cannot pay for a grammar of any size. So the
automaton that scores best is often one that accepts nearly anything.
"""

from collections import defaultdict
from collections.abc import Callable
from itertools import pairwise

from patrec_syntax.regular.automaton import Automaton
from patrec_syntax.regular.corpus import Corpus
from patrec_syntax.regular.layout import JUMP

FEW_STRINGS = 20
_EDGE = ""


def adds_neighbours(automaton: Automaton, corpus: Corpus, class_of: Callable[[str], str]) -> bool:
    """Whether it lets a class follow another, or begin or end a string, as no string of the corpus does.

    One with jumps models noise, and is not held to this.
    """
    if (automaton.symbol == JUMP).any():
        return False
    automaton = automaton.trimmed()
    before, after = defaultdict(set, {0: {_EDGE}}), defaultdict(set)
    for state in automaton.final.nonzero()[0].tolist():
        after[state].add(_EDGE)
    for source, symbol, target in zip(automaton.source, automaton.symbol, automaton.target, strict=True):
        after[source].add(read := class_of(automaton.alphabet[symbol]))
        before[target].add(read)
    seen = {pair for string in corpus for pair in pairwise([_EDGE, *map(class_of, string), _EDGE])}
    return any(
        (one, other) not in seen for state in before for one in before[state] for other in after[state]
    )
