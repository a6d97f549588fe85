"""Matching ink to one grammar a class."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from patrec.classes.characters.bank import Bank, Figure
from patrec.classes.characters.costs import Costs
from patrec.classes.characters.looks import look_of
from patrec.classes.characters.reading import Reading, narrowed
from patrec.classes.characters.search import Match, Search
from patrec.classes.characters.traces import Strokes
from patrec.classes.characters.writing import symbols_of
from patrec.classes.matcher import Matcher, Stored, best_score
from patrec.classes.prototypes.texts import Originals, prototypes_in
from patrec.ink import Ink
from patrec.models.grammars import StoredGrammars
from patrec.patterns import given_ink
from patrec.recognition.result import Found
from patrec_base import Array, InputError
from patrec_syntax import Grammar, Parse

_ALLOWANCE = 15
_BRANCHES = 5
"""An edited grammar is offered the input as so many of its prototypes."""


class Description(NamedTuple):
    ink: Ink
    strokes: Strokes
    figure: Figure
    matches: list[Match]
    """With the shortlisted prototypes of the grammars that are as they were learned."""


def class_scores(bank: Bank, matches: Sequence[Match], classes: int) -> Array:
    """For each learned class, the score of its best match."""
    scores = np.full(classes, -np.inf)
    np.maximum.at(scores, bank.owners[[one.prototype for one in matches]], [-one.cost for one in matches])
    return scores


def fit_of(matches: Sequence[Match], score: float) -> float:
    """A score for each primitive of the best match, with an allowance for the figure as a whole."""
    return score / (len(min(matches, key=lambda one: one.cost).alignment.spans) + _ALLOWANCE)


class CharacterMatcher(Matcher[Description]):
    """A learned grammar is scored by the alignment kernel, and an edited one by the parser."""

    KIND: ClassVar[str] = "characters:strokes"

    def __init__(self, grammars: Mapping[str, Grammar], search: Search, originals: Originals) -> None:
        self.grammars = StoredGrammars(grammars)
        self._search, self._bank, self._originals = search, search.bank, originals
        self._classes = originals.among(self.grammars)
        self._allowed = np.isin(self._bank.owners, self._classes)
        self._labels = list(self.grammars)
        self._places = {label: place for place, label in enumerate(self._labels)}
        self._edited = {
            label: self._prototypes(label)
            for label, place in self._places.items()
            if self._classes[place] < 0
        }

    def describe(self, x: Any) -> Description:
        ink = given_ink(x)
        strokes = Strokes.of(ink)
        figure = self._bank.cutting.figure(strokes, look_of(strokes))
        return Description(ink, strokes, figure, self._search.matches(figure, self._allowed))

    def scores(self, description: Description) -> Array:
        scores: Array = class_scores(self._bank, description.matches, len(self._originals.digests))[
            self._classes
        ]
        for label in self._edited:
            scores[self._places[label]] = best_score(self.parse(description, label)[0])
        return scores

    def fit(self, description: Description, index: int, score: float) -> float:
        return fit_of(self._matches(description, self._labels[index]), score)

    def parse(self, description: Description, label: str, in_full: bool = False) -> tuple[Parse, Reading]:
        """Under one class's grammar. Unless `in_full`, the lattice lacks arcs that are known to lose."""
        grammar, matches = (
            self.grammars[label],
            sorted(self._matches(description, label), key=lambda one: one.cost),
        )
        if not in_full:
            matches = matches[:_BRANCHES] if label in self._edited else [narrowed(matches[0])]
        reading = Reading(self._bank, matches, description.strokes.numbers, grammar.primitives)
        return grammar.parse(reading.lattice, edits=grammar.edits), reading

    def explain(self, description: Description, label: str) -> tuple[Parse, tuple[Found, ...]]:
        parse, reading = self.parse(description, label)
        return parse, reading.primitives(parse, description.ink)

    def texts(self, parse: Parse, primitives: Sequence[Found], label: str) -> tuple[str, str]:
        return label, label

    def with_grammars(self, grammars: Mapping[str, Grammar]) -> Self:
        return type(self)(grammars, self._search, self._originals)

    def stored(self) -> Stored:
        settings, arrays = self._bank.stored()
        return settings | {"costs": self._search.costs._asdict(), "learned": self._originals.digests}, arrays

    @classmethod
    def restored(cls, grammars: Mapping[str, Grammar], stored: Stored) -> Self:
        bank, originals = Bank.restored(stored), Originals(list(map(str, stored[0]["learned"])))
        costs = Costs(*(float(stored[0]["costs"][name]) for name in Costs._fields))
        has_all = np.array_equal(np.unique(bank.owners), np.arange(len(originals.digests)))
        if not (has_all and all(0 < cost < math.inf for cost in costs)):
            raise InputError(
                "the classifier is damaged: its costs or its classes are not as they were learned"
            )
        return cls(grammars, Search(bank, costs), originals)

    def _matches(self, description: Description, label: str) -> list[Match]:
        if label in self._edited:
            return self._search.matches(description.figure, self._edited[label])
        is_own = self._bank.owners == self._classes[self._places[label]]
        listed = [match for match in description.matches if is_own[match.prototype]]
        return listed or self._search.matches(description.figure, is_own)

    def _prototypes(self, label: str) -> Array:
        """A mask of those that an edited grammar draws on."""
        grammar, is_used = self.grammars[label], np.zeros(len(self._bank), bool)
        is_used[prototypes_in(grammar, len(self._bank))] = True
        # Digits alone, as in a grammar of sums, would pass for the symbols of whole examples.
        has_pieces = any(
            symbol in grammar.primitives
            for prototype in is_used.nonzero()[0].tolist()
            for symbol in symbols_of(prototype, self._bank.counts_of(prototype))
        )
        if grammar.kind != "string" or not has_pieces:
            raise InputError(
                f"the grammar for `{label}` must derive strings of the model's own primitives, "
                'such as "0.1.1"; start from one that the model exports'
            )
        return is_used
