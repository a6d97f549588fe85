"""A figure: some pixels, and where they lie in the image or the ink that they came from."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from PIL import Image
from scipy import ndimage

from patrec.images.pixels.blobs import Blobs, find_blobs
from patrec.shapes.contours import border, smoothed
from patrec_base import Array


@dataclass(frozen=True, eq=False, repr=False)
class Figure:
    """The point `x + yj` of `mask` lies at `origin + scale * (x + yj)` in the input."""

    mask: Array
    origin: complex = 0j
    scale: float = 1.0

    def __repr__(self) -> str:
        return "<Figure in the box {:.4g}, {:.4g}, {:.4g}, {:.4g}>".format(*self.box)

    @property
    def size(self) -> int:
        """The longer side of the mask."""
        return int(max(self.mask.shape))

    @property
    def box(self) -> tuple[float, float, float, float]:
        """Left, top, right and bottom in the input."""
        far = self.origin + self.scale * complex(*self.mask.shape[::-1])
        return self.origin.real, self.origin.imag, far.real, far.imag

    @cached_property
    def blobs(self) -> Blobs:
        return find_blobs(self.mask)

    @cached_property
    def ring(self) -> Array:
        """The outer contour of the largest part, clockwise, as complex points in the input."""
        points: Array = self.origin + self.scale * smoothed(border(self.mask), 1.2)
        return points

    @property
    def contour(self) -> Array:
        """The same points as rows of x and y."""
        return np.column_stack([self.ring.real, self.ring.imag])

    def part(self, chosen: Array) -> Self:
        """Only the blobs with these indices, cropped."""
        boxes = self.blobs.boxes[chosen]
        (left, top), (right, bottom) = boxes[:, :2].min(axis=0).tolist(), boxes[:, 2:].max(axis=0).tolist()
        is_chosen = np.zeros(self.blobs.count + 1, bool)
        is_chosen[chosen + 1] = True
        mask = is_chosen[self.blobs.labels[top:bottom, left:right]]
        return type(self)(mask, self.origin + self.scale * complex(left, top), self.scale)

    def shrunk(self, factor: int) -> Self:
        """With pixels so many times as wide. Thin lines stay whole."""
        if factor < 2:
            return self
        covered = np.asarray(Image.fromarray(self.mask).convert("L").reduce(factor))
        return type(self)(covered > 0, self.origin, self.scale * factor)

    def padded(self, margin: int) -> Self:
        return type(self)(np.pad(self.mask, margin), self.origin - self.scale * margin * (1 + 1j), self.scale)

    def filled(self) -> Self:
        """Without holes."""
        ground, _ = ndimage.label(~np.pad(self.mask, 1))
        return replace(self, mask=ground[1:-1, 1:-1] != ground[0, 0])

    def grown(self, radius: float) -> Self:
        """Dilated by a disc, or eroded if the radius is negative."""
        if radius < 0:
            depths = ndimage.distance_transform_edt(np.pad(self.mask, 1))[1:-1, 1:-1]
            return replace(self, mask=depths > -radius)
        wider = self.padded(int(radius))
        return replace(wider, mask=ndimage.distance_transform_edt(~wider.mask) <= radius)
