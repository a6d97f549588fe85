"""From matches to a lattice for the parser, and from its parse back to the user's own strokes."""

import math
import re
from collections.abc import Container, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from lark import Tree

from patrec.classes.characters.bank import Bank
from patrec.classes.characters.search import Match
from patrec.classes.characters.traces import Strokes
from patrec.classes.characters.writing import INK, MOVE, symbols_of
from patrec.classes.prototypes.branches import Branch, lattice_of
from patrec.ink import Ink
from patrec.recognition.primitives import Found
from patrec.recognition.result import Recognition
from patrec_base import Array
from patrec_syntax import Parse
from patrec_syntax.trees.tree import walk


class Component(NamedTuple):
    """A part of a character."""

    name: str
    strokes: tuple[int, ...]
    """Indices into the ink that was recognised. A stroke that joins two components belongs to both."""
    depth: int
    """1 for the character's own parts, 2 for theirs, and so on."""


def components(result: Recognition) -> list[Component]:
    """Which strokes make each component of a recognised character. A part comes before its own parts."""
    primitives = iter(result.primitives)
    parts: list[tuple[str, set[int], int]] = []
    around: list[set[int]] = []
    for depth, node in walk(result.tree) if result.tree else ():
        del around[depth:]
        if isinstance(node, Tree):
            around.append(set())
            parts.append((re.sub(r"(?<=.)_[0-9]+$", "", node.data), around[-1], depth))
            continue
        found = next(primitives).strokes
        for strokes in around:
            strokes.update(found)
    return [Component(name, tuple(sorted(strokes)), depth) for name, strokes, depth in parts[1:]]


def narrowed(match: Match) -> Match:
    """With only the segments that start near those of its alignment, which stays the best."""
    reading, starts = match.prices.reading, np.maximum.accumulate(match.alignment.spans[:, 0])
    is_near = np.abs(np.arange(reading.shape[2]) - starts[:, None, None]) <= 1
    return match._replace(prices=match.prices._replace(reading=np.where(is_near, reading, np.inf)))


class Reading:
    """The lattice of some matches. Its spans count the user's strokes, and so do a parse tree's leaves."""

    def __init__(
        self, bank: Bank, matches: Sequence[Match], numbers: Array, alphabet: Container[str]
    ) -> None:
        """`numbers` has each stroke's index in the ink. A prototype need not be in `alphabet` as a whole."""
        self._bank, self._matches = bank, matches
        self._branches = [_branch(bank, match, alphabet) for match in matches]
        lattice, self._owners = lattice_of(self._branches)
        self._steps = lattice.spans
        lifted = np.array([match.offer.lifted for match in matches])
        orders = np.array([match.offer.order for match in matches])
        places = np.take_along_axis(orders, lifted.cumsum(axis=1), axis=1)
        # For each branch and step: its stroke, or for a move the stroke that it leads to.
        self._strokes = numbers[places]
        first = self._strokes[self._owners, self._steps[:, 0]]
        is_inked = (self._steps[:, 1] - self._steps[:, 0]) > lifted[self._owners, self._steps[:, 0]]
        self.lattice = replace(lattice, spans=np.column_stack([first, first + is_inked]))

    def primitives(self, parse: Parse, ink: Ink) -> tuple[Found, ...]:
        """One for each leaf. An inserted one has no strokes, and lies where the pen was."""
        if not parse.best:
            return ()
        owner = self._owners[parse.best.path[0]]
        branch, offer = self._branches[owner], self._matches[owner].offer
        xs, ys = _as_written(offer.points[:-1], ink, self._bank.cutting.squareness)
        strokes = np.where(offer.lifted, -1, self._strokes[owner]).tolist()
        found, stop = [], 0
        for symbol, _, _, arc in parse.leaves:
            start, stop = (stop, stop) if arc is None else self._steps[arc].tolist()
            span = slice(None) if arc is not None and not stop else slice(2 * start, 2 * stop + 1)
            box = min(xs[span]), min(ys[span]), max(xs[span]), max(ys[span])
            if arc is None:
                found.append(Found(symbol, box, 0.0, None))
                continue
            seen = branch.symbols[branch.reading[:, stop - start - 1, start].argmin()] if stop else symbol
            own = tuple(sorted(set(strokes[start:stop]) - {-1}))
            outline = tuple(zip(xs[span], ys[span], strict=True)) if own else ()
            found.append(Found(symbol, box, math.exp(min(self.lattice.logps[arc], 0)), seen, own, outline))
        return tuple(found)


def _branch(bank: Bank, match: Match, alphabet: Container[str]) -> Branch:
    whole, symbols = str(match.prototype), symbols_of(match.prototype, bank.counts_of(match.prototype))
    strays = [MOVE if is_move else INK for is_move in match.offer.lifted.tolist()]
    return Branch(whole if whole in alphabet else None, match.entry, symbols, match.prices.reading, strays)


def _as_written(points: Array, ink: Ink, squareness: float) -> tuple[list[float], list[float]]:
    """Normalised points, back in the ink's own coordinates."""
    written, normal = np.concatenate(ink.strokes).T, Strokes.of(ink).normalised(squareness)[0].points
    sides = []
    for part, own in zip((np.real, np.imag), written, strict=True):
        shares = np.interp(part(points), [part(normal).min(), part(normal).max()], [0, 1])
        # The difference of two huge coordinates could overflow.
        sides.append((2 * (own.min() / 2 + shares * (own.max() / 2 - own.min() / 2))).tolist())
    return sides[0], sides[1]
