"""Connected components, by union-find over the runs of each row, and their measurements."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from patrec.images.pixels.morphology import Pixels
from patrec_stat.arrays import Floats, Ints, Mask


@dataclass(frozen=True, eq=False)
class Blobs:
    """Regions of an image, as runs of pixels.

    Run i lies in `rows[i]`, from `lefts[i]` to just before `rights[i]`, and belongs to region `owners[i]`.
    """

    shape: tuple[int, ...]
    rows: Ints
    lefts: Ints
    rights: Ints
    owners: Ints
    count: int

    @classmethod
    def labelled(cls, labels: Ints, count: int) -> Self:
        """The regions of an image such as `labels`. They need not be connected."""
        starts, ends = _runs(labels)
        rows, lefts = np.divmod(starts, labels.shape[1] + 1)
        return cls(labels.shape, rows, lefts, lefts + ends - starts, labels[rows, lefts] - 1, count)

    @cached_property
    def pixels(self) -> Ints:
        """The flat index of every pixel that is in a region."""
        return _ranges(self.rows * self.shape[1] + self.lefts, self.rights - self.lefts)

    @cached_property
    def regions(self) -> Ints:
        """The region of each of `pixels`."""
        return self.owners.repeat(self.rights - self.lefts)

    @cached_property
    def labels(self) -> Ints:
        """An image in which region i has the value i + 1, and the background 0."""
        labels = np.zeros(self.shape, np.int32)
        labels.ravel()[self.pixels] = self.regions + 1
        return labels

    @cached_property
    def boxes(self) -> Ints:
        """Left, top, right and bottom of each region (count × 4); the last two are exclusive."""
        left, top, right, bottom = sides = np.zeros((4, self.count), int)
        sides[:2] = max(self.shape)
        np.minimum.at(left, self.owners, self.lefts)
        np.minimum.at(top, self.owners, self.rows)
        np.maximum.at(right, self.owners, self.rights)
        np.maximum.at(bottom, self.owners, self.rows + 1)
        return sides.T

    @cached_property
    def areas(self) -> Ints:
        return np.bincount(self.owners, self.rights - self.lefts, self.count).astype(int)

    @cached_property
    def widths(self) -> Ints:
        return self.boxes[:, 2] - self.boxes[:, 0]

    @cached_property
    def heights(self) -> Ints:
        return self.boxes[:, 3] - self.boxes[:, 1]

    @cached_property
    def sizes(self) -> Ints:
        """The longer side of each box."""
        return np.maximum(self.widths, self.heights)

    @cached_property
    def centres(self) -> Floats:
        """The middle of each box, as x and y."""
        return (self.boxes[:, :2] + self.boxes[:, 2:]) / 2

    @cached_property
    def thicknesses(self) -> Floats:
        """The width of the pen that would draw each region: its area over half its perimeter."""
        above = self.pixels - self.shape[1]
        is_top = (above < 0) | (self.labels.take(above) == 0)
        return self.areas / np.hypot(self.total(is_top), np.bincount(self.owners, minlength=self.count))

    @cached_property
    def at_edge(self) -> Mask:
        """Which regions touch the edge of the image."""
        return np.asarray((self.boxes == (0, 0, *self.shape[::-1])).any(axis=1))

    def coordinates(self) -> tuple[Ints, Ints]:
        """The row and the column of each of `pixels`."""
        rows = self.rows.repeat(self.rights - self.lefts)
        return rows, self.pixels - rows * self.shape[1]

    def values(self, image: Pixels) -> Pixels:
        """What another image of the same shape holds at each of `pixels`."""
        return image.take(self.pixels)

    def touching(self, mask: Mask) -> Mask:
        """Which regions have a pixel in the mask."""
        return np.bincount(self.regions[self.values(mask)], minlength=self.count) > 0

    def total(self, values: Pixels) -> Floats:
        """Each region's sum of `values`, which has one for each of `pixels`."""
        return np.asarray(np.bincount(self.regions, values, self.count), dtype=float)

    def mask(self, chosen: Mask) -> Mask:
        """The pixels of the chosen regions."""
        mask = np.zeros(self.shape, bool)
        mask.ravel()[self.pixels] = chosen[self.regions]
        return mask


def find_blobs(mask: Mask) -> Blobs:
    """The 8-connected components of a mask, numbered in the order of their first pixels."""
    (starts, ends), stride = _runs(mask), mask.shape[1] + 1
    first_above = ends.searchsorted(starts - stride)
    touched = starts.searchsorted(ends - stride, side="right") - first_above
    runs = np.arange(len(starts))
    roots = _roots(len(runs), runs.repeat(touched), _ranges(first_above, touched))
    (firsts,) = (roots == runs).nonzero()
    rows, lefts = np.divmod(starts, stride)
    return Blobs(mask.shape, rows, lefts, lefts + ends - starts, firsts.searchsorted(roots), len(firsts))


def _runs(image: Pixels) -> tuple[Ints, Ints]:
    """Where each run of one value but 0 starts and ends, as flat indices if each row were one longer."""
    height, width = image.shape
    flat = np.zeros(1 + height * (width + 1), image.dtype)
    flat[1:].reshape(height, width + 1)[:, :-1] = image
    (changes,) = (flat[1:] != flat[:-1]).nonzero()
    (starting,) = flat[1:][changes].nonzero()
    return changes[starting], changes[starting + 1]


def _ranges(starts: Ints, lengths: Ints) -> Ints:
    """`np.arange` from each start, end to end."""
    offsets: Ints = (starts + lengths - lengths.cumsum()).repeat(lengths)
    return offsets + np.arange(len(offsets))


def _roots(count: int, these: Ints, those: Ints) -> Ints:
    """The least member of each item's set, by hooking and pointer jumping (Shiloach and Vishkin, 1982)."""
    parents = np.arange(count)
    while np.count_nonzero(these != those):
        np.minimum.at(parents, np.maximum(these, those), np.minimum(these, those))
        while np.count_nonzero((grandparents := parents[parents]) != parents):
            parents = grandparents
        these, those = parents[these], parents[those]
    return parents
