"""A class's grammar as text, a match as a lattice, and the way from a parse back to the contour."""

import math
from collections.abc import Sequence

import numpy as np

from patrec.classes.prototypes.alignment import INSERTED, Prices, align
from patrec.classes.prototypes.branches import Branch, lattice_of
from patrec.classes.prototypes.texts import edits_text
from patrec.classes.shapes.bank import Bank, Match
from patrec.classes.shapes.views import View, piece_of
from patrec.recognition.primitives import Found, box_of, points_of
from patrec_base import Array
from patrec_syntax import Lattice, Nonterminal, Parse
from patrec_syntax.notation.writer import alternatives_text, sequence_text

STRAY = "stray"
_LEGEND = """\
# Each alternative is one example's contour, clockwise. "7.12" is step 12 of example 7, and the model scores
# each step of a figure by its distance from that. A step that fits none is deleted as a "stray"."""


def symbols_of(prototype: int, steps: int) -> list[str]:
    return [f"{prototype}.{step}" for step in range(1, steps + 1)]


def grammar_text(label: str, bank: Bank, prototypes: Sequence[int] | Array, closed: bool = True) -> str:
    alternatives = [
        '"{}" [{}]'.format('" "'.join(symbols_of(one, bank.detector.steps)), float(bank.weights[one]))
        for one in prototypes
    ]
    rules = alternatives_text(sequence_text([Nonterminal(label)]), alternatives)
    return "\n".join([_LEGEND, *["%closed"] * closed, *edits_text(bank.gap, {STRAY: bank.gap}), rules, ""])


def lattice_for(match: Match, gap: float, slack: float) -> Lattice:
    """From the step at which the match starts. An arc may be `slack` steps from the match's own alignment."""
    reading = np.roll(match.reading, -match.start, axis=1)[:, None]
    symbols, _, steps = reading.shape
    own = align(Prices(reading, gap, np.full(steps, gap))).spans[:, :1]
    apart = np.abs((np.arange(steps) - np.maximum.accumulate(own) + steps // 2) % steps - steps // 2)
    reading = np.where((apart + (own == INSERTED) <= slack)[:, None], reading, np.inf)
    return lattice_of(
        [Branch(None, match.entry, symbols_of(match.prototype, symbols), reading, [STRAY] * steps)]
    )[0]


def primitives_of(parse: Parse, match: Match, view: View) -> tuple[Found, ...]:
    """One for each leaf. An inserted one lies at the end of the one before it."""
    found, step = [], match.start - 1
    for symbol, _, _, arc in parse.leaves if parse else ():
        if arc is None:
            found.append(Found(symbol, box_of(piece_of(view, step)[-1:]), 0.0, None))
            continue
        step = match.start + int(parse.lattice.spans[arc, 0])
        piece, probability = piece_of(view, step), math.exp(parse.lattice.logps[arc])
        found.append(Found(symbol, box_of(piece), probability, symbol, outline=points_of(piece)))
    return tuple(found)
