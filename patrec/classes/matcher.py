"""What a classifier asks of each kind of pattern. Bayes' rule, rejection and files are its own job."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, TypeVar

import numpy as np

from patrec.recognition.primitives import Found
from patrec_base import Array
from patrec_syntax import Parse

if TYPE_CHECKING:
    from patrec.models.grammars import StoredGrammars

Description = TypeVar("Description")
Stored = tuple[dict[str, Any], dict[str, Array]]
"""Settings that JSON can hold, and plain arrays."""


class Matcher(ABC, Generic[Description]):
    """One grammar a class, and the way to score a pattern under all of them.

    Arrays may stand in for a grammar, but only while it has the digest that it had when they were made.
    """

    KIND: ClassVar[str]
    """Its name in model files: the module of `patrec.classes` that holds it, a colon, and any word."""
    grammars: "StoredGrammars"

    @abstractmethod
    def describe(self, x: Any) -> Description:
        """Cut a pattern into primitives. Raises InputError if it is of another kind."""

    @abstractmethod
    def scores(self, description: Description) -> Array:
        """For each of `grammars`, the log score of the parse: its best derivation's, or the sum over all.

        A class that rejects the pattern, or is not on its shortlist, has `-inf`. One whose parse is
        undecided has NaN, as `best_score` gives.
        """

    @abstractmethod
    def fit(self, description: Description, index: int, score: float) -> float:
        """How well the class at `index` explains the pattern, whatever the pattern's size. More is better.

        `-inf` has the pattern rejected, however few examples there were to set a bound by.
        """

    @abstractmethod
    def explain(self, description: Description, label: str) -> tuple[Parse, tuple[Found, ...]]:
        """The parse behind one class's score, and its primitives with their places in the pattern."""

    def texts(self, parse: Parse, primitives: Sequence[Found], label: str) -> tuple[str, str]:
        """The reading that `explain` found, and the pattern as it was before any correction."""
        seen = [found.detected for found in primitives if found.detected is not None]
        return parse.grammar.join(parse.symbols), parse.grammar.join(seen)

    @abstractmethod
    def with_grammars(self, grammars: "StoredGrammars") -> Self:
        """The same matcher with edited, added or fewer grammars, whose scores follow from these."""

    @abstractmethod
    def stored(self) -> Stored:
        """All but the grammars."""

    @classmethod
    @abstractmethod
    def restored(cls, grammars: "StoredGrammars", stored: Stored) -> Self:
        """Raises InputError if what was stored is damaged."""


def best_score(parse: Parse) -> float:
    """That of the best derivation, or NaN if the budget ran out before there was a verdict."""
    return math.nan if parse.verdict == "undecided" else parse.logp


@dataclass(frozen=True)
class Course:
    """What the `learn` of each module here is given: patterns of its kind, and the user's choices."""

    patterns: Sequence[Any]
    labels: Sequence[str]
    extras: Sequence[Mapping[str, Any]]
    """For each pattern, what else its row of the data holds, such as the `tree` beside `strokes`."""
    method: str = "auto"
    detector: Any = None
    """An unfitted estimator, if the user chose one."""
    options: Mapping[str, Any] = field(default_factory=dict)
    """The method's own."""
    seed: int = 0
    effort: float = 1.0

    def numbered(self) -> tuple[list[str], Array]:
        """The classes in order, and the index of each pattern's."""
        classes, truth = np.unique(np.array(self.labels, object), return_inverse=True)
        return classes.tolist(), truth


@dataclass(frozen=True)
class Lesson:
    """What `learn` returns. From the held-out figures, the classifier sets its confidence and rejection."""

    matcher: Matcher[Any]
    summary: str
    """What was chosen, in a line."""
    scores: Array
    """Shape (held-out patterns, classes): their scores under grammars that were learned without them."""
    truth: Array
    """The index of each one's class."""
    fits: Array
    """`Matcher.fit` of each under its best class. With too little data, all three arrays may be empty."""
    has_priors: bool = False
    """The scores already reflect how common each class was in training, as discriminative ones do."""
    is_stochastic: bool = False
    """The scores are log likelihoods, which only a held-out error gives reason to flatten."""
    safe_fit: float = math.inf
    """No better fit than this is rejected, however well the held-out patterns did."""
