"""The changes that the search may make to a grammar.

Stolcke's two operators are here: a chunk names a sequence, and a merge makes two names one. A chunk that is
merged at once is a new rule for an old name, which is how recursion arises.
"""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import combinations, product

from patrec_syntax.inference.algorithms.chunking.sketch import (
    TOP,
    Sketch,
    heads,
    inlined,
    is_lexical,
    replaced,
    unused,
)

_CHUNKS_BY_LENGTH = {1: 3, 2: 5, 3: 5, 4: 2}
_WHOLE_REMAINDERS = 3
_LARGEST_BATCH = 6
_LARGEST_AGREEMENT = 36
_MOST_RULES_TO_SPLIT = 7


def successors(sketch: Sketch, remainders: list[str]) -> Iterator[Sketch]:
    """`remainders` are the strings that the grammar does not derive, reduced as far as it can."""
    yield from _extensions(sketch, remainders)
    yield from _merges(sketch)
    yield from _chunks(sketch)
    yield from _simplifications(sketch)
    yield from _agreements(sketch)
    yield from _narrowings(sketch)
    if not remainders:
        yield from _splits(sketch)


def _frequent(sequences: Iterable[str], length: int) -> list[str]:
    counts = Counter(
        one[start : start + length] for one in sequences for start in range(len(one) - length + 1)
    )
    return sorted(counts, key=lambda chunk: (-counts[chunk], chunk))[: _CHUNKS_BY_LENGTH[length]]


def _extensions(sketch: Sketch, remainders: list[str]) -> Iterator[Sketch]:
    """One more rule, for a sequence that is common in what is left to explain."""
    shortest = sorted(set(remainders), key=lambda remainder: (len(remainder), remainder))[:_WHOLE_REMAINDERS]
    common = [chunk for length in _CHUNKS_BY_LENGTH for chunk in _frequent(remainders, length)]
    new = unused(sketch)
    yield from (sketch | {TOP + remainder} for remainder in shortest)
    alike = {remainder for remainder in remainders if len(remainder) == len(shortest[0])}
    for head in [*heads(sketch), new] if 1 < len(alike) <= _LARGEST_BATCH else ():
        yield _startable(sketch | {head + remainder for remainder in alike}, head)
    for chunk in dict.fromkeys(shortest + common):
        for head in [*heads(sketch), new]:
            yield _startable(sketch | {head + chunk}, head)
        for base in sorted(set(chunk)) if len(chunk) > 1 else ():
            yield _startable(sketch | {new + base, new + chunk.replace(base, new)}, new)


def _startable(sketch: Sketch, head: str) -> Sketch:
    """With a rule that lets a whole string be a `head`. It is dropped again if no string is."""
    return sketch | {TOP + head}


def _merges(sketch: Sketch) -> Iterator[Sketch]:
    for first, second in combinations(heads(sketch), 2):
        yield frozenset(rule.replace(second, first) for rule in sketch) - {first + first}
    symbols = sorted(set("".join(rule[1:] for rule in sketch if len(rule) > 2)))
    for head, symbol in product(heads(sketch), symbols):
        if head != symbol:
            yield (replaced(sketch, symbol, head) | {head + symbol}) - {head + head}


def _chunks(sketch: Sketch) -> Iterator[Sketch]:
    """A name for a sequence that several rules share, and a rule's head in place of its right side."""
    rights, new = [rule[1:] for rule in sorted(sketch)], unused(sketch)
    for chunk in _frequent(rights, 2):
        if sum(right.count(chunk) for right in rights) > 1:
            yield replaced(sketch, chunk, new) | {new + chunk}
    for rule, other in product(sorted(sketch), repeat=2):
        if other[0] != TOP and len(other) < len(rule) and other[1:] in rule[1:]:
            yield sketch - {rule} | replaced([rule], other[1:], other[0])


def _simplifications(sketch: Sketch) -> Iterator[Sketch]:
    """Without one rule, or without one name."""
    for rule in sorted(sketch):
        if not is_lexical(rule):
            yield sketch - {rule}
    for head in heads(sketch):
        own = sorted(rule[1:] for rule in sketch if rule[0] == head)
        if len(own) == 1 and head not in own[0]:
            yield inlined(sketch, head)


def _agreements(sketch: Sketch) -> Iterator[Sketch]:
    """One rule spelled out for each terminal that one or two of its names stand for. Unseen ones go."""
    members: dict[str, list[str]] = {}
    for rule in sorted(sketch):
        if is_lexical(rule):
            members.setdefault(rule[0], []).append(rule[1])
    for rule in sorted(sketch):
        places = [place for place in range(1, len(rule)) if rule[place] in members]
        for chosen in [*combinations(places, 1), *combinations(places, 2)] if len(places) < 5 else ():
            options = [members[one] if place in chosen else [one] for place, one in enumerate(rule)]
            if math.prod(map(len, options)) <= _LARGEST_AGREEMENT:
                yield sketch - {rule} | set(map("".join, product(*options)))


def _narrowings(sketch: Sketch) -> Iterator[Sketch]:
    """Where `A -> B` is a rule, B for A in one other rule."""
    for unit in sorted(sketch):
        if len(unit) == 2 and unit[0] != TOP:
            yield from _narrowed(sketch, unit[0], unit[1])


def _narrowed(sketch: Sketch, wide: str, narrow: str) -> Iterator[Sketch]:
    for rule in sorted(sketch):
        places = [place for place in range(1, len(rule)) if rule[place] == wide]
        yield from (sketch - {rule} | {rule[:place] + narrow + rule[place + 1 :]} for place in places)
        if len(places) > 1:
            yield sketch - {rule} | replaced([rule], wide, narrow)


def _splits(sketch: Sketch) -> Iterator[Sketch]:
    """Undo a merge that went too far: some of a name's rules get a new name, and one place asks for that."""
    new = unused(sketch)
    for head in heads(sketch):
        own = sorted(rule for rule in sketch if rule[0] == head)
        if 1 < len(own) <= _MOST_RULES_TO_SPLIT and not all(len(rule) == 2 for rule in own):
            for size in sorted({2, len(own) - 1} - {len(own)}):
                for moved in combinations(own, size):
                    split = sketch - set(moved) | {head + new, *(new + rule[1:] for rule in moved)}
                    yield from _narrowed(split, head, new)
