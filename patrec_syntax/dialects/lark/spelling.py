"""A Lark grammar spelled out as rules over characters."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import combinations

from patrec_syntax.dialects.lark.alphabet import Alphabet
from patrec_syntax.dialects.lark.boundaries import Boundaries
from patrec_syntax.dialects.lark.definition import Definition
from patrec_syntax.dialects.lark.lookahead import Production
from patrec_syntax.dialects.lark.matching import Matcher, can_both_match, matchers_of
from patrec_syntax.dialects.lark.program import Program
from patrec_syntax.rules.expressions import AnyOf, Item, Nonterminal, Primitive, Repeat
from patrec_syntax.rules.rule import Rule

_IGNORED = "__ignored"
# Past this many versions of symbols, the rules would cost more than the wrong readings that they rule out.
_MOST_VERSIONS = 2_000


class Spelling:
    """`rules` derive every text over the alphabet that Lark accepts. See `Alphabet` for the arguments.

    If `exact`, they derive nothing else, and each text in as many ways as Lark's rules do.
    """

    def __init__(self, definition: Definition, extra: Iterable[str], widest: int) -> None:
        programs = {name: Program(pattern.pattern) for name, pattern in definition.patterns.items()}
        self._definition = definition
        self._alphabet = Alphabet([one for own in programs.values() for one in own.sets()], extra, widest)
        matchers = matchers_of(programs, self._alphabet)
        boundaries = _boundaries(definition, matchers)
        ignored = [matchers[name] for name in definition.ignored]
        self.exact = boundaries.exact and not any(can_both_match(*pair) for pair in combinations(ignored, 2))
        self._named: Counter[str] = Counter()
        self.rules = list(self._written(boundaries))

    def _written(self, boundaries: Boundaries) -> Iterator[Rule]:
        versions = [boundaries.root]
        symbols = {boundaries.root: self._fresh(boundaries.root.name)}
        if boundaries.root not in boundaries.rules:
            yield self._rule(symbols[boundaries.root], [AnyOf(())])
        for version in versions:
            if version in boundaries.terminals:
                yield from self._automaton(symbols[version], version.name, boundaries.terminals[version])
            for option in boundaries.rules.get(version, ()):
                for new in (used for used in option if used not in symbols):
                    symbols[new] = self._fresh(new.name)
                    versions.append(new)
                yield self._rule(symbols[version], [symbols[used] for used in option])

    def _automaton(self, symbol: Nonterminal, name: str, own: Matcher) -> Iterator[Rule]:
        """One nonterminal a state, but a loop is a repetition and a chain of states is one rule."""
        edges = [_by_target(moves) for moves in own.moves]
        loops = [leaving.pop(state, 0) for state, leaving in enumerate(edges)]
        ways: list[list[int | None]] = [
            [*leaving, *[None] * (state in own.barriers)] for state, leaving in enumerate(edges)
        ]
        entries = Counter([0, *(target for leaving in edges for target in leaving)])
        symbols = {
            state: self._fresh(name) if state else symbol
            for state in range(len(edges))
            if state == 0 or (edges[state] and (entries[state] > 1 or len(ways[state]) > 1))
        }

        def loop(state: int) -> list[Item]:
            return [Repeat(self._item(loops[state]), 0, None)] if loops[state] else []

        for first, left in symbols.items():
            for target in ways[first]:
                state, right = first, loop(first)
                while target is not None:
                    right += [self._item(edges[state][target])]
                    right += [symbols[target]] if target in symbols else loop(target)
                    state, target = target, None if target in symbols else ways[target][0]
                yield self._rule(left, right)

    def _item(self, bits: int) -> Item:
        names = self._alphabet.characters(bits)
        return Primitive(names[0]) if len(names) == 1 else AnyOf(names)

    def _fresh(self, name: str) -> Nonterminal:
        """No name of Lark's has a digit after two underscores."""
        self._named[name] += 1
        stem = name.rstrip("'")
        numbered = f"{stem}__{self._named[name]}{name[len(stem) :]}"
        return Nonterminal(numbered if self._named[name] > 1 else name, self._definition.place(stem))

    def _rule(self, left: Nonterminal, right: list[Item]) -> Rule:
        return Rule(left, right, place=left.place)


def _boundaries(definition: Definition, matchers: dict[str, Matcher]) -> Boundaries:
    """Under `%ignore`, a primed terminal is the token alone, and a plain one has ignored text before it."""
    prime = "'" if definition.ignored else ""
    productions = list(_productions(definition))
    tokens = {name + prime: own for name, own in matchers.items()}
    boundaries = Boundaries(productions, definition.start, tokens)
    if not boundaries.build(_MOST_VERSIONS):
        for name in set(definition.used) - set(definition.ignored):
            tokens[name + prime] = replace(matchers[name], barriers=dict.fromkeys(matchers[name].barriers, 0))
        boundaries = Boundaries(productions, definition.start, tokens)
        boundaries.build(math.inf)
    return boundaries


def _productions(definition: Definition) -> Iterator[Production]:
    start = inner = definition.start
    if definition.ignored or any(start in right for _, right in definition.productions):
        inner = f"{start}'"
        yield from [(start, [inner]), (start, [inner, _IGNORED])]
    for left, right in definition.productions:
        yield inner if left == start else left, [inner if name == start else name for name in right]
    for name in definition.used if definition.ignored else ():
        yield from [(name, [f"{name}'"]), (name, [_IGNORED, f"{name}'"])]
    for name in definition.ignored:
        yield from [(_IGNORED, [f"{name}'"]), (_IGNORED, [_IGNORED, f"{name}'"])]


def _by_target(moves: dict[int, int]) -> dict[int, int]:
    """For each next state, the classes that lead there."""
    edges: dict[int, int] = {}
    for label, target in moves.items():
        edges[target] = edges.get(target, 0) | 1 << label
    return edges
