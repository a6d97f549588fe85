"""Matching one figure to the prototypes: shortlist them, order the strokes, align, warp, and align again."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from patrec.classes.characters.bank import Bank, Figure
from patrec.classes.characters.costs import FIGURE, LONGEST, Costs, Detector, features_of
from patrec.classes.characters.ordering import Pairing, paired
from patrec.classes.characters.traces import Trace
from patrec.classes.characters.warping import warped
from patrec.classes.prototypes.alignment import INSERTED, Alignment, Prices, align
from patrec.classes.prototypes.shortlists import shortlist
from patrec_base import Array, limits, past_limit

_PAIRED = 150
"""So many prototypes are paired by their look alone, and so many by their look and number of strokes."""
_MISCOUNT = 0.4
"""What each stroke too many or too few adds to the distance between looks."""
_PARSED = 16
_BY_LOOK_ALONE = 5
"""Joined strokes pair badly, so this many are parsed whatever their pairing."""
_CLASSES = 10
_ONE_WAY = 4.0
"""How much dearer it is to read backwards a prototype whose reverse is another class."""


class Offer(NamedTuple):
    """The input's strokes in one order, cut into segments."""

    order: Array
    breaks: float
    """Grows with the places where the order departs from the written one."""
    retraced: float
    """Grows with the ink that is read backwards."""
    points: Array
    lifted: Array
    segments: Array
    deletions: Array


class Match(NamedTuple):
    """The best reading of a figure as one prototype."""

    prototype: int
    offer: Offer
    measures: Array
    """Of the whole figure, one for each of the `FIGURE` costs."""
    entry: float
    """What those cost together."""
    features: Array
    """Of the prototype's symbols, as they were warped."""
    prices: Prices
    alignment: Alignment

    @property
    def cost(self) -> float:
        return self.entry + self.alignment.cost


