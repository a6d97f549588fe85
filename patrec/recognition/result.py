"""What recognition returns."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np

from patrec.recognition.primitives import Found, Place
from patrec_base import Array
from patrec_syntax import Parse
from patrec_syntax.parsing.result import Verdict
from patrec_syntax.trees.tree import ParseTree

CANDIDATES = 10


class Candidate(NamedTuple):
    """A class, and its share of the probability."""

    label: str
    confidence: float


@dataclass(frozen=True)
class Explanation:
    """The structure behind a decision."""

    text: str = ""
    detected: str = ""
    primitives: tuple[Found, ...] = ()
    parse: Parse | None = field(default=None, compare=False)


@dataclass(frozen=True, eq=False, repr=False)
class Recognition:
    """The decision about one pattern. It is true if accepted; a refused one still has its best guess.

    Its reading, primitives and tree are worked out on first use, so a script that wants only the class does
    not pay for them.
    """

    verdict: Verdict | Literal["error"]
    """Only `recognize_many` gives "error", for a pattern that cannot be read."""
    label: str | None = None
    """The name of the grammar that won."""
    confidence: float = 0.0
    """The winner's share of the probability of all classes or, under one grammar, of all readings."""
    candidates: tuple[Candidate, ...] = ()
    """The likeliest few classes, best first."""
    reason: str | None = None
    """Why the pattern was not accepted."""
    place: Place | None = None
    """Where it went wrong, if one place is to blame."""
    explain: Callable[[], Explanation] = Explanation
    figures: tuple["Recognition", ...] = ()
    """In an image of shapes, the result for each figure. The first, which is the largest, is this one."""
    pattern: Any = None
    """What was recognised, for a report to draw."""

    def __bool__(self) -> bool:
        return self.verdict == "accepted"

    def __repr__(self) -> str:
        label = f"{self.label}: " if self.label and self.label != self.text else ""
        return f"<Recognition {self.verdict}: {label}{self.text!r:.80}, confidence {self.confidence:.1%}>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Recognition) and self.__getstate__() == other.__getstate__()

    def __hash__(self) -> int:
        return hash((self.verdict, self.label, self.confidence))

    def __getstate__(self) -> dict[str, Any]:
        # The means of explaining would bring the whole model along.
        return vars(self) | {"pattern": None, "explain": Explanation, "_explanation": self._explanation}

    @property
    def text(self) -> str:
        """The reading, as the grammar would write it."""
        return self._explanation.text

    @property
    def detected(self) -> str:
        """What the detector alone would have read."""
        return self._explanation.detected

    @property
    def primitives(self) -> tuple[Found, ...]:
        """Each symbol of the reading, with its place and its probability."""
        return self._explanation.primitives

    @property
    def symbols(self) -> list[str]:
        """The reading, as a list."""
        return [found.symbol for found in self.primitives]

    @property
    def parse(self) -> Parse | None:
        """The parse behind the decision, which has the runners-up: `parse.readings(5)`."""
        return self._explanation.parse

    @property
    def logp(self) -> float:
        """The natural log of the score of the best derivation, or -inf if there is none."""
        return self.parse.logp if self.parse else -float("inf")

    @property
    def tree(self) -> ParseTree | None:
        """The structure of the reading. None if no reading fits, or if the grammar is of type 0 or 1."""
        return self.parse.tree if self.parse and self.parse.has_trees else None

    @cached_property
    def _explanation(self) -> Explanation:
        return self.explain()

    def report(self, path: str | os.PathLike[str]) -> None:
        """Write one HTML page that shows why."""
        from patrec.report import result_html, write_page

        write_page(path, "patrec", result_html(self))

    def _repr_html_(self) -> str:
        from patrec.report import framed, result_html

        return str(framed(result_html(self)))

    def _repr_svg_(self) -> str | None:
        return self.parse._repr_svg_() if self.parse else None


def ranked(names: Sequence[str], scores: Array, shares: Array) -> tuple[Candidate, ...]:
    """The best few classes that are possible at all. Ties go to the first."""
    best = np.argsort(-scores, kind="stable")[:CANDIDATES].tolist()
    return tuple(Candidate(names[at], float(shares[at])) for at in best if scores[at] > -np.inf)
