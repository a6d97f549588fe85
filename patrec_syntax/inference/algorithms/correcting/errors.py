"""How strings are corrupted: from counts of edits to their probabilities, and from those to costs."""

from collections.abc import Mapping

import numpy as np

from patrec_base import Array
from patrec_syntax.inputs.edits import Edits
from patrec_syntax.regular.corpus import Corpus

NOTHING = -1

_PRIOR = 5.0
"""How many of a symbol's own edits weigh as much as the rates of all symbols."""
_RATE_UNSEEN = 0.1
_LEAST_COST = 0.05
_LEAST_LISTED = 0.5


class Channel:
    """A memoryless channel: the probability of each edit, smoothed towards the rate of its kind."""

    def __init__(self, corpus: Corpus, tally: Mapping[tuple[int, int], float]) -> None:
        """`tally` counts edits and matches by (seen, meant): indices into the alphabet, or `NOTHING`."""
        self.alphabet, self._counts = corpus.alphabet, tally
        size, frequencies = len(self.alphabet), corpus.frequencies() + 1
        self._shares = frequencies / frequencies.sum()
        seen, meant = np.array(list(self._counts), np.int64).reshape(-1, 2).T
        counts = np.fromiter(self._counts.values(), np.float64)
        self._meant = np.bincount(meant[meant >= 0], counts[meant >= 0], size) + _PRIOR
        total = counts[meant >= 0].sum() + _PRIOR
        kinds = meant < 0, seen < 0, (seen >= 0) & (meant >= 0) & (seen != meant)
        extra, missing, self._changed = (
            (counts[kind].sum() + _PRIOR * _RATE_UNSEEN) / total for kind in kinds
        )
        extras = np.bincount(seen[kinds[0]], counts[kinds[0]], size) + _PRIOR * extra * self._shares
        self.extra: Array = extras / (total + extras.sum())
        """For each symbol, the probability that it is seen where none was meant."""
        missed = np.bincount(meant[kinds[1]], counts[kinds[1]], size)
        self.missing: Array = (missed + _PRIOR * missing) / self._meant
        kept = np.bincount(seen[seen == meant], counts[seen == meant], size)
        self.kept: Array = (kept + _PRIOR * (1 - missing - self._changed)) / self._meant

    def readings(self, seen: Array, meant: Array) -> Array:
        """The probability of seeing each symbol of `seen` (the rows) where one of `meant` was meant."""
        counts = [
            [self._counts.get((row, column), 0.0) for column in meant.tolist()] for row in seen.tolist()
        ]
        prior = _PRIOR * self._changed * self._shares[seen, None]
        changed = (np.reshape(counts, (len(seen), len(meant))) + prior) / self._meant[meant]
        return np.where(seen[:, None] == meant, self.kept[meant], changed)

    def edits(self) -> Edits:
        """Costs in nats. A match must be free, so each is relative to that of matching the symbol seen."""
        names = self.alphabet
        usual = _PRIOR * self._changed * self._shares * len(names) / self._meant.sum()
        substitute: dict[object, float] = {**_costs(names, usual / self.kept)}
        for seen, meant in self._listed():
            odds = self.readings(np.array([seen]), np.array([meant]))[0, 0] / self.kept[seen]
            substitute[names[seen], names[meant]] = _cost(odds)
        return Edits(_costs(names, self.missing), _costs(names, self.extra / self.kept), substitute)

    def _listed(self) -> list[tuple[int, int]]:
        pairs = sorted(pair for pair, count in self._counts.items() if count >= _LEAST_LISTED)
        return [(seen, meant) for seen, meant in pairs if seen != meant and NOTHING not in (seen, meant)]


def _costs(names: tuple[str, ...], odds: Array) -> dict[object, float]:
    """A symbol that was never seen costs as much as the dearest."""
    costs: dict[object, float] = dict(zip(names, map(_cost, odds.tolist()), strict=True))
    return {None: max(costs.values(), default=1.0)} | costs


def _cost(odds: float) -> float:
    return round(max(-float(np.log(odds)), _LEAST_COST), 2)
