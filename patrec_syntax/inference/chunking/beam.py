"""Beam search over grammars, by description length."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from patrec_syntax.inference.chunking.operators import successors
from patrec_syntax.inference.chunking.scoring import Sample, Scored
from patrec_syntax.inference.chunking.sketch import Sketch, well_defined

_PATIENCE = 2
_NATS_PER_NEGATIVE = 10.0


@dataclass(frozen=True)
class Beam:
    sample: Sample
    negatives: Sample
    width: int
    surcharge: float
    """Nats for each piece of a string that is not derived. More favours general rules, and less exact ones."""

    def search(self, start: Sketch, steps: float) -> list[Scored]:
        """The grammars met that derive the whole sample and no negative, best first."""
        last_step = self.sample.steps + steps
        seen, scores, complete = {start}, set[float](), list[Scored]()
        candidates, records, waited = [start], (math.inf, math.inf), 0
        while candidates and waited <= _PATIENCE:
            scored = sorted(self._scored(candidates, last_step), key=lambda one: round(one.nats, 4))
            complete += [one for one in scored if one.is_complete]
            best = (one.nats for one in scored), (one.nats for one in complete)
            bests = min(records[0], *best[0], math.inf), min(best[1], default=math.inf)
            records, waited = bests, waited + 1 if bests == records else 0
            candidates = []
            for parent in self._chosen(scored, scores):
                children = successors(parent.sketch, self.sample.remainders(parent.sketch) or [])
                fresh = [
                    sketch for sketch in dict.fromkeys(map(well_defined, children)) if sketch not in seen
                ]
                seen.update(fresh)
                candidates += fresh
        return sorted(complete, key=lambda one: round(one.nats, 4))

    def _scored(self, sketches: Iterable[Sketch], last_step: float) -> Iterator[Scored]:
        for sketch in sketches:
            if self.sample.steps < last_step and (scored := self.sample.score(sketch, self.surcharge)):
                wrong = self.negatives.derived(scored.sketch)
                nats = scored.nats + wrong * _NATS_PER_NEGATIVE
                yield replace(scored, nats=nats, is_complete=False) if wrong else scored

    def _chosen(self, scored: list[Scored], scores: set[float]) -> Iterator[Scored]:
        """The best few of each sort, so that rash grammars that derive everything do not crowd out the rest."""
        room = {False: self.width, True: 1 + self.width // 4}
        for one in scored:
            # Equal scores mean that only names differ.
            if room[one.is_complete] and (score := round(one.nats, 1)) not in scores:
                scores.add(score)
                room[one.is_complete] -= 1
                yield one
