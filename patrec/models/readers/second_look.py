"""A second look at each group of strokes: which symbol it is, though not whether it is one.

A detector that sees everything leans on the habits of the hands that taught it, so specialists that each see
one aspect of a group vote with it. Then the line's first reading shows what size and place each symbol should
have, and how this hand writes it. Model files name all this, so its results must not change.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from patrec.ink.features import ASPECTS, SHAPE
from patrec.ink.groups import Groups
from patrec.ink.layout import Layout
from patrec.ink.line import boxes_around
from patrec.models.readers.detector import clipped_logs
from patrec_base import Array, InputError
from patrec_stat import Scorer, pack, unpack
from patrec_stat.arrays import softmax

_SPECIALIST_WEIGHT = 0.22
# The detector saw some of this evidence already, and the measures of a box are far from independent.
_LAYOUT_WEIGHT, _LIKENESS_WEIGHT = 0.29, 7.0
_ALIKE = 0.6
"""The cosine between two shapes at which they speak neither for nor against being one symbol."""
_HOPELESS = -12.0
"""A group whose best symbol has a lower log probability is not worth the time."""
_GROUPS_AT_ONCE = 500


@dataclass(frozen=True, eq=False)
class SecondLook:
    layout: Layout
    specialists: tuple[Scorer, ...] = ()
    """One for each of `ASPECTS`, or none. Their classes are the reader's alphabet."""

    def __call__(self, logps: Array, groups: Groups, rows: Array) -> Array:
        """New log probabilities of each group as each symbol, from the old and the groups' features."""
        path = groups.best_path(logps.max(axis=1))
        chosen = np.union1d(path, np.flatnonzero(logps.max(axis=1) > _HOPELESS))
        scores = self._voted(logps[chosen], rows[chosen])
        boxes, apart = boxes_around(groups.line.boxes, groups.members[chosen]), groups.apart(chosen, path)
        scores += self._in_line(scores, boxes, rows[chosen, SHAPE], chosen.searchsorted(path), apart)
        revised = logps.copy()
        revised[chosen] = np.log(softmax(scores) * np.exp(logps[chosen]).sum(axis=1, keepdims=True))
        return revised

    def _voted(self, logps: Array, rows: Array) -> Array:
        scores = logps * (1 - _SPECIALIST_WEIGHT * len(self.specialists))
        for specialist, columns in zip(self.specialists, ASPECTS, strict=False):
            scores += _SPECIALIST_WEIGHT * clipped_logs(specialist.predict_proba(rows[:, columns]))
        return scores

    def _in_line(self, scores: Array, boxes: Array, shapes: Array, path: Array, apart: Array) -> Array:
        """What the groups on the path say of each group that is apart from them."""
        shapes = shapes.astype(np.float32)
        shapes /= np.linalg.norm(shapes, axis=1, keepdims=True) + 1e-9
        posteriors, evidence = softmax(scores[path]), np.empty_like(scores)
        for start in range(0, len(scores), _GROUPS_AT_ONCE):
            part = slice(start, start + _GROUPS_AT_ONCE)
            likeness = ((shapes[part] @ shapes[path].T - _ALIKE) * apart[part]) @ posteriors
            likeness /= np.maximum(apart[part] @ posteriors, 1)
            fit = self.layout.scores(boxes[part], boxes[path], posteriors, apart[part])
            evidence[part] = _LIKENESS_WEIGHT * likeness + _LAYOUT_WEIGHT * fit
        return evidence

    def packed(self) -> tuple[list[dict[str, Any]], dict[str, Array]]:
        """A description of each specialist that JSON can hold, and arrays whose names no scorer has."""
        descriptions, arrays = [], {"layout": np.stack([self.layout.means, self.layout.variances])}
        for number, (description, own) in enumerate(map(pack, self.specialists)):
            descriptions.append(description)
            arrays |= {f"specialist-{number}-{name}": array for name, array in own.items()}
        return descriptions, arrays

    @classmethod
    def unpacked(cls, descriptions: Any, arrays: Mapping[str, Array], symbols: int) -> Self:
        """What `packed` was given. Raises InputError if it is damaged."""
        if not isinstance(descriptions, list) or len(descriptions) not in (0, len(ASPECTS)):
            raise InputError("its list of specialists is damaged")
        specialists = tuple(
            unpack(
                one,
                {
                    name.removeprefix(f"specialist-{number}-"): arrays[name]
                    for name in arrays
                    if name.startswith("specialist")
                },
            )
            for number, one in enumerate(descriptions)
        )
        if any(len(specialist.classes_) != symbols for specialist in specialists):
            raise InputError("its specialists know other symbols than its detector")
        return cls(Layout.stored(arrays.get("layout", np.zeros(0)), symbols), specialists)