class Search:
    def __init__(self, bank: Bank, costs: Costs) -> None:
        self.bank, self.costs, self._detector = bank, costs, Detector(costs)
        symbols = np.add.reduceat(bank.trace.counts + 1, bank.sizes.cumsum() - bank.sizes)
        self._cells_a_step = LONGEST * int(np.sort(symbols)[-_PARSED:].sum())

    def matches(self, figure: Figure, allowed: Array) -> list[Match]:
        """With the likeliest of the prototypes that a mask allows."""
        if not allowed.any():
            return []
        if self._cells_a_step * len(figure.trace.points) // 2 > limits.chart:
            strokes = f"{len(figure.trace.counts):,} strokes with examples of up to {self.bank.sizes.max():,}"
            raise past_limit(f"it is too much to match {strokes}; is each pattern one character?", "chart")
        prototypes, looks, pairing = self._shortlist(figure, allowed)
        trace, bounds = self.bank.trace_of(prototypes)
        offers, alignments, slips = zip(
            *self._best_orders(figure, prototypes, pairing, trace, bounds), strict=True
        )
        points, bending = warped(trace.points, *_targets(offers, alignments, trace, bounds), 2 * bounds)
        aspects = (self.bank.aspects[prototypes] - figure.aspect) ** 2
        measures = np.column_stack([looks, pairing.costs, aspects, bending, slips])
        entries, matches = (measures @ self.costs[FIGURE]).tolist(), []
        for at, (features, rows, gains) in enumerate(self._symbols(trace._replace(points=points), bounds)):
            prices = self._prices(rows, gains, offers[at])
            whole = int(prototypes[at]), offers[at], measures[at], entries[at]
            matches.append(Match(*whole, features, prices, align(prices)))
        return matches

    def _shortlist(self, figure: Figure, allowed: Array) -> tuple[Array, Array, Pairing]:
        """Prototypes, with the distances of their looks and the pairings of their strokes."""
        bank = self.bank
        looks = np.where(allowed, bank.distances(figure.look), np.inf)
        counted = looks + _MISCOUNT * np.abs(bank.sizes - len(figure.trace.counts))
        near = np.union1d(*(shortlist(one, bank.owners, _PAIRED, 2 * _CLASSES) for one in (looks, counted)))
        looks = looks[near]
        pairing = paired(figure.trace.sketches(), bank.sketches[bank.strokes_of(near)], bank.sizes[near])
        guesses = looks + pairing.costs
        kept = np.union1d(
            shortlist(guesses, bank.owners[near], _PARSED, _CLASSES), looks.argsort()[:_BY_LOOK_ALONE]
        )
        return near[kept], looks[kept], Pairing(*(part[kept] for part in pairing))

    def _best_orders(
        self, figure: Figure, prototypes: Array, pairing: Pairing, trace: Trace, bounds: Array
    ) -> Iterator[tuple[Offer, Alignment, tuple[float, float]]]:
        """For each prototype, the better of the written and the suggested order, and its slips."""
        written, *suggested = self._offers(figure.trace, pairing)
        factors = np.where(self.bank.one_way[prototypes], _ONE_WAY, 1.0).tolist()
        for other, factor, (_, rows, gains) in zip(
            suggested, factors, self._symbols(trace, bounds), strict=True
        ):
            best = written, align(self._prices(rows, gains, written)), (0.0, 0.0)
            slips = other.breaks, factor * other.retraced
            charge = self.costs.reordering * slips[0] + self.costs.reversal * slips[1]
            if other is not written and charge < best[1].cost:
                alignment = align(self._prices(rows, gains, other))
                best = (other, alignment, slips) if alignment.cost + charge < best[1].cost else best
            yield best

    def _offers(self, trace: Trace, pairing: Pairing) -> list[Offer]:
        """The strokes as written, and then as each pairing suggests. Equal offers are one object."""
        orders, backwards = pairing.orders()
        numbers: dict[tuple[int, ...], int] = {}
        rows = [list(range(0, 2 * len(trace.counts), 2)), *(2 * orders + backwards).tolist()]
        chosen = [numbers.setdefault(tuple(row), len(numbers)) for row in rows]
        orders, backwards = np.divmod(np.array(list(numbers)), 2)
        whole = trace.rearranged(orders.ravel(), backwards.ravel())
        segments = self._detector.segments(features_of(whole, LONGEST))
        segments = segments.reshape(len(segments), LONGEST, len(orders), -1)
        segments = segments[..., :-1].transpose(2, 0, 1, 3).copy()
        points, lifted = whole.points.reshape(len(orders), -1), whole.lifted.reshape(len(orders), -1)[:, :-1]
        deletions = np.where(lifted, self.costs.stray_move, self.costs.stray_ink)
        breaks = np.sqrt((np.diff(orders, axis=1, prepend=-1) != 1).sum(axis=1)).tolist()
        retraced = (backwards * np.sqrt(trace.counts[orders])).sum(axis=1).tolist()
        offers = list(map(Offer, orders, breaks, retraced, points, lifted, segments, deletions))
        return [offers[number] for number in chosen]

    def _symbols(self, trace: Trace, bounds: Array) -> Iterator[tuple[Array, Array, Array]]:
        """For each prototype: the features of its symbols, and the detector's rows and gains."""
        features = features_of(trace, 1)[:, 0]
        rows, gains = self._detector.symbols(features, trace.lifted)
        for start, stop in pairwise(bounds.tolist()):
            yield features[:, start : stop - 1], rows[start : stop - 1], gains[start : stop - 1]

    def _prices(self, rows: Array, gains: Array, offer: Offer) -> Prices:
        return Prices(Detector.prices(rows, gains, offer.segments), self.costs.insertion, offer.deletions)


def _targets(
    offers: tuple[Offer, ...], alignments: tuple[Alignment, ...], trace: Trace, bounds: Array
) -> tuple[Array, Array]:
    """For each point of the prototypes: where it was found in the input, and whether it was."""
    nowhere = np.full((1, 2), INSERTED)
    spans = np.concatenate([part for alignment in alignments for part in (alignment.spans, nowhere)])
    pieces = ((spans[:, 0] != INSERTED) & ~trace.lifted).nonzero()[0]
    owners, (starts, ends) = bounds.searchsorted(pieces, "right") - 1, spans[pieces].T
    seen = np.array([offer.points for offer in offers])
    targets, is_known = trace.points.copy(), np.zeros(len(trace.points), bool)
    for offset, found in enumerate([2 * starts, starts + ends, 2 * ends]):
        targets[2 * pieces + offset], is_known[2 * pieces + offset] = seen[owners, found], True
    return targets, is_known
