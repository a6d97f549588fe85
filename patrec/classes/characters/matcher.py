"""Matching ink to one grammar a class."""

from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple, Self

from patrec.classes.characters.bank import Bank, Figure
from patrec.classes.characters.costs import Costs
from patrec.classes.characters.looks import look_of
from patrec.classes.characters.reading import Reading, narrowed
from patrec.classes.characters.search import Match, Search
from patrec.classes.characters.traces import Strokes
from patrec.classes.characters.writing import symbols_of
from patrec.classes.matcher import Stored
from patrec.classes.prototypes.matcher import Compared, PrototypeMatcher
from patrec.ink import Ink
from patrec.models.contents import checked_number, checked_texts
from patrec.models.grammars import StoredGrammars
from patrec.patterns import given_ink
from patrec.recognition.primitives import Found
from patrec_base import Array
from patrec_syntax import Parse

_ALLOWANCE = 15
_BRANCHES = 5
"""An edited grammar is offered the input as so many of its prototypes."""


class Written(NamedTuple):
    ink: Ink
    strokes: Strokes
    figure: Figure


Description = Compared[Written, Match]


def fit_of(matches: Sequence[Match], score: float) -> float:
    """A score for each primitive of the best match, with an allowance for the figure as a whole."""
    return score / (len(min(matches, key=lambda one: one.cost).alignment.spans) + _ALLOWANCE)


class CharacterMatcher(PrototypeMatcher[Written, Match]):
    KIND: ClassVar[str] = "characters:strokes"
    HINT: ClassVar[str] = 'such as "0.1.1"; start from one that the model exports'

    def __init__(self, grammars: StoredGrammars, search: Search, learned: Sequence[str]) -> None:
        self._bank, self._searcher = search.bank, search
        super().__init__(grammars, search.bank.owners, learned)

    def fit(self, description: Description, index: int, score: float) -> float:
        return fit_of(self._matches(description, self._labels[index]), score)

    def parse(self, description: Description, label: str, in_full: bool = False) -> tuple[Parse, Reading]:
        """Unless `in_full`, the lattice lacks arcs that are known to lose."""
        grammar, matches = self.grammars[label], self._matches(description, label)
        if not in_full:
            matches = matches[:_BRANCHES] if label in self._edited else [narrowed(matches[0])]
        reading = Reading(self._bank, matches, description.probe.strokes.numbers, grammar.primitives)
        return grammar.parse(reading.lattice, edits=grammar.edits), reading

    def explain(self, description: Description, label: str) -> tuple[Parse, tuple[Found, ...]]:
        parse, reading = self.parse(description, label)
        return parse, reading.primitives(parse, description.probe.ink)

    def stored(self) -> Stored:
        settings, arrays = self._bank.stored()
        return settings | {"costs": self._searcher.costs._asdict(), "learned": self._learned}, arrays

    @classmethod
    def restored(cls, grammars: StoredGrammars, stored: Stored) -> Self:
        settings = stored[0]
        costs = Costs(*(checked_number(settings["costs"][name], 1e-9, 1e6) for name in Costs._fields))
        return cls(grammars, Search(Bank.restored(stored), costs), checked_texts(settings["learned"]))

    def _probe(self, x: Any) -> Written:
        strokes = Strokes.of(ink := given_ink(x))
        return Written(ink, strokes, self._bank.cutting.figure(strokes, look_of(strokes)))

    def _search(self, probe: Written, allowed: Array) -> list[Match]:
        return self._searcher.matches(probe.figure, allowed)

    def _symbols_of(self, prototype: int) -> list[str]:
        return symbols_of(prototype, self._bank.counts_of(prototype))
