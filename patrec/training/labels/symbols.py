"""The labels of lines: what their symbols are, and where each lies."""

from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

from patrec_syntax import Grammar, Lattice, Nonterminal, Primitive, Rule
from patrec_syntax.inference.samples import cut_texts
from patrec_syntax.inference.task import String

_MEASURED = 40


def cut_labels(labels: Sequence[str], aspect_of: Callable[[int], float]) -> list[String]:
    """The symbols of each label, which is one if labels such as `plus` name single symbols.

    Lines are wide, and their labels seldom repeat. `aspect_of` gives the width of a pattern over its height.
    """
    cut = cut_texts(labels)
    longer = [index for index, symbols in enumerate(cut) if len(symbols) > 1]
    if not longer:
        return cut
    repeats = Counter(labels[index] for index in longer)
    is_varied = np.median(list(repeats.values())) < 3 or len(repeats) > len(set().union(*cut))
    is_wide = np.median([aspect_of(index) for index in longer[:: len(longer) // _MEASURED + 1]]) > 1.25
    is_spaced = any(len(label.split()) > 1 for label in repeats)
    return cut if sum([is_varied, is_wide, is_spaced]) >= 2 else [(label,) for label in labels]


def align(lattice: Lattice, label: String) -> tuple[list[int], float] | None:
    """The arc of each symbol on the best path that spells a label, and that path's score, if any does."""
    parse = Grammar([Rule(Nonterminal("line"), map(Primitive, label))]).parse(lattice)
    return ([leaf.arc for leaf in parse.leaves if leaf.arc is not None], parse.logp) if parse else None
