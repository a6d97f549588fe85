"""Matching figures to one `%closed` grammar a class."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np

from patrec.classes.matcher import Stored
from patrec.classes.prototypes.matcher import Compared, PrototypeMatcher
from patrec.classes.shapes.bank import Bank, Detector, Match, Probe
from patrec.classes.shapes.parts import Parts
from patrec.classes.shapes.reading import grammar_text, lattice_for, primitives_of, symbols_of
from patrec.classes.shapes.views import LOOK_FEATURES, STEP_FEATURES, Shape
from patrec.models.contents import checked_arrays, checked_number, checked_texts, require
from patrec.models.grammars import StoredGrammars
from patrec.recognition.primitives import Found
from patrec.shapes.figure import Figure
from patrec_base import Array
from patrec_syntax import Edits, Grammar, Parse

_OFFERS, _SLACK = 3, 2
"""An edited grammar is offered so many prototypes, each within so many steps of its best alignment."""


_LAYOUTS = {
    "of_steps": "float32[step_features, width]",
    "of_looks": "float32[look_features, look_width]",
    "symbols": "float32[prototypes, steps, width]",
    "looks": "float32[prototypes, look_width]",
    "owners": "int64[prototypes] >= 0",
    "weights": "float64[prototypes] > 0",
}

Description = Compared[Probe, Match]


class ShapeMatcher(PrototypeMatcher[Probe, Match]):
    KIND: ClassVar[str] = "shapes:contours"
    HINT: ClassVar[str] = (
        'such as "0.1"; start from one that it exports, or for lines and corners use the model `outline`'
    )

    def __init__(self, grammars: StoredGrammars, bank: Bank, reach: float, learned: Sequence[str]) -> None:
        """`reach` is the widest gap between the parts of one figure."""
        self._bank, self._reach = bank, reach
        super().__init__(grammars, bank.owners, learned)

    def figures(self, x: Any) -> list[Figure]:
        """Largest first. Raises Unreadable if there is none."""
        return Parts(x).figures(self._reach)

    def fit(self, description: Description, index: int, score: float) -> float:
        return score

    def parse(self, description: Description, label: str) -> tuple[Parse, Match]:
        matches, gap = self._matches(description, label), self._bank.gap
        if label in self._edited:
            grammar = self.grammars[label]
            parses = [
                (grammar.parse(lattice_for(match, gap, _SLACK), edits=self._edits(grammar, match)), match)
                for match in matches[:_OFFERS]
            ]
            return max(parses, key=lambda pair: (pair[0].verdict == "undecided", pair[0].logp))
        # The kernel has found the rule and the starting point that win, so the parser tries no others.
        winner = Grammar.from_text(grammar_text(label, self._bank, [matches[0].prototype], closed=False))
        return winner.parse(lattice_for(matches[0], gap, 0), edits=winner.edits), matches[0]

    def explain(self, description: Description, label: str) -> tuple[Parse, tuple[Found, ...]]:
        parse, match = self.parse(description, label)
        return parse, primitives_of(parse, match, description.probe.views[match.view])

    def stored(self) -> Stored:
        bank, detector = self._bank, self._bank.detector
        return {"mirrors": detector.mirrors, "reach": self._reach, "learned": self._learned}, {
            "of_steps": detector.of_steps,
            "of_looks": detector.of_looks,
            "symbols": bank.symbols.astype(np.float16),
            "looks": bank.looks,
            "owners": bank.owners,
            "weights": bank.weights,
        }

    @classmethod
    def restored(cls, grammars: StoredGrammars, stored: Stored) -> Self:
        settings, arrays = stored[0], checked_arrays(stored[1], _LAYOUTS)
        steps, of_steps, of_looks = arrays["symbols"].shape[1], arrays.pop("of_steps"), arrays.pop("of_looks")
        is_known = steps in (32, 64) and len(of_steps) <= STEP_FEATURES and len(of_looks) <= LOOK_FEATURES
        require(is_known, "its prototypes do not fit its detector")
        bank = Bank(Detector(steps, bool(settings["mirrors"]), of_steps, of_looks), **arrays)
        return cls(grammars, bank, checked_number(settings["reach"]), checked_texts(settings["learned"]))

    def _probe(self, x: Any) -> Probe:
        return self._bank.detector.probe(Shape.of(x if isinstance(x, Figure) else self.figures(x)[0]))

    def _search(self, probe: Probe, allowed: Array) -> list[Match]:
        return self._bank.matches(probe, allowed)

    def _symbols_of(self, prototype: int) -> list[str]:
        return symbols_of(prototype, self._bank.detector.steps)

    def _edits(self, grammar: Grammar, match: Match) -> Edits | None:
        """The grammar's own, but without inserting other prototypes' symbols, which only wastes time."""
        if grammar.edits is None:
            return None
        own = self._symbols_of(match.prototype)
        return replace(
            grammar.edits, insert={None: math.inf} | {one: grammar.edits.insertion(one) for one in own}
        )
