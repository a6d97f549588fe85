"""Finding the classes whose reverse is another class, as a swipe to the left is of one to the right."""

from collections.abc import Sequence

import numpy as np

from patrec.classes.characters.looks import look_of
from patrec.classes.characters.search import Search
from patrec.classes.characters.traces import Strokes
from patrec_base import Array

_MOST_STROKES = 3
"""With more, reading all of them backwards is dear enough already."""
_VOTERS = 5
_FORBIDDEN = 1e3


def one_way(search: Search, examples: Sequence[Strokes]) -> Array:
    """For each prototype, whether most of its class resemble a rival more backwards than forwards."""
    bank, strict = search.bank, Search(search.bank, search.costs._replace(reversal=_FORBIDDEN))

    def nearest_rival(strokes: Strokes, rivals: Array) -> float:
        matches = strict.matches(bank.cutting.figure(strokes, look_of(strokes)), rivals)
        return min((match.cost for match in matches), default=np.inf)

    found, is_short = np.zeros(len(bank), bool), bank.sizes <= _MOST_STROKES
    for owner in np.unique(bank.owners[is_short]):
        rivals = bank.owners != owner
        own = (is_short & ~rivals).nonzero()[0]
        voters = [examples[index] for index in own[:: -(-len(own) // _VOTERS)]]
        votes = [nearest_rival(one.reversed(), rivals) < nearest_rival(one, rivals) for one in voters]
        found[own] = np.mean(votes) >= 0.5
    return found
