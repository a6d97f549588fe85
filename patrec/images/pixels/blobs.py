"""Connected components, by union-find over the runs of each row, and their measurements."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from patrec.images.pixels.morphology import Pixels
from patrec_stat.arrays import Floats, Ints, Mask


@dataclass(frozen=True, eq=False)
class Blobs:
    """Regions of an image. In `labels`, region i has the value i + 1 and the background 0."""

    labels: Ints
    count: int

    @cached_property
    def pixels(self) -> tuple[Ints, Ints, Ints]:
        """The row, column and region of every pixel that is in one."""
        places = np.flatnonzero(self.labels > 0)
        rows, columns = np.divmod(places, self.labels.shape[1])
        return rows, columns, self.labels.take(places).astype(np.intp) - 1

    @cached_property
    def boxes(self) -> Ints:
        """Left, top, right and bottom of each region (count × 4); the last two are exclusive."""
        rows, columns, _ = self.pixels
        sides = [
            -self.largest(-columns),
            -self.largest(-rows),
            self.largest(columns + 1),
            self.largest(rows + 1),
        ]
        return np.stack(sides, axis=1)

    @cached_property
    def areas(self) -> Ints:
        return np.bincount(self.pixels[2], minlength=self.count)

    @property
    def widths(self) -> Ints:
        return self.boxes[:, 2] - self.boxes[:, 0]

    @property
    def heights(self) -> Ints:
        return self.boxes[:, 3] - self.boxes[:, 1]

    @property
    def sizes(self) -> Ints:
        """The longer side of each box."""
        return np.maximum(self.widths, self.heights)

    @property
    def centres(self) -> Floats:
        """The middle of each box, as x and y."""
        return (self.boxes[:, :2] + self.boxes[:, 2:]) / 2

    @cached_property
    def thicknesses(self) -> Floats:
        """The width of the pen that would draw each region: its area over half its perimeter."""
        rows, columns, _ = self.pixels
        empty = np.pad(self.labels == 0, ((1, 0), (1, 0)), constant_values=True)
        return self.areas / np.hypot(
            self.total(empty[rows, columns + 1]), self.total(empty[rows + 1, columns])
        )

    @property
    def at_edge(self) -> Mask:
        """Which regions touch the edge of the image."""
        return np.asarray((self.boxes == (0, 0, *self.labels.shape[::-1])).any(axis=1))

    def values(self, image: Pixels) -> Pixels:
        """What another image of the same shape holds at each of `pixels`."""
        return np.asarray(image[self.pixels[:2]])

    def touching(self, mask: Mask) -> Mask:
        """Which regions have a pixel in the mask."""
        return self.total(self.values(mask)) > 0

    def total(self, values: Pixels) -> Floats:
        """Each region's sum of `values`, which has one for each of `pixels`."""
        return np.asarray(np.bincount(self.pixels[2], values, self.count), dtype=float)

    def largest(self, values: Pixels) -> Pixels:
        """Each region's maximum of `values`, which has one for each of `pixels`."""
        maxima = np.full(self.count, values.min(initial=0), values.dtype)
        np.maximum.at(maxima, self.pixels[2], values)
        return maxima

    def mask(self, chosen: Mask) -> Mask:
        """The pixels of the chosen regions."""
        return np.concatenate([[False], chosen]).take(self.labels)


def find_blobs(mask: Mask) -> Blobs:
    """The 8-connected components of a mask, numbered in the order of their first pixels."""
    stride = mask.shape[1] + 1
    changes = np.flatnonzero(np.diff(mask, axis=1, prepend=False, append=False))
    starts, ends = changes[::2], changes[1::2]
    first = np.searchsorted(ends, starts - stride)
    touched = np.searchsorted(starts, ends - stride, side="right") - first
    lower = np.repeat(np.arange(len(starts)), touched)
    upper = np.arange(len(lower)) + np.repeat(first - np.cumsum(touched) + touched, touched)
    roots, numbers = np.unique(_roots(len(starts), lower, upper), return_inverse=True)
    labels = np.zeros(mask.shape, np.int32)
    labels[mask] = np.repeat(numbers + 1, ends - starts)
    return Blobs(labels, len(roots))


def _roots(count: int, these: Ints, those: Ints) -> Ints:
    """The least member of each item's set, by hooking and pointer jumping (Shiloach and Vishkin, 1982)."""
    parents = np.arange(count)
    while (parents[these] != parents[those]).any():
        these, those = parents[these], parents[those]
        np.minimum.at(parents, np.maximum(these, those), np.minimum(these, those))
        while ((grandparents := parents[parents]) != parents).any():
            parents = grandparents
    return parents


def weighted_median(values: Pixels, weights: Pixels) -> float:
    """The least value that half of the weight does not exceed."""
    order = np.argsort(values)
    running = np.cumsum(weights[order])
    return float(values[order[np.searchsorted(running, running[-1] / 2)]])
