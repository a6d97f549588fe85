"""An automaton as a right-linear grammar that people can read: one nonterminal a state, one rule an arc.

Arcs that differ only in their symbol share a rule, and a state that offers no choice is written in place.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from patrec_base import InputError, collector_paused
from patrec_syntax.grammar import Grammar
from patrec_syntax.regular.automaton import Automaton
from patrec_syntax.regular.layout import JUMP
from patrec_syntax.rules.expressions import AnyOf, Group, Item, Nonterminal, Primitive, Repeat
from patrec_syntax.rules.rule import Rule

_LETTERS = "SABCDEFGHJKLMNPRTUVWXYZ"
_DIGITS = 4
_LARGEST_PRODUCT = 1e60
_END = -1


class _Option(NamedTuple):
    """One rule of a state."""

    items: tuple[Item, ...]
    target: int
    weight: float
    is_alone: bool
    """No other rule of the state begins with any of its symbols, so none can come to look like it."""


def grammar_of(automaton: Automaton, comment: str = "", names: Sequence[str] | None = None) -> Grammar:
    """A grammar that gives each string the automaton's total, but for weights being rounded to four digits.

    `names` has one nonterminal a state; by default they are S, A, B, or S, Q1, Q2 where there are many.

    >>> print(grammar_of(Automaton.of("ab", [(0, 0, 1, 0.5), (1, 1, 0, 1)], final=[0.5, 0])), end="")
    S -> "a" "b" S [0.5] | ε [0.5]

    Raises:
        InputError: the automaton accepts nothing.
    """
    useful = automaton.useful().nonzero()[0].tolist()
    trimmed = automaton.trimmed().summed()
    if not trimmed.final.any():
        raise InputError("the automaton accepts no string, so it has no grammar")
    with collector_paused():
        options = _shortened(_options(trimmed))
        chosen = [names[useful[state]] for state in options] if names else nonterminal_names(len(options))
        heads = {state: (Nonterminal(name),) for state, name in zip(options, chosen, strict=True)}
        rules = [
            Rule(heads[state], option.items + heads.get(option.target, ()), rounded(option.weight))
            for state, own in options.items()
            for option in own
        ]
        is_all_used = len(set(trimmed.symbol.tolist()) - {JUMP}) == len(trimmed.alphabet)
        return Grammar(rules, primitives=() if is_all_used else trimmed.alphabet, comment=comment)


def rounded(weight: float) -> float:
    """A weight to the digits that a learned grammar shows."""
    return float(f"{weight:.{_DIGITS}g}")


def one_of(symbols: Sequence[str]) -> Item:
    """The shortest way to write a choice of primitives."""
    if len(symbols) == 1:
        return Primitive(symbols[0])
    if all(len(symbol) == 1 for symbol in symbols):
        return AnyOf(tuple(sorted(symbols)))
    return Group(tuple((Primitive(symbol),) for symbol in symbols))


def nonterminal_names(count: int) -> Sequence[str]:
    """The first is the start."""
    return _LETTERS[:count] if count <= len(_LETTERS) else ["S", *(f"Q{state}" for state in range(1, count))]


def _options(automaton: Automaton) -> list[list[_Option]]:
    source, symbol = automaton.source.tolist(), automaton.symbol.tolist()
    sharing = Counter(zip(source, symbol, strict=True))
    grouped: dict[tuple[int, int, float, bool], list[int]] = {}
    for state, read, target, weight in zip(
        source, symbol, automaton.target.tolist(), automaton.weight.tolist(), strict=True
    ):
        grouped.setdefault((state, target, rounded(weight), read == JUMP), []).append(read)
    options: list[list[_Option]] = [[] for _ in range(automaton.states)]
    for (state, target, weight, is_jump), symbols in grouped.items():
        items = () if is_jump else (one_of([automaton.alphabet[read] for read in symbols]),)
        is_alone = not is_jump and all(sharing[state, read] == 1 for read in symbols)
        options[state].append(_Option(items, target, weight, is_alone))
    for state in automaton.final.nonzero()[0].tolist():
        options[state].append(_Option((), _END, float(automaton.final[state]), False))
    return options


def _shortened(options: list[list[_Option]]) -> dict[int, list[_Option]]:
    """The states that keep a name, in order, with the rules of the others written into theirs."""
    entries = Counter([0, *(option.target for own in options for option in own)])

    def is_forced(state: int) -> bool:
        if state in (0, _END) or len(options[state]) > 1:
            return False
        return entries[state] == 1 or not options[state][0].items

    def extended(option: _Option) -> _Option:
        items, target, weight = list(option.items), option.target, option.weight
        while option.is_alone and is_forced(target) and _is_moderate(weight * options[target][0].weight):
            items += options[target][0].items
            target, weight = options[target][0].target, weight * options[target][0].weight
        return _Option(tuple(_counted(items)), target, weight, option.is_alone)

    named: dict[int, list[_Option]] = {}
    first, *others = options[0]
    start = first.target if not (others or first.items) and first.weight == 1 and first.target != _END else 0
    pending = [start]
    while pending:
        if (state := pending.pop()) != _END and state not in named:
            named[state] = [extended(option) for option in options[state]]
            pending += [option.target for option in named[state]]
    return dict(sorted(named.items(), key=lambda pair: (pair[0] != start, pair[0])))


def _is_moderate(weight: float) -> bool:
    return 1 / _LARGEST_PRODUCT < weight < _LARGEST_PRODUCT


def _counted(items: list[Item]) -> Iterator[Item]:
    """With a repetition in place of each run of one set."""
    for item, run in groupby(items):
        times = len(list(run))
        yield from (
            [item] * times if times == 1 or isinstance(item, Primitive) else [Repeat(item, times, times)]
        )
