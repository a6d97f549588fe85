"""What readers ask of a detector, the classes that are no symbols, and keeping its lattice small."""

from typing import Any, Protocol

import numpy as np

from patrec_base import Array, InputError
from patrec_stat.arrays import Floats
from patrec_syntax import Lattice

NOT_A_SYMBOL = "<not a symbol>"
"""The class of wrong cuts and of marks outside the alphabet. It gets no arcs."""

SPECK = "<speck>"
"""The class of dirt. Its arcs skip the segment."""

UNLABELLED = "<unlabelled>"
"""The class of marks that the labels of lines leave out, like a dash after an amount. Its arcs skip too."""

_LEAST_PROBABILITY = 1e-12
# In nats: an arc is dropped if the best path through it is this far behind the best of all.
_BEAMS = (30.0, 15.0, 7.0, 3.0)
_MOST_ARCS = 6000


class Detector(Protocol):
    """A fitted classifier, as scikit-learn has them."""

    @property
    def classes_(self) -> Any: ...

    def predict_proba(self, rows: Any, /) -> Any: ...


def classes_of(detector: Detector) -> tuple[list[str], tuple[str, ...]]:
    """The name of each column, and those that are symbols. Raises InputError if it is no detector."""
    if not (hasattr(detector, "classes_") and hasattr(detector, "predict_proba")):
        raise InputError(
            f"a detector must be fitted and have classes_ and predict_proba, unlike {detector!r:.60}"
        )
    classes = [str(label) for label in detector.classes_]
    alphabet = tuple(label for label in classes if label not in (NOT_A_SYMBOL, SPECK, UNLABELLED))
    if not alphabet or not all(alphabet) or len(set(classes)) < len(classes):
        raise InputError(
            f"a detector's classes must be symbols with names of their own, unlike {classes!r:.60}"
        )
    return classes, alphabet


def probabilities_of(detector: Detector, rows: Array) -> Array:
    probabilities = np.asarray(detector.predict_proba(rows))
    if probabilities.shape != (len(rows), len(detector.classes_)) or not np.isfinite(probabilities).all():
        raise InputError("the detector's predict_proba must give a finite number for each row and class")
    return probabilities


def clipped_logs(probabilities: Array) -> Floats:
    """One zero would kill a parse."""
    logs: Floats = np.log(np.maximum(probabilities, _LEAST_PROBABILITY))
    return logs


def lean(lattice: Lattice) -> Lattice:
    """Prune by the widest beam that leaves few arcs. In noise all is equally bad, which swamps a parser."""
    for beam in _BEAMS:
        lattice = lattice.pruned(beam)
        if len(lattice.labels) <= _MOST_ARCS:
            break
    return lattice
