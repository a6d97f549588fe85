"""What each step can derive, as intervals: abstract interpretation of the program.

A profile gives the least and the most of each measure, over all the graphs that a step derives. A measure is
taken at a set of the step's nodes, which is a bit mask. One that a profile leaves out is always 0.
"""

import math
from collections.abc import Iterable, Sequence
from functools import lru_cache, reduce
from typing import TypeAlias

from patrec_syntax.digraphs import components_of
from patrec_syntax.graphs.chart.program import Bind, Call, Choose, Read, Split, Step, calls_of

Interval: TypeAlias = tuple[float, float]
Profile: TypeAlias = dict[tuple[str, int], Interval]

PIECES = "pieces"
"""The pieces that touch just these nodes, but for node labels."""
ROUTES = "routes"
"""The same, with an edge counting 2. So with 2 between two nodes, no third node can part them."""
EDGES = "edges"
OUT, IN, DEGREE, LABELS = "out", "in", "degree", "labels"
NAMED = "="
"""With a primitive after it, the node labels of that name."""
ALL_PIECES = ("all pieces", 0)
EXCESS = ("edges less nodes", 0)

NONE: Interval = (0, 0)
_WIDEN_PAST = 4
"""A bound on a cycle that grows past this is taken to grow for ever."""


def profiles_of(steps: Sequence[Step]) -> list[Profile | None]:
    """None for a step that derives nothing."""
    profiles: list[Profile | None] = [None] * len(steps)
    callees = [[call.step for call in calls_of(step)] for step in steps]
    callers: list[list[int]] = [[] for _ in steps]
    for index, own in enumerate(callees):
        for callee in own:
            callers[callee].append(index)
    order, bounds, component = (array.tolist() for array in components_of(callees))
    for number in range(len(bounds) - 1):
        members = order[bounds[number] : bounds[number + 1]]
        stale = set(members)
        while stale:
            for index in members:
                if index in stale:
                    stale.remove(index)
                    profile = _profile(steps[index], profiles, profiles[index])
                    if profile != profiles[index]:
                        profiles[index] = profile
                        stale.update(caller for caller in callers[index] if component[caller] == number)
    return profiles


def seen_by(call: Call | None, profiles: Sequence[Profile | None]) -> Profile | None:
    """The profile of a call, by the caller's numbers for the nodes."""
    if call is None:
        return {}
    if (profile := profiles[call.step]) is None:
        return None
    return {(measure, _renumbered(mask, call.nodes)): span for (measure, mask), span in profile.items()}


@lru_cache(1 << 16)
def _renumbered(mask: int, nodes: tuple[int, ...]) -> int:
    return sum(1 << node for place, node in enumerate(nodes) if mask >> place & 1)


def _profile(step: Step, profiles: Sequence[Profile | None], before: Profile | None) -> Profile | None:
    if isinstance(step, Read):
        return _read(step)
    if isinstance(step, Choose):
        options = [seen for _, call in step.options if (seen := seen_by(call, profiles)) is not None]
        if before is None:
            return _hull(options) if options else None
        return {key: _widened(before.get(key, NONE), span) for key, span in _hull([before, *options]).items()}
    if isinstance(step, Split):
        left, right = seen_by(step.left, profiles), seen_by(step.right, profiles)
        return None if left is None or right is None else _sum(left, right.items())
    inner = seen_by(step.then, profiles)
    return None if inner is None else _bound(step, inner)


def _read(step: Read) -> Profile:
    bits = [1 << end for end in step.ends]
    border = bits[0] | bits[-1]
    counted = [ALL_PIECES]
    if len(bits) == 1:
        counted += [(LABELS, border), (NAMED + step.label, border)]
    else:
        counted += [(PIECES, border), (EDGES, border), (ROUTES, border), (ROUTES, border), EXCESS]
        counted += [(OUT, bits[0]), (IN, bits[1]), (DEGREE, bits[0]), (DEGREE, bits[1])]
    return _sum({}, ((key, (1, 1)) for key in counted))


def _bound(step: Bind, inner: Profile) -> Profile:
    """Seen from outside, the new node and all the pieces that touch it are one piece."""
    bit = 1 << step.rank
    joined = {
        mask ^ bit: low for (measure, mask), (low, _) in inner.items() if measure == PIECES and mask & bit
    }
    borders = {reduce(int.__or__, (mask for mask, low in joined.items() if low), 0)}
    for mask in joined:
        borders |= {border | mask for border in borders}
    outer = {key: span for key, span in inner.items() if not key[1] & bit}
    others = [span for (measure, _), span in outer.items() if measure in (PIECES, LABELS)]
    merged = sum(joined.values()) + inner.get((LABELS, bit), NONE)[0]
    most = min(sum(high for _, high in others), inner.get(ALL_PIECES, NONE)[1] - merged)
    outer[ALL_PIECES] = sum(low for low, _ in others) + 1, most + 1
    one = int(len(borders) == 1), 1
    return _sum(
        outer,
        [(EXCESS, (-1, -1)), *(((name, border), one) for border in borders for name in (PIECES, ROUTES))],
    )


def _sum(profile: Profile, more: Iterable[tuple[tuple[str, int], Interval]]) -> Profile:
    """In place."""
    for key, (low, high) in more:
        old_low, old_high = profile.get(key, NONE)
        profile[key] = old_low + low, old_high + high
    return profile


def _hull(profiles: Sequence[Profile]) -> Profile:
    spans: dict[tuple[str, int], list[Interval]] = {}
    for profile in profiles:
        for key, span in profile.items():
            spans.setdefault(key, []).append(span)
    for own in spans.values():
        own += [NONE] * (len(own) < len(profiles))
    return {key: (min(own)[0], max(high for _, high in own)) for key, own in spans.items()}


def _widened(before: Interval, now: Interval) -> Interval:
    low, high = now
    return (
        -math.inf if low < min(before[0], -_WIDEN_PAST) else low,
        math.inf if high > max(before[1], _WIDEN_PAST) else high,
    )
