"""The search for a context-free grammar: beams over word classes, each then finished over the symbols.

A beam sees only the shortest strings, which show the structure best. Whatever longer ones its result does not
derive are added to them, until it derives all.
"""

import math
from functools import cached_property
from typing import NamedTuple

from patrec_base.progress import track
from patrec_syntax.grammar import Grammar
from patrec_syntax.inference.algorithms.chunking.beam import Beam, ranked
from patrec_syntax.inference.algorithms.chunking.classes import over_classes, over_symbols, word_classes
from patrec_syntax.inference.algorithms.chunking.evidence import LONGEST, Evidence, ordered, shortest
from patrec_syntax.inference.algorithms.chunking.scoring import Sample, Scored, rules_nats
from patrec_syntax.inference.algorithms.chunking.sketch import Sketch
from patrec_syntax.inference.algorithms.chunking.writing import grammar_of, tidied
from patrec_syntax.inference.task import String, Task


class _Plan(NamedTuple):
    width: int
    surcharge: float
    symbols: int
    """How much of the sample the beam sees."""


_PLANS = _Plan(3, 0.3, 800), _Plan(8, 0.0, 250), _Plan(10, 0.1, 800), _Plan(20, 0.0, 400), _Plan(16, 0.7, 600)
_LEAST_PLANS = 3
_STEPS = 3e9
_SHARE_FOR_A_BEAM = 0.15
_SHARE_UNCONVINCED = 0.3
_MOST_TERMINALS = 250
_MOST_CLASSES = 16
_EVIDENCE = (12.0, math.inf)
_REPAIRS = 5
_RIVALS = 12
_DRAWS = 100


class Search:
    """If it `must_convince`, it gives up early on samples in which it finds little structure."""

    def __init__(self, task: Task[String], must_convince: bool) -> None:
        self._evidence = Evidence(task)
        self._must_convince = must_convince
        self._is_convinced = False
        self._budget, self._steps = _STEPS * task.effort, 0
        self._starts: set[Sketch] = set()
        self._found: list[Scored] = []

    def best(self) -> Sketch | None:
        """Rules for all the positives but ε, and for no negative. None if none were found."""
        if not self._evidence.usable or len(self._evidence.alphabet) > _MOST_TERMINALS:
            return None
        for number, plan in enumerate(track(_PLANS, "Chunking and merging"), 1):
            has_improved = [self._attempt(classes, plan) for classes in self._partitions if self._has_time()]
            if self._is_convinced and number >= _LEAST_PLANS and not any(has_improved):
                break
        return self._mended() if self._found and (self._is_convinced or not self._must_convince) else None

    def _has_time(self) -> bool:
        is_hopeful = self._is_convinced or not self._must_convince
        return self._steps < self._budget * (1 if is_hopeful else _SHARE_UNCONVINCED)

    def _attempt(self, classes: tuple[int, ...], plan: _Plan) -> bool:
        """Gives whether a better grammar was found."""
        strings = shortest(ordered(over_classes(self._evidence.usable, classes)), plan.symbols)
        beam = Beam(Sample(strings, max(classes) + 1), Sample([], 0), plan.width, plan.surcharge)
        rough = self._run(beam, frozenset())
        if not rough or (start := over_symbols(rough[0].sketch, classes)) in self._starts:
            return False
        self._starts.add(start)
        record = self._found[0].nats if self._found else math.inf
        self._found = ranked(self._found + self._finished(start, self._evidence.seen, self._evidence.refused))
        if not self._found or self._found[0].nats == record:
            return False
        self._is_convinced = self._evidence.is_convinced_by(self._found[0])
        return self._found[0].nats < record - 1

    def _finished(self, start: Sketch, positives: list[str], negatives: list[str]) -> list[Scored]:
        samples = self._evidence.sample(positives), self._evidence.sample(negatives)
        return self._run(Beam(*samples, width=2, surcharge=0.5), start)

    def _run(self, beam: Beam, start: Sketch) -> list[Scored]:
        found = beam.search(start, self._budget * _SHARE_FOR_A_BEAM)
        self._steps += beam.steps
        return found

    def _mended(self) -> Sketch | None:
        """The best grammar, changed until it is right on all the samples."""
        found, positives, negatives = self._found, self._evidence.seen, self._evidence.refused
        for _ in range(_REPAIRS):
            sketch = tidied(self._briefest(found))
            missed, wrong = self._evidence.errors(sketch)
            if not missed and not wrong:
                return sketch
            if max(map(len, missed + wrong)) > LONGEST or self._steps > 1.5 * self._budget:
                break
            positives, negatives = positives + missed, negatives + wrong
            if not (found := self._finished(found[0].sketch, positives, negatives)):
                break
        return None

    def _briefest(self, found: list[Scored]) -> Sketch:
        """The best, or a smaller rival that seems to have the same language, with a worse fit."""
        best, alphabet = found[0].sketch, self._evidence.alphabet
        rivals = dict.fromkeys(one.sketch for one in found if rules_nats(one.sketch) < rules_nats(best))
        own = grammar_of(best, alphabet)
        for rival in sorted(list(rivals)[:_RIVALS], key=rules_nats):
            other = grammar_of(rival, alphabet)
            if _seems_within(other, own) and _seems_within(own, other):
                return rival
        return best

    @cached_property
    def _partitions(self) -> list[tuple[int, ...]]:
        """Coarse classes, fine ones, and where that is cheap or neighbours tell nothing, none."""
        count = len(self._evidence.alphabet)
        found = [word_classes(self._evidence.usable, count, evidence) for evidence in _EVIDENCE]
        if count <= 4 or max(found[-1]) == 0:
            found.append(tuple(range(count)))
        return [classes for classes in dict.fromkeys(found) if max(classes) < _MOST_CLASSES]


def _seems_within(inner: Grammar, outer: Grammar) -> bool:
    return all(outer.parse(string) for string in inner.sample(_DRAWS))
