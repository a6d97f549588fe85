"""Beam search over grammars, by description length."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from patrec_syntax.inference.algorithms.chunking.operators import successors
from patrec_syntax.inference.algorithms.chunking.scoring import Sample, Scored
from patrec_syntax.inference.algorithms.chunking.sketch import Sketch, well_defined

_PATIENCE = 2
_NATS_PER_NEGATIVE = 10.0


@dataclass(frozen=True)
class Beam:
    positives: Sample
    negatives: Sample
    width: int
    surcharge: float
    """Nats for each piece of a string that is not derived. The more, the more general the rules."""

    @property
    def steps(self) -> int:
        return self.positives.steps + self.negatives.steps

    def search(self, start: Sketch, steps: float) -> list[Scored]:
        """The grammars met that derive all the positives and no negative, best first."""
        met, scores, complete = {start}, set[float](), list[Scored]()
        candidates, records, waited = [start], {False: math.inf, True: math.inf}, 0
        while candidates and waited <= _PATIENCE:
            scored = ranked(self._scored(candidates, steps))
            complete += [one for one in scored if one.is_complete]
            candidates, waited = [], waited + 1
            for parent in self._chosen(scored, scores):
                if parent.nats < min(records[parent.is_complete], records[True]):
                    records[parent.is_complete], waited = parent.nats, 0
                children = successors(parent.sketch, self.positives.remainders(parent.sketch))
                candidates += [
                    child for child in dict.fromkeys(map(well_defined, children)) if child not in met
                ]
                met.update(candidates)
        return ranked(complete)

    def _scored(self, sketches: Iterable[Sketch], steps: float) -> Iterator[Scored]:
        for sketch in sketches:
            if self.steps < steps and (scored := self.positives.score(sketch, self.surcharge)):
                wrong = self.negatives.derived(scored.sketch)
                nats = scored.nats + wrong * _NATS_PER_NEGATIVE
                yield replace(scored, nats=nats, is_complete=False) if wrong else scored

    def _chosen(self, scored: list[Scored], scores: set[float]) -> Iterator[Scored]:
        """The best few of each sort, so that rash grammars that derive everything crowd out no others."""
        room = {False: self.width, True: 1 + self.width // 4}
        for one in scored:
            # Equal scores mean that only names differ.
            if room[one.is_complete] and (score := round(one.nats, 1)) not in scores:
                scores.add(score)
                room[one.is_complete] -= 1
                yield one


def ranked(scored: Iterable[Scored]) -> list[Scored]:
    """Best first. Differences that may be rounding errors leave the order as it is."""
    return sorted(scored, key=lambda one: round(one.nats, 4))
