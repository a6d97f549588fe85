"""The samples as the search sees them: distinct, shortest first, and with one character for each symbol."""

import random
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import accumulate, islice

from patrec_syntax.inference.algorithms.chunking.scoring import Sample, Scored
from patrec_syntax.inference.algorithms.chunking.sketch import FIRST_TERMINAL, Sketch, terminal
from patrec_syntax.inference.algorithms.chunking.writing import grammar_of
from patrec_syntax.inference.task import String, Task

LONGEST = 250
"""The longest string that a beam sees. Probabilities of longer ones may underflow."""
_SYMBOLS = 1500
_NEGATIVE_SYMBOLS = 500
_ERRORS = 8
_PROBES = 60
_LONGEST_PROBE = 40


class Evidence:
    """ε is left out, and is added to the grammar at the end."""

    def __init__(self, task: Task[String]) -> None:
        self.alphabet = task.alphabet
        self._seed = task.seed
        self._positives, self._negatives = self._encoded(task.positives), self._encoded(task.negatives)
        self.usable = [string for string in self._positives if len(string) <= LONGEST]
        self.seen = shortest(self.usable, _SYMBOLS)
        self.refused = shortest([one for one in self._negatives if len(one) <= LONGEST], _NEGATIVE_SYMBOLS)

    def sample(self, strings: Sequence[str]) -> Sample:
        return Sample(strings, len(self.alphabet))

    def errors(self, sketch: Sketch) -> tuple[list[str], list[str]]:
        """The first few positives that a grammar rejects, and the first few negatives that it accepts."""
        grammar = grammar_of(sketch, self.alphabet)

        def first(strings: list[str], is_derived: bool) -> list[str]:
            wrong = (string for string in strings if bool(grammar.parse(self._decoded(string))) == is_derived)
            return list(islice(wrong, _ERRORS))

        return first(self._positives, False), first(self._negatives, True)

    def is_convinced_by(self, scored: Scored) -> bool:
        """Whether a grammar knows more than which symbols may be neighbours.

        It must compress the strings that it saw, derive nearly all samples, and reject many splices of them.
        """
        real, spliced = self._probes
        plain = self.sample(self.seen).score(frozenset(), 0.0)
        return (
            plain is not None
            and scored.nats < 0.97 * plain.nats
            and real.derived(scored.sketch) >= 0.85 * len(real.strings)
            and spliced.derived(scored.sketch) < 0.75 * len(spliced.strings)
        )

    @cached_property
    def _probes(self) -> tuple[Sample, Sample]:
        """Some samples, and new strings that begin as one sample and at some symbol go on as another."""
        draw, known = random.Random(self._seed), set(self._positives)
        pool = [string for string in self.usable if len(string) <= _LONGEST_PROBE] or self.seen
        splices = []
        for _ in range(5 * _PROBES):
            first, second = draw.choices(pool, k=2)
            cut = draw.randrange(len(first))
            if places := [place for place, symbol in enumerate(second) if symbol == first[cut]]:
                splices.append(first[:cut] + second[draw.choice(places) :])
        new = [string for string in dict.fromkeys(splices) if string not in known]
        return self.sample(draw.sample(pool, min(_PROBES, len(pool)))), self.sample(new[:_PROBES])

    def _encoded(self, strings: Iterable[String]) -> list[str]:
        codes = {name: terminal(index) for index, name in enumerate(self.alphabet)}
        return ordered("".join(map(codes.__getitem__, string)) for string in strings if string)

    def _decoded(self, string: str) -> list[str]:
        return [self.alphabet[ord(symbol) - FIRST_TERMINAL] for symbol in string]


def ordered(strings: Iterable[str]) -> list[str]:
    return sorted(set(strings), key=lambda string: (len(string), string))


def shortest(strings: Sequence[str], symbols: int) -> list[str]:
    """Of some ordered strings, the first few, and the first that has each terminal."""
    count = sum(total < symbols for total in accumulate(map(len, strings))) + 1
    chosen = list(strings[: max(count, 4)])
    known = set("".join(chosen))
    for string in strings:
        if not known.issuperset(string):
            chosen.append(string)
            known.update(string)
    return chosen
