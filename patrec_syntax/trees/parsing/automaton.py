"""A tree grammar's patterns as a deterministic automaton over their brackets, built only as far as it is run.

`"f"(A "x")` is the sequence: enter f, A, enter x, leave, leave. Subsets are made on demand, so a grammar of
any size is ready at once. Being deterministic for each nonterminal, the automaton has one path for each
derivation tree, however many rules give that tree.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, TypeVar

from patrec_base import limits, past_limit
from patrec_syntax.rules.automata import Thompson
from patrec_syntax.rules.expressions import (
    AnyLabel,
    Branch,
    Group,
    Item,
    Nonterminal,
    Primitive,
    Repeat,
    Symbol,
    matches,
    parts,
)
from patrec_syntax.rules.rule import Rule

LEAVE = Primitive("")
"""It follows the children of each node. No label is empty."""

Value = TypeVar("Value")
Entry = tuple[int, Item]
"""The index of a rule, and one tree pattern that it derives."""


def bracketed(items: Iterable[Item], spell: Callable[[Symbol], Item] = lambda label: label) -> list[Item]:
    """Tree patterns as a string pattern: each node is its label as spelled, its children, and `LEAVE`."""
    written: list[Item] = []
    for item in items:
        if isinstance(item, Branch):
            written += spell(item.label), *bracketed(item.children, spell), LEAVE
        elif isinstance(item, Group):
            written.append(Group(tuple(tuple(bracketed(option, spell)) for option in item.options)))
        elif isinstance(item, Repeat):
            written.append(Repeat(Group((tuple(bracketed([item.item], spell)),)), item.low, item.high))
        elif isinstance(item, Symbol):
            written += [item] if isinstance(item, Nonterminal) else [spell(item), LEAVE]
    return written


class State:
    """A set of places in patterns, all equally deep."""

    def __init__(self, automaton: "TreeAutomaton", members: Iterable[int]) -> None:
        self._automaton = automaton
        self._entered: dict[str, State | None] = {}
        self._leaving: list[int] = []
        self._passing: dict[str, list[int]] = {}
        self.labels: dict[str, list[int]] = {}
        """The places after each label that may come next."""
        self.regexes: dict[str, list[int]] = {}
        self.accepts: dict[str, int] = {}
        """For each nonterminal, its heaviest rule that is complete here."""
        for member in members:
            if member in automaton.ends:
                automaton.keep_heaviest(self.accepts, automaton.ends[member])
            for symbol, target in automaton.machine.moves[member]:
                if symbol is LEAVE:
                    self._leaving.append(target)
                else:
                    table = {Nonterminal: self._passing, AnyLabel: self.regexes}.get(
                        type(symbol), self.labels
                    )
                    table.setdefault(symbol.name, []).append(target)

    @cached_property
    def after(self) -> dict[str, "State"]:
        """The state after a whole subtree, by the nonterminal that derives it."""
        return {name: self._automaton.state(targets) for name, targets in self._passing.items()}

    @cached_property
    def left(self) -> "State | None":
        """The state after leaving the present node, if that may have no more children."""
        return self._automaton.state(self._leaving) if self._leaving else None

    def enter(self, label: str) -> "State | None":
        """The state inside a next child with this label."""
        if not self.regexes and label not in self.labels:
            return None
        if label not in self._entered:
            targets = list(_for_label(self.labels, self.regexes, label))
            self._entered[label] = self._automaton.state(targets) if targets else None
            self._automaton.size += 1
        return self._entered[label]


class TreeAutomaton:
    """Nonterminals share states, but for those with a repetition, whose states would multiply."""

    def __init__(self, rules: Sequence[Rule]) -> None:
        self.rules = rules
        self.machine = Thompson[Any](lambda symbol: [symbol])
        self.ends: dict[int, int] = {}
        """The rule that ends at a place."""
        self.chains: dict[str, dict[str, int]] = {}
        """For `A -> B`, the index of the rule is `chains[B][A]`."""
        self.labels: dict[str, list[Entry]] = {}
        """The patterns by the label of their root."""
        self.regexes: dict[str, list[Entry]] = {}
        self.size = 0
        """How much has been remembered."""
        self._states: dict[tuple[int, ...], State] = {}
        self._starts: dict[str, list[State]] = {}
        self._inside: dict[tuple[int, int], int] = {}
        for index, rule in enumerate(rules):
            for pattern in _options(rule.right[0]):
                root = pattern.label if isinstance(pattern, Branch) else pattern
                if isinstance(root, Nonterminal):
                    self.keep_heaviest(self.chains.setdefault(root.name, {}), index)
                else:
                    table = self.regexes if isinstance(root, AnyLabel) else self.labels
                    table.setdefault(root.name, []).append((index, pattern))

    def keep_heaviest(self, by_head: dict[str, int], index: int) -> None:
        rule = self.rules[index]
        rival = by_head.setdefault(rule.head, index)
        if (rule.weight, -index) > (self.rules[rival].weight, -rival):
            by_head[rule.head] = index

    def expecting(self, nonterminal: str) -> State:
        """A state before one whole tree."""
        entry = self.machine.entry()
        self.machine.sequence([Nonterminal(nonterminal)], entry)
        return self.state([entry])

    def starts(self, label: str) -> list[State]:
        """The states inside a node with this label, where it is the root of a pattern."""
        if label not in self._starts:
            self._starts[label] = self.starts_for(label, None)
            self.size += 1
        return self._starts[label]

    def starts_for(self, label: str, heads: Collection[str] | None) -> list[State]:
        """Only those of the patterns of `heads`."""
        entries = [
            (self.rules[index].head, index, pattern)
            for index, pattern in _for_label(self.labels, self.regexes, label)
            if heads is None or self.rules[index].head in heads
        ]
        apart = {head for head, _, pattern in entries if _repeats(pattern)}
        families: dict[str | None, list[int]] = {}
        for head, index, pattern in entries:
            families.setdefault(head if head in apart else None, []).append(
                self._place_inside(index, pattern)
            )
        return [self.state(members) for members in families.values()]

    def state(self, places: list[int]) -> State:
        members = self.machine.closure(list(places))
        if members not in self._states:
            if len(self._states) >= limits.states:
                raise past_limit("the tree patterns need too many states", "states")
            self._states[members] = State(self, members)
            self.size += 1
        return self._states[members]

    def _place_inside(self, index: int, pattern: Item) -> int:
        key = index, id(pattern)
        if key not in self._inside:
            self._inside[key] = entry = self.machine.entry()
            self.ends[self.machine.sequence(bracketed([pattern])[1:], entry)] = index
        return self._inside[key]


def _for_label(
    labels: dict[str, list[Value]], regexes: dict[str, list[Value]], label: str
) -> Iterator[Value]:
    yield from labels.get(label, ())
    for regex, values in regexes.items():
        if matches(regex, label):
            yield from values


def _options(item: Item) -> list[Symbol | Branch]:
    if isinstance(item, Symbol | Branch):
        return [item]
    return [pattern for part in parts(item) for pattern in _options(part)]


def _repeats(item: Item) -> bool:
    return isinstance(item, Repeat) or any(map(_repeats, parts(item)))
