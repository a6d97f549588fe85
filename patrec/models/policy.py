"""How the scores of classes become a decision: calibration, priors, losses and the two kinds of rejection."""

import math
import sys
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import TYPE_CHECKING, Any, Literal, Self, cast

import numpy as np
from numpy.typing import ArrayLike

from patrec.models.contents import checked_number
from patrec_base import Array, InputError
from patrec_stat.decisions import checked_loss, checked_priors
from patrec_syntax.rules.diagnostics import did_you_mean

if TYPE_CHECKING:
    from patrec.classes.matcher import Lesson

Priors = Mapping[str, float] | Sequence[float] | Literal["equal"]
Loss = Mapping[tuple[str, str], float] | ArrayLike

_FEWEST_HELD_OUT = 20
_TAIL = 0.005
_LARGEST_SCALE = 1e100
_LARGEST = sys.float_info.max


@dataclass(frozen=True)
class Policy:
    """A class that a table here does not list gets the mean of those that it does."""

    priors: Mapping[str, float]
    """In proportion to probability."""
    built_in: Mapping[str, float] = field(default_factory=dict)
    """The priors that the scores reflect already, which are divided out."""
    loss: Mapping[tuple[str, str], float] = field(default_factory=dict)
    """By (true class, decision), where it differs from 1 for an error and 0 for none."""
    scale: float = 1.0
    """The factor that makes scores into honest log likelihoods."""
    least_fit: float | None = None
    least_confidence: float = 0.0

    @classmethod
    def learned(cls, lesson: "Lesson", labels: Iterable[str]) -> Self:
        """Priors from how common the classes are, and the rest from the held-out patterns."""
        counts = dict(Counter(labels))
        policy = cls(counts, counts if lesson.has_priors else {})
        if len(lesson.truth) < _FEWEST_HELD_OUT:
            return policy
        scale = _scale(lesson, policy.log_priors(list(lesson.matcher.grammars)))
        least = _least_fit(lesson.fits)
        return replace(policy, scale=scale, least_fit=None if least is None else min(least, lesson.safe_fit))

    def changed(
        self, classes: Sequence[str], priors: Priors | None, loss: Loss | None, reject_below: float | None
    ) -> Self:
        """With the user's choices, where they are not None. Raises InputError if one cannot be used."""
        if reject_below is not None and not (isinstance(reject_below, Real) and 0 <= reject_below <= 1):
            raise InputError(f"reject_below is a probability, from 0 to 1, and cannot be {reject_below!r}")
        return replace(
            self,
            priors=self.priors if priors is None else _priors(priors, classes),
            loss=self.loss if loss is None else _loss(loss, classes),
            least_confidence=self.least_confidence if reject_below is None else float(reject_below),
        )

    def shares(self, classes: Sequence[str]) -> Array:
        """The prior probability of each class."""
        return checked_priors(_filled(self.priors, classes), len(classes))

    def log_priors(self, classes: Sequence[str]) -> Array:
        """What to add to the scaled scores."""
        offsets: Array = np.log(self.shares(classes) / _filled(self.built_in, classes))
        return offsets

    def loss_matrix(self, classes: Sequence[str]) -> Array | None:
        """None where all errors are alike."""
        if not self.loss:
            return None
        matrix, index = 1 - np.eye(len(classes)), {name: number for number, name in enumerate(classes)}
        for (true, decided), cost in self.loss.items():
            if true in index and decided in index:
                matrix[index[true], index[decided]] = cost
        return checked_loss(matrix, len(classes))

    def stored(self) -> dict[str, Any]:
        return vars(self) | {"loss": [[*pair, cost] for pair, cost in self.loss.items()]}

    @classmethod
    def restored(cls, stored: Mapping[str, Any]) -> Self:
        priors, built_in = (
            {name: _positive(value) for name, value in dict(stored[key]).items()}
            for key in ("priors", "built_in")
        )
        return cls(
            priors,
            built_in,
            {(true, decided): _finite(cost) for true, decided, cost in stored["loss"]},
            checked_number(stored["scale"], math.ulp(0), _LARGEST_SCALE),
            None if stored["least_fit"] is None else _finite(stored["least_fit"]),
            checked_number(stored["least_confidence"], high=1),
        )


