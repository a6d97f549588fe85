"""The search for a context-free grammar: beams over word classes, each then finished over the symbols.

A beam sees only the shortest strings, which show the structure best. Whatever longer ones its result does not
derive are added to them, until it derives all.
"""

import math
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import accumulate, islice

from patrec_base.progress import track
from patrec_syntax.grammar import Grammar
from patrec_syntax.inference.chunking.beam import Beam
from patrec_syntax.inference.chunking.classes import bigrams, over_classes, over_symbols, word_classes
from patrec_syntax.inference.chunking.scoring import Sample, Scored, rules_nats
from patrec_syntax.inference.chunking.sketch import FIRST_TERMINAL, Sketch, terminal
from patrec_syntax.inference.chunking.writing import grammar_of, tidied
from patrec_syntax.inference.task import String, Task

_STEPS = 4e9
_SYMBOLS = 1500
_NEGATIVE_SYMBOLS = 500
_LONGEST = 250
_MOST_TERMINALS = 250
_MOST_CLASSES = 16
_EVIDENCE = (12.0, math.inf)
_PLANS = ((3, 0.3, 1000), (8, 0.0, 250), (10, 0.1, 800), (20, 0.0, 400), (16, 0.7, 600))
"""The beams to run, cheapest first: each one's width, its surcharge and the symbols that it sees."""
_FINISHING = (2, 0.5)
_CONVINCING = 0.97
_REPAIRS = 5
_ADDED = 8
_TRIED_FOR_BREVITY = 12
_DRAWS = 100


