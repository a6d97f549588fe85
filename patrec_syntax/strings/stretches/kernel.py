"""Viterbi's algorithm over one stretch of a lattice, by passing tokens. search.py drives these kernels.

Under a regular grammar every Earley item begins at the start of the input. So an item is only a label with a
score, a token, and nothing is predicted or waited for. The tables are the chart's.
"""

import math
from typing import NamedTuple

from patrec_base import Array, Kernel, helper
from patrec_syntax.parsing.events import READ
from patrec_syntax.strings.earley.agenda import gains
from patrec_syntax.strings.earley.records import NONE, Layout

BEFORE = -2
"""As a tail in a row of a derivation: the row before it."""


class Stretch(NamedTuple):
    """Arcs sorted by end and then by start, with their nodes counted from the first that has tokens."""

    start: Array
    end: Array
    terminal: Array
    score: Array


class Tokens(NamedTuple):
    """Those of a node lie between `first[node]` and `first[node + 1]`."""

    first: Array
    label: Array
    score: Array
    back: Array
    via: Array
    """The arc that led here from the token `back`, or `~step`."""
    has_gained: Array
    """Whether its steps are yet to be taken."""
    latest: Array
    """By label."""
    champion: Array
    """By terminal plus 1: the best of the parallel arcs at hand."""


@Kernel
def pass_tokens(layout: Layout, arcs: Stretch, tokens: Tokens, begin: int) -> int:
    """Give tokens to the nodes from `begin` on. Returns the turns taken, or -1 if the table is full."""
    arc = turns = 0
    for node in range(begin, len(tokens.first) - 1):
        tokens.first[node + 1] = tokens.first[node]
        if tokens.first[node] + layout.labels > len(tokens.label):
            return -1
        while arc < len(arcs.end) and arcs.end[arc] == node:
            end = _choose_champions(arcs, tokens.champion, arc)
            turns += _scan(layout, arcs, tokens, arc)
            arc = end
        turns += _take_steps(layout, tokens, node)
    return turns


@helper
def _choose_champions(arcs: Stretch, champion: Array, first: int) -> int:
    """Among the arcs that are parallel to `first`. Gives where they end."""
    arc = first
    while arc < len(arcs.end) and arcs.end[arc] == arcs.end[first] and arcs.start[arc] == arcs.start[first]:
        rival = champion[arcs.terminal[arc] + 1]
        if rival < first or arcs.score[arc] > arcs.score[rival]:
            champion[arcs.terminal[arc] + 1] = arc
        arc += 1
    return arc


@helper
def _scan(layout: Layout, arcs: Stretch, tokens: Tokens, first: int) -> int:
    """Pass tokens along the arcs that are parallel to `first`."""
    start, node, skip, turns = arcs.start[first], arcs.end[first], tokens.champion[0], 0
    for token in range(tokens.first[start], tokens.first[start + 1]):
        label, score = tokens.label[token], tokens.score[token]
        if skip >= first:
            _offer(tokens, node, label, score + arcs.score[skip], token, skip)
        for move in range(layout.first_move[label], layout.first_move[label + 1]):
            arc = tokens.champion[layout.move_symbol[move] + 1]
            if arc >= first:
                _offer(tokens, node, layout.move_target[move], score + arcs.score[arc], token, arc)
        turns += 1 + layout.first_move[label + 1] - layout.first_move[label]
    return turns


@helper
def _take_steps(layout: Layout, tokens: Tokens, node: int) -> int:
    """End rules and insert primitives until no token gains (Bellman and Ford)."""
    token, again, turns = tokens.first[node], False, 0
    while token < tokens.first[node + 1]:
        if tokens.has_gained[token]:
            tokens.has_gained[token] = False
            label, score = tokens.label[token], tokens.score[token]
            for step in range(layout.first_step[label], layout.first_step[label + 1]):
                target, total = layout.step_target[step], score + layout.step_score[step]
                again |= 0 <= _offer(tokens, node, target, total, token, ~step) <= token
            turns += layout.first_step[label + 1] - layout.first_step[label]
        token, turns = token + 1, turns + 1
        if again and token == tokens.first[node + 1]:
            token, again = tokens.first[node], False
    return turns


@helper
def _offer(tokens: Tokens, node: int, label: int, score: float, back: int, via: int) -> int:
    """Gives the token that gained, or -1."""
    token = tokens.latest[label]
    if token < tokens.first[node]:
        token = tokens.latest[label] = tokens.first[node + 1]
        tokens.first[node + 1] += 1
        tokens.label[token], tokens.score[token] = label, -math.inf
    if not gains(score, tokens.score[token]):
        return NONE
    tokens.score[token], tokens.back[token], tokens.via[token] = score, back, via
    tokens.has_gained[token] = True
    return int(token)


@Kernel
def trace(
    layout: Layout, arcs: Stretch, tokens: Tokens, token: int, given: int, rows: Array, path: Array
) -> tuple[int, int, int]:
    """Follow a token back to one of the first `given`. Returns that, and how many rows and arcs it wrote.

    A row is two tails and a tag, as in a chart. Both lists are written last first.
    """
    made = taken = 0
    while token >= given:
        via, token = tokens.via[token], tokens.back[token]
        if via >= 0:
            path[taken], taken = via, taken + 1
            if arcs.terminal[via] == NONE:
                continue
            left, right, tag = BEFORE, NONE, READ
        elif tokens.label[token] < layout.symbols:
            left, right, tag = layout.step_left[~via], BEFORE, layout.step_tag[~via]
        else:
            left, right, tag = BEFORE, layout.step_right[~via], layout.step_tag[~via]
        rows[made, 0], rows[made, 1], rows[made, 2] = left, right, tag
        made += 1
    return token, made, taken
