"""Matching under grammars of prototypes: a learned one by a kernel, and an edited one by the parser."""

from abc import abstractmethod
from collections.abc import Sequence
from copy import copy
from typing import Any, ClassVar, Generic, NamedTuple, Protocol, Self, TypeVar

import numpy as np

from patrec.classes.matcher import Matcher, best_score
from patrec.classes.prototypes.texts import prototypes_in
from patrec.models.contents import require
from patrec.models.grammars import StoredGrammars
from patrec.recognition.primitives import Found
from patrec_base import Array, InputError
from patrec_syntax import Parse


class Priced(Protocol):
    """The best reading of a pattern as one prototype."""

    @property
    def prototype(self) -> int: ...

    @property
    def cost(self) -> float: ...


Probe = TypeVar("Probe")
Match = TypeVar("Match", bound=Priced)


class Compared(NamedTuple, Generic[Probe, Match]):
    probe: Probe
    """The pattern, as it is compared with prototypes."""
    matches: list[Match]
    """With the shortlisted prototypes of the grammars that are as they were learned."""


def class_scores(matches: Sequence[Priced], owners: Array, classes: int) -> Array:
    """For each learned class, the score of its best match. `owners` has each prototype's class."""
    scores = np.full(classes, -np.inf)
    np.maximum.at(scores, owners[[one.prototype for one in matches]], [-one.cost for one in matches])
    return scores


class PrototypeMatcher(Matcher[Compared[Probe, Match]]):
    """`learned` has the digest of each class's grammar as learned. Only for that do the arrays stand in."""

    HINT: ClassVar[str]
    """For the author of a grammar that has none of the prototypes' symbols."""

    def __init__(self, grammars: StoredGrammars, owners: Array, learned: Sequence[str]) -> None:
        require(np.array_equal(np.unique(owners), np.arange(len(learned))), "a class has no prototype")
        self._owners, self._learned = owners, list(learned)
        self._adopt(grammars)

    def describe(self, x: Any) -> Compared[Probe, Match]:
        return Compared(probe := self._probe(x), self._search(probe, self._allowed))

    def scores(self, description: Compared[Probe, Match]) -> Array:
        scores: Array = class_scores(description.matches, self._owners, len(self._learned))[self._classes]
        for label in self._edited:
            scores[self._places[label]] = best_score(self.parse(description, label)[0])
        return scores

    def texts(self, parse: Parse, primitives: Sequence[Found], label: str) -> tuple[str, str]:
        return label, label

    def with_grammars(self, grammars: StoredGrammars) -> Self:
        other = copy(self)
        other._adopt(grammars)
        return other

    @abstractmethod
    def parse(self, description: Compared[Probe, Match], label: str) -> tuple[Parse, Any]:
        """Under one class's grammar, with what leads from the parse back to the pattern."""

    @abstractmethod
    def _probe(self, x: Any) -> Probe: ...

    @abstractmethod
    def _search(self, probe: Probe, allowed: Array) -> list[Match]:
        """With the likeliest of the prototypes that a mask allows."""

    @abstractmethod
    def _symbols_of(self, prototype: int) -> list[str]:
        """Those of its pieces or steps."""

    def _matches(self, description: Compared[Probe, Match], label: str) -> list[Match]:
        """With the prototypes of one class. The cheapest comes first."""
        if label in self._edited:
            found = self._search(description.probe, self._edited[label])
        else:
            is_own = self._owners == self._classes[self._places[label]]
            found = [match for match in description.matches if is_own[match.prototype]]
            found = found or self._search(description.probe, is_own)
        return sorted(found, key=lambda match: match.cost)

    def _adopt(self, grammars: StoredGrammars) -> None:
        unedited = grammars.unedited(self._learned)
        self.grammars, self._labels = grammars, list(grammars)
        self._classes = np.array([unedited.get(label, -1) for label in grammars], np.int64)
        self._places = {label: place for place, label in enumerate(grammars)}
        self._allowed = np.isin(self._owners, self._classes)
        self._edited = {label: self._used(label) for label in grammars if label not in unedited}

    def _used(self, label: str) -> Array:
        """A mask of the prototypes that an edited grammar draws on."""
        grammar = self.grammars[label]
        named = prototypes_in(grammar, len(self._owners))
        # Digits alone, as in a grammar of sums, would pass for the numbers of prototypes.
        is_foreign = all(grammar.primitives.isdisjoint(self._symbols_of(one)) for one in named.tolist())
        if grammar.kind != "string" or is_foreign:
            raise InputError(
                f"the grammar for `{label}` must derive strings of the model's own primitives, {self.HINT}; "
                "to read a line of symbols, train with --reader (reader=True)"
            )
        return np.isin(np.arange(len(self._owners)), named)