class Search:
    """Strings are held as text, with one character for each symbol, and in order of length."""

    def __init__(self, task: Task[String]) -> None:
        self._task = task
        self._codes = {name: terminal(index) for index, name in enumerate(task.alphabet)}
        self._positives, self._negatives = self._encoded(task.positives), self._encoded(task.negatives)
        self._usable = [string for string in self._positives if len(string) <= _LONGEST]
        self._budget = _STEPS * task.effort
        self._steps = 0
        self._finished: dict[Sketch, list[Scored]] = {}

    def best(self, must_convince: bool) -> Sketch | None:
        """The rules for all the positives but ε, or None if none were found."""
        if not self._usable or len(self._codes) > _MOST_TERMINALS:
            return None
        records = [math.inf]
        for plan in track(_PLANS, "Chunking and merging"):
            for classes in self._partitions:
                self._attempt(classes, *plan)
            records.append(min((one.nats for one in self._found()), default=math.inf))
            if self._is_done(records):
                break
        return (
            self._covering(self._found())
            if records[-1] < (self._plain_nats if must_convince else math.inf)
            else None
        )

    def _is_done(self, records: list[float]) -> bool:
        """A good grammar that one more beam does not better is kept. A poor one gets a small budget."""
        is_good = records[-1] < self._plain_nats
        is_settled = len(records) > 3 and records[-1] > records[-2] - 1
        return (is_good and is_settled) or self._steps > self._budget / (1 if is_good else 3)

    def _attempt(self, classes: tuple[int, ...], width: int, surcharge: float, symbols: int) -> None:
        if self._steps > self._budget:
            return
        strings = _shortest(_ordered(over_classes(self._usable, classes)), symbols)
        found = self._beam(
            Beam(Sample(strings, max(classes) + 1), Sample([], 0), width, surcharge), frozenset()
        )
        if found and (start := over_symbols(found[0].sketch, classes)) not in self._finished:
            self._finished[start] = self._beam(self._finishing(self._seen, self._refused), start)

    def _beam(self, beam: Beam, start: Sketch) -> list[Scored]:
        found = beam.search(start, self._budget / 8)
        self._steps += beam.sample.steps + beam.negatives.steps
        return found

    def _finishing(self, positives: list[str], negatives: list[str]) -> Beam:
        return Beam(Sample(positives, len(self._codes)), Sample(negatives, len(self._codes)), *_FINISHING)

    def _found(self) -> list[Scored]:
        every = (one for found in self._finished.values() for one in found)
        return sorted(every, key=lambda one: round(one.nats, 4))

    def _covering(self, found: list[Scored]) -> Sketch | None:
        """The best grammar, mended until it is right on all the samples."""
        positives, negatives = self._seen, self._refused
        for _ in range(_REPAIRS):
            sketch = tidied(self._briefest(found))
            grammar = grammar_of(sketch, self._task.alphabet)
            missed, wrong = (
                self._errors(grammar, self._positives, True),
                self._errors(grammar, self._negatives, False),
            )
            if not missed and not wrong:
                return sketch
            if max(map(len, missed + wrong)) > _LONGEST or self._steps > 1.5 * self._budget:
                break
            positives, negatives = positives + missed, negatives + wrong
            if not (found := self._beam(self._finishing(positives, negatives), found[0].sketch)):
                break
        return None

    def _errors(self, grammar: Grammar, strings: list[str], wanted: bool) -> list[str]:
        def is_derived(string: str) -> bool:
            return bool(grammar.parse([self._task.alphabet[ord(one) - FIRST_TERMINAL] for one in string]))

        return list(islice((string for string in strings if is_derived(string) != wanted), _ADDED))

    def _briefest(self, found: list[Scored]) -> Sketch:
        """The best, or a smaller rival if it seems to have the same language and only fits the frequencies worse."""
        best = found[0].sketch
        rivals = [one.sketch for one in found if rules_nats(one.sketch) < rules_nats(best)]
        rivals = sorted(list(dict.fromkeys(rivals))[:_TRIED_FOR_BREVITY], key=rules_nats)
        own = grammar_of(best, self._task.alphabet)
        for rival in rivals:
            other = grammar_of(rival, self._task.alphabet)
            if _seems_within(other, own) and _seems_within(own, other):
                return rival
        return best

    @cached_property
    def _partitions(self) -> list[tuple[int, ...]]:
        count = len(self._codes)
        found = [word_classes(self._usable, count, evidence) for evidence in _EVIDENCE]
        if count <= 4 or max(found[-1]) == 0:
            found.append(tuple(range(count)))
        return [classes for classes in dict.fromkeys(found) if max(classes) < _MOST_CLASSES]

    @cached_property
    def _seen(self) -> list[str]:
        return _shortest(self._usable, _SYMBOLS)

    @cached_property
    def _refused(self) -> list[str]:
        return _shortest([string for string in self._negatives if len(string) <= _LONGEST], _NEGATIVE_SYMBOLS)

    @cached_property
    def _plain_nats(self) -> float:
        """What a grammar must beat: the symbols' frequencies, and the bigrams of their classes."""
        sketches = [frozenset[str]()]
        for classes in self._partitions:
            sketches.append(over_symbols(bigrams(over_classes(self._seen, classes)), classes))
        sample = Sample(self._seen, len(self._codes))
        return _CONVINCING * min(one.nats for sketch in sketches if (one := sample.score(sketch, 0.0)))

    def _encoded(self, strings: Iterable[String]) -> list[str]:
        return _ordered("".join(map(self._codes.__getitem__, string)) for string in strings if string)


def _ordered(strings: Iterable[str]) -> list[str]:
    return sorted(set(strings), key=lambda string: (len(string), string))


def _shortest(strings: Sequence[str], symbols: int) -> list[str]:
    """Of some ordered strings, the first few, and the first that has each terminal."""
    count = sum(total < symbols for total in accumulate(map(len, strings))) + 1
    chosen = list(strings[: max(count, 4)])
    known = set("".join(chosen))
    for string in strings:
        if not known.issuperset(string):
            chosen.append(string)
            known.update(string)
    return chosen


def _seems_within(inner: Grammar, outer: Grammar) -> bool:
    return all(outer.parse(string) for string in inner.sample(_DRAWS, max_length=40))
