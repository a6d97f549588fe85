"""One order for the rules whose order cannot matter. It keeps the best weight, but not counts.

Three forms of rule are known, also where a chain rule leads to them. Rearranging any of them changes neither
the graph nor the rules used.

- `X(a b) -> X(a m) X(m b)` is associative, so its first `X` need not be derived by the same rule.
- `X(a b) -> X(a b) X(a b)` is commutative too, so its first `X` can also be given the first piece.
- `X(a) -> X(a) ...` adds something to an `X`. Additions commute, so that of the first piece can come first.
  Which piece that is depends on how many the other rules for `X` can derive.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from patrec_syntax.graphs.productions import Part, Production, by_head


@dataclass(frozen=True, eq=False)
class Alternative:
    """A production as the parser applies it."""

    head: int
    parts: tuple[Part, ...]
    origin: tuple[Production, ...]
    """The production with these parts, after any chain rule that leads to it."""
    last: int | None = None
    """The index of a part that is derived after the others, which must take one of the first pieces."""
    base: int | None = None
    """A nonterminal that may need some of those first pieces for itself."""

    @property
    def rank(self) -> int:
        return self.origin[0].rank


def as_written(productions: Sequence[Production]) -> list[Alternative]:
    return [Alternative(production.head, production.parts, (production,)) for production in productions]


def canonical(productions: Sequence[Production]) -> list[Alternative]:
    options = by_head(productions)
    unused = max(options, default=0) + 1
    found: list[Alternative] = []
    for head in options:
        own = list(_unfolded(head, options))
        additions = [index for index, one in enumerate(own) if _adds(one)]
        narrowed = {}
        if additions:
            narrowed[unused] = additions
            for index in additions:
                own[index] = replace(own[index], last=_selves(own[index])[-1], base=unused)
        for index, one in enumerate(own):
            if index not in additions and _is_associative(one):
                narrower = unused + len(narrowed)
                narrowed[narrower] = [index]
                own[index] = _with_first(one, narrower)
        found += own
        for narrower, barred in narrowed.items():
            found += [replace(one, head=narrower) for index, one in enumerate(own) if index not in barred]
        unused += len(narrowed)
    return found


def _unfolded(head: int, options: dict[int, list[Production]]) -> Iterator[Alternative]:
    """A chain rule gives way to the productions that it leads to, if one of them comes back to the head."""
    for production in options[head]:
        target = production.children[0] if production.children else head
        is_chain = target != head and production.parts == (Part(target, tuple(range(production.rank))),)
        if is_chain and any(head in other.children for other in options[target]):
            yield from (Alternative(head, other.parts, (production, other)) for other in options[target])
        else:
            yield Alternative(head, production.parts, (production,))


def _selves(one: Alternative) -> list[int]:
    """The parts that repeat the left side."""
    left = Part(one.head, tuple(range(one.rank)))
    return [index for index, part in enumerate(one.parts) if part == left]


def _is_parallel(one: Alternative) -> bool:
    return len(_selves(one)) == len(one.parts) == 2


def _adds(one: Alternative) -> bool:
    return bool(_selves(one)) and len(one.parts) > 1 and not _is_parallel(one)


def _is_associative(one: Alternative) -> bool:
    """Whether each node of the left side is passed in its own place to one or both of two `X`, alone."""
    pair = [part.nodes for part in one.parts if part.symbol == one.head]
    if len(pair) != 2:
        return False
    kept = {place for nodes in pair for place, node in enumerate(nodes) if node == place}
    strays = [node for nodes in pair for place, node in enumerate(nodes) if node != place]
    strays += [node for part in one.parts if part.symbol != one.head for node in part.nodes]
    return len(kept) == one.rank and all(node >= one.rank for node in strays)


def _with_first(one: Alternative, nonterminal: int) -> Alternative:
    parts = list(one.parts)
    first = [part.symbol for part in parts].index(one.head)
    parts[first] = Part(nonterminal, parts[first].nodes)
    return replace(one, parts=tuple(parts), last=1 if _is_parallel(one) else None)
