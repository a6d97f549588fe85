"""Matching figures to one `%closed` grammar a class."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from patrec.classes.matcher import Matcher, Stored, best_score
from patrec.classes.prototypes.texts import Originals, prototypes_in
from patrec.classes.shapes.bank import Bank, Detector, Match, Probe
from patrec.classes.shapes.parts import Parts
from patrec.classes.shapes.reading import grammar_text, lattice_for, primitives_of, symbols_of
from patrec.classes.shapes.views import LOOK_FEATURES, STEP_FEATURES, Shape
from patrec.models.grammars import StoredGrammars
from patrec.recognition.result import Found
from patrec.shapes.figure import Figure
from patrec_base import Array, InputError
from patrec_syntax import Edits, Grammar, Parse

_OFFERS, _SLACK = 3, 2
"""An edited grammar is offered so many prototypes, each within so many steps of its best alignment."""


class Description(NamedTuple):
    probe: Probe
    matches: list[Match]
    """With the shortlisted prototypes of the grammars that are as they were learned."""


class ShapeMatcher(Matcher[Description]):
    """A learned grammar is scored by the alignment kernel, and an edited one by the parser."""

    KIND: ClassVar[str] = "shapes:contours"

    def __init__(
        self, grammars: Mapping[str, Grammar], bank: Bank, reach: float, originals: Originals
    ) -> None:
        """`reach` is the widest gap between the parts of one figure."""
        self.grammars = StoredGrammars(grammars)
        self._bank, self._reach, self._originals = bank, reach, originals
        self._classes = dict(zip(self.grammars, originals.among(self.grammars).tolist(), strict=True))
        self._allowed = np.isin(bank.owners, list(self._classes.values()))
        self._edited = {label: self._prototypes(label) for label, index in self._classes.items() if index < 0}

    def figures(self, x: Any) -> list[Figure]:
        """Largest first. Raises Unreadable if there is none."""
        return Parts(x).figures(self._reach)

    def describe(self, x: Any) -> Description:
        probe = self._bank.detector.probe(Shape.of(x if isinstance(x, Figure) else self.figures(x)[0]))
        return Description(probe, self._bank.matches(probe, self._allowed))

    def scores(self, description: Description) -> Array:
        learned = self._bank.class_scores(description.matches)
        return np.array(
            [
                best_score(self._parse(description, label)[0]) if index < 0 else learned[index]
                for label, index in self._classes.items()
            ]
        )

    def fit(self, description: Description, index: int, score: float) -> float:
        return score

    def explain(self, description: Description, label: str) -> tuple[Parse, tuple[Found, ...]]:
        parse, match = self._parse(description, label)
        return parse, primitives_of(parse, match, description.probe.views[match.view])

    def texts(self, parse: Parse, primitives: Sequence[Found], label: str) -> tuple[str, str]:
        return label, label

    def with_grammars(self, grammars: Mapping[str, Grammar]) -> Self:
        return type(self)(grammars, self._bank, self._reach, self._originals)

    def stored(self) -> Stored:
        bank, detector = self._bank, self._bank.detector
        return {"mirrors": detector.mirrors, "reach": self._reach, "learned": self._originals.digests}, {
            "of_steps": detector.of_steps,
            "of_looks": detector.of_looks,
            "symbols": bank.symbols.astype(np.float16),
            "looks": bank.looks,
            "owners": bank.owners,
            "weights": bank.weights,
        }

    @classmethod
    def restored(cls, grammars: Mapping[str, Grammar], stored: Stored) -> Self:
        settings, arrays = stored
        of_steps, of_looks, symbols, looks = (
            arrays[name].astype(np.float32) for name in ("of_steps", "of_looks", "symbols", "looks")
        )
        detector = Detector(symbols.shape[1], bool(settings["mirrors"]), of_steps, of_looks)
        bank = Bank(detector, symbols, looks, arrays["owners"].astype(int), arrays["weights"].astype(float))
        originals = Originals(list(map(str, settings["learned"])))
        if not (all(np.isfinite(array).all() for array in arrays.values()) and _is_sound(bank, originals)):
            raise InputError(
                "the classifier is damaged: its prototypes do not fit its detector or its classes"
            )
        return cls(grammars, bank, float(settings["reach"]), originals)

    def _parse(self, description: Description, label: str) -> tuple[Parse, Match]:
        bank, probe = self._bank, description.probe
        if label in self._edited:
            grammar = self.grammars[label]
            parses = [
                (
                    grammar.parse(lattice_for(match, bank.gap, _SLACK), edits=self._edits(grammar, match)),
                    match,
                )
                for match in bank.matches(probe, self._edited[label])[:_OFFERS]
            ]
            return max(parses, key=lambda pair: (pair[0].verdict == "undecided", pair[0].logp))
        is_own = bank.owners == self._classes[label]
        match = (
            [one for one in description.matches if is_own[one.prototype]] or bank.matches(probe, is_own)
        )[0]
        # The kernel has found the rule and the starting point that win, so the parser tries no others.
        winner = Grammar.from_text(grammar_text(label, bank, [match.prototype], closed=False))
        return winner.parse(lattice_for(match, bank.gap, 0), edits=winner.edits), match

    def _edits(self, grammar: Grammar, match: Match) -> Edits | None:
        """The grammar's own, but without inserting other prototypes' symbols, which only wastes time."""
        if grammar.edits is None:
            return None
        own = symbols_of(match.prototype, self._bank.detector.steps)
        return replace(
            grammar.edits, insert={None: math.inf} | {one: grammar.edits.insertion(one) for one in own}
        )

    def _prototypes(self, label: str) -> Array:
        """A mask of those that an edited grammar draws on."""
        grammar, is_used = self.grammars[label], np.zeros(len(self._bank), bool)
        is_used[prototypes_in(grammar, len(self._bank))] = True
        if grammar.kind != "string" or not is_used.any():
            raise InputError(
                f'the grammar for `{label}` must be written in the model\'s own primitives, such as "0.1"; '
                "start from one that the model exports, or for lines and corners use the model `outline`"
            )
        return is_used


def _is_sound(bank: Bank, originals: Originals) -> bool:
    steps, _, of_steps, of_looks = bank.detector
    return (
        steps in (32, 64)
        and of_steps.ndim == of_looks.ndim == 2
        and len(of_steps) <= STEP_FEATURES
        and len(of_looks) <= LOOK_FEATURES
        and bank.symbols.shape == (len(bank), steps, of_steps.shape[1])
        and bank.looks.shape == (len(bank), of_looks.shape[1])
        and bank.weights.shape == bank.owners.shape == (len(bank),)
        and bool((bank.weights > 0).all())
        and np.array_equal(np.unique(bank.owners), np.arange(len(originals.digests)))
    )
