"""What the sentential forms of a grammar can look like, by abstract interpretation of its rules.

The outline allows every form that the start symbol derives, and usually few others. So whatever it forbids
is provably underivable, and a search can drop it.
"""

from dataclasses import dataclass

import numpy as np

from patrec_base import Array, limits, past_limit
from patrec_syntax.digraphs import close
from patrec_syntax.rewriting.system import EDGE, System
from patrec_syntax.rules.automata import Automaton


@dataclass(frozen=True)
class Outline:
    trigrams: Array
    """`[x, y, z]`: whether these can stand side by side, in a form with two `EDGE`s at each end."""
    precedes: Array
    """`[x, y]`: whether x can stand anywhere to the left of y."""

    def allows(self, symbols: tuple[int, ...]) -> bool:
        """Whether these symbols, side by side, may be part of a form."""
        if len(symbols) <= 2:
            return bool(self.trigrams[symbols].any())
        return bool(self.trigrams[symbols[:-2], symbols[1:-1], symbols[2:]].all())


def outline_of(system: System) -> Outline:
    size, start = len(system.names), system.start
    if size**3 > limits.chart:
        raise past_limit(f"{size - 1} symbols are too many for a grammar above type 2", "chart")
    outline = Outline(np.zeros((size,) * 3, bool), np.zeros((size,) * 2, bool))
    outline.trigrams[[EDGE, EDGE, start], [EDGE, start, EDGE], [start, EDGE, EDGE]] = True
    outline.precedes[[EDGE, EDGE, start], [EDGE, start, EDGE]] = True
    rights = {left: _Words.of(automaton) for left, automaton in system.sides.items()}
    known = 0
    while known != (known := int(np.count_nonzero(outline.trigrams) + np.count_nonzero(outline.precedes))):
        for left, words in rights.items():
            if outline.allows(left):
                _rewrite(outline, left, words)
    return outline


@dataclass(frozen=True)
class _Words:
    """The parts of the right sides of one left side. Each array has one row for each position in a part."""

    has_empty: bool
    singles: list[int]
    firsts: list[int]
    lasts: list[int]
    used: list[int]
    first_pairs: Array
    last_pairs: Array
    trigrams: Array
    ordered: Array

    @classmethod
    def of(cls, automaton: Automaton) -> "_Words":
        moves, final = automaton.moves, [rule >= 0 for rule in automaton.accepts]
        singles = {(symbol, state) for own in moves for symbol, state in own.items()}
        pairs = {(first, symbol, state) for first, at in singles for symbol, state in moves[at].items()}
        earlier = [0] * len(moves)
        for symbol, state in singles:
            earlier[state] |= 1 << symbol
        close(earlier, [list(own.values()) for own in moves])
        used = sorted({symbol for symbol, _ in singles})
        return cls(
            has_empty=final[0],
            singles=[symbol for symbol, state in moves[0].items() if final[state]],
            firsts=list(moves[0]),
            lasts=[symbol for symbol, state in singles if final[state]],
            used=used,
            first_pairs=_rows({(x, y) for x, at in moves[0].items() for y in moves[at]}, 2),
            last_pairs=_rows({(x, y) for x, y, state in pairs if final[state]}, 2),
            trigrams=_rows({(x, y, z) for x, y, state in pairs for z in moves[state]}, 3),
            ordered=_rows(
                {(x, y) for at, own in enumerate(moves) for y in own for x in used if earlier[at] >> x & 1}, 2
            ),
        )


def _rows(parts: set[tuple[int, ...]], length: int) -> Array:
    return np.array(list(parts), np.intp).reshape(-1, length).T


def _rewrite(outline: Outline, left: tuple[int, ...], words: _Words) -> None:
    """Allow what rewriting `left` can make, in each context where the outline allows `left`."""
    trigrams, precedes = outline.trigrams, outline.precedes
    earlier, later = precedes[:, left].min(axis=1), precedes[left, :].min(axis=0)
    if len(left) == 1:
        around = trigrams[:, left[0], :].copy()
    else:
        around = np.outer(trigrams[:, left[0], left[1]] & earlier, trigrams[left[-2], left[-1]] & later)
    if not around.any():
        return
    before, after = around.max(axis=1), around.max(axis=0)
    two_before = trigrams[:, :, left[0]] & before & earlier[:, None]
    two_after = trigrams[left[-1]] & after[:, None] & later
    trigrams[:, :, words.firsts] |= two_before[:, :, None]
    trigrams[:, *words.first_pairs] |= before[:, None]
    trigrams[*words.trigrams] = True
    trigrams[*words.last_pairs, :] |= after
    trigrams[words.lasts] |= two_after
    trigrams[:, words.singles, :] |= around[:, None, :]
    if words.has_empty:
        trigrams |= (two_before[:, :, None] & around) | (around[:, :, None] & two_after)
    precedes[:, words.used] |= earlier[:, None]
    precedes[words.used] |= later
    precedes[*words.ordered] = True