def _positive(value: Any) -> float:
    checked_number(value, math.ulp(0), _LARGEST)
    # Counts stay whole, so that a model that is saved again has the same bytes.
    return cast(float, value)


def _finite(value: Any) -> float:
    return checked_number(value, -_LARGEST, _LARGEST)


def _filled(table: Mapping[str, float], classes: Sequence[str]) -> Array:
    usual = sum(table.values()) / len(table) if table else 1.0
    return np.array([table.get(name, usual) for name in classes], float)


def _scale(lesson: "Lesson", log_priors: Array) -> float:
    from patrec_stat.fitting.calibration import temperature

    # Where the true class or all its rivals are impossible, the factor makes no difference.
    scores, truth, possible = lesson.scores, lesson.truth, np.isfinite(lesson.scores)
    rows = possible[np.arange(len(truth)), truth] & (possible.sum(axis=1) > 1)
    if rows.sum() < _FEWEST_HELD_OUT:
        return 1.0
    margins = scores[rows] - scores[rows].max(axis=1, keepdims=True)
    margins = np.maximum(margins, 10 * margins[possible[rows]].min() - 1)
    fitted = float(f"{temperature(margins, truth[rows], log_priors).scale[0]:.4g}")
    # The fit imagines an error where there is none, which would let the priors outweigh sound likelihoods.
    is_faultless = ((scores + log_priors).argmax(axis=1) == truth).all()
    return max(fitted, 1.0) if lesson.is_stochastic and is_faultless else fitted


def _least_fit(fits: Array) -> float | None:
    """As far below the worst held-out fits as those are below the usual one, and more if they are few."""
    fits = fits[np.isfinite(fits)]
    if len(fits) < _FEWEST_HELD_OUT:
        return None
    poor, usual = np.quantile(fits, [_TAIL, 0.5]).tolist()
    least = min(poor - (usual - poor) * (1 + 2 * _FEWEST_HELD_OUT / len(fits)), float(fits.min()))
    # Fits that hardly vary say nothing of how much worse an honest pattern may be.
    return float(f"{least:.6g}") if usual - poor > 1e-3 * abs(usual) + 1e-9 else None


def _priors(priors: Priors, classes: Sequence[str]) -> dict[str, float]:
    if isinstance(priors, str):
        if priors != "equal":
            raise InputError(f'priors are "equal", or a number for each class, not {priors!r}')
        return dict.fromkeys(classes, 1.0)
    if isinstance(priors, Mapping):
        table = {_known(name, classes): value for name, value in priors.items()}
        if missing := [name for name in classes if name not in table]:
            raise InputError(f"the priors need a number for each class, but leave out `{missing[0]}`")
        priors = [table[name] for name in classes]
    return dict(zip(classes, checked_priors(priors, len(classes)).tolist(), strict=True))


def _loss(loss: Loss, classes: Sequence[str]) -> dict[tuple[str, str], float]:
    if not isinstance(loss, Mapping):
        matrix = checked_loss(loss, len(classes))
        unusual = np.argwhere(matrix != 1 - np.eye(len(classes))).tolist()
        return {(classes[row], classes[column]): float(matrix[row, column]) for row, column in unusual}
    for pair, cost in loss.items():
        if not (
            isinstance(pair, tuple) and len(pair) == 2 and isinstance(cost, Real) and math.isfinite(cost)
        ):
            raise InputError(f"a loss is (true class, decision): number, unlike {pair!r}: {cost!r}")
    return {(_known(pair[0], classes), _known(pair[1], classes)): float(cost) for pair, cost in loss.items()}


def _known(name: object, classes: Sequence[str]) -> str:
    if str(name) not in classes:
        hint = did_you_mean(str(name), classes) or f"the classes are {', '.join(classes):.200}"
        raise InputError(f"there is no class `{name}`; {hint}")
    return str(name)
