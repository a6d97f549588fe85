"""Quadratic discriminants: the log density of a Gaussian for each class."""

from functools import cached_property

import numpy as np

from patrec_stat.arrays import Floats, in_chunks
from patrec_stat.scoring.stage import Stage

_FEWEST_AXES_IN_BLOCK = 16
_FEWEST_OUTPUTS_IN_BLOCK = 160
_MOST_BLOCKS = 7
_NUMBERS_IN_CHUNK = 2**17


class Gaussians(Stage):
    """`bias − ½‖(x − mean) @ whitener‖²` for each class, in the precision of the whiteners.

    Whiteners are classes × features × axes. Upper triangular ones take little more than half the time.
    """

    kind = "gaussians"
    means: Floats
    whiteners: Floats
    bias: Floats

    def __call__(self, rows: Floats) -> Floats:
        return in_chunks(self._scores, rows, max(256, _NUMBERS_IN_CHUNK // self.means.size))

    def width(self, inputs: int) -> int:
        self.require_shape(self.means, None, inputs)
        self.require_shape(self.whiteners, len(self.means), inputs, None)
        self.require_shape(self.bias, len(self.means))
        return len(self.means)

    def _scores(self, rows: Floats) -> Floats:
        columns = np.empty((rows.shape[1] + 1, len(rows)), self.whiteners.dtype)
        columns[0] = 1
        np.subtract(rows.T, self._centre[:, None], out=columns[1:])
        distances = 0.0
        for block in self._blocks:
            whitened = (block @ columns[: block.shape[1]]).reshape(len(self.bias), -1, len(rows))
            distances = distances + np.einsum("cax,cax->cx", whitened, whitened)
        return np.transpose(self.bias[:, None] - 0.5 * distances)

    @cached_property
    def _centre(self) -> Floats:
        centre: Floats = self.means.mean(axis=0)
        return centre

    @cached_property
    def _blocks(self) -> list[Floats]:
        """A few axes of all classes as one matrix on (1, x − centre), without its last columns of zeros."""
        offsets = (self._centre - self.means)[:, None] @ self.whiteners
        maps = np.concatenate([offsets, self.whiteners], axis=1, dtype=self.whiteners.dtype).mT
        classes, axes, _ = maps.shape
        # More blocks skip more zeros, but each costs a lone row some calls.
        count = min(axes // _FEWEST_AXES_IN_BLOCK, classes * axes // _FEWEST_OUTPUTS_IN_BLOCK, _MOST_BLOCKS)
        blocks = np.array_split(maps, count or 1, axis=1)
        used = [1 + np.flatnonzero(block.any(axis=(0, 1))).max(initial=0) for block in blocks]
        return [np.concatenate(block[:, :, :end]) for block, end in zip(blocks, used, strict=True)]


def triangular(whiteners: Floats) -> Floats:
    """Upper triangular whiteners that measure the same distances, by the RQ decomposition."""
    flipped = np.linalg.qr(whiteners[:, ::-1].mT).R
    return np.ascontiguousarray(flipped.mT[:, ::-1, ::-1])


class DiagonalGaussians(Stage):
    """`bias − ½ Σ (x − mean)² × precision` for each class. Means and precisions are classes × features."""

    kind = "diagonal-gaussians"
    means: Floats
    precisions: Floats
    bias: Floats

    def __call__(self, rows: Floats) -> Floats:
        centre, quadratic, linear, constant = self._polynomial
        centred = rows - centre
        scores: Floats = centred.dot(linear) + constant
        scores += np.square(centred, out=centred).dot(quadratic)
        return scores

    def width(self, inputs: int) -> int:
        self.require_shape(self.means, None, inputs)
        self.require_shape(self.precisions, *self.means.shape)
        self.require_shape(self.bias, len(self.means))
        self.require((self.precisions > 0).all(), "positive precisions")
        return len(self.means)

    @cached_property
    def _polynomial(self) -> tuple[Floats, Floats, Floats, Floats]:
        """Expanding about the mean of the narrowest class keeps the large terms from cancelling."""
        centre = np.average(self.means, axis=0, weights=self.precisions)
        offsets = self.means - centre
        constant = self.bias - 0.5 * (offsets**2 * self.precisions).sum(axis=1)
        return centre, -0.5 * self.precisions.T, (offsets * self.precisions).T, constant
