"""Making patterns from a grammar: random ones by weight, and the shortest."""

import math
import random
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, islice, repeat
from typing import Any, NamedTuple

from patrec_base import InputError, limits, past_limit
from patrec_syntax.budget import Budget, OutOfBudget
from patrec_syntax.grammar import Grammar
from patrec_syntax.inputs.edits import Edits
from patrec_syntax.inputs.trees import from_brackets
from patrec_syntax.rules.expressions import (
    AnyOf,
    Group,
    Item,
    Nonterminal,
    Primitive,
    Repeat,
    Symbol,
)
from patrec_syntax.rules.lengths import Lengths
from patrec_syntax.rules.rule import Rule
from patrec_syntax.trees.parsing.automaton import LEAVE
from patrec_syntax.trees.strings import bracket_grammar
from patrec_syntax.trees.tree import ParseTree

_USUAL_LENGTH = 100
_FREE_TRIES = 30
_STEPS_PER_SYMBOL = 50
_ITEMS_PER_STEP = 20
# Added to a nonterminal's least length, so that always taking the shortest option cannot go round a cycle.
_EXPANSION = 1e-7


def samples(grammar: Grammar, seed: int, max_length: int | None) -> Iterator[Any]:
    """Random patterns, without end. The length of a tree is its number of nodes."""
    if grammar.kind == "graph":
        from patrec_syntax.graphs.generation import sampling

        return sampling.samples(grammar, seed, max_length)
    if grammar.kind == "tree":
        return _trees(_drawn(_TreeSampler(bracket_grammar(grammar), seed, max_length)))
    return _drawn((_TreeSampler if grammar.chomsky_type >= 2 else _FormSampler)(grammar, seed, max_length))


def shortest(grammar: Grammar, max_length: int | None = None) -> Iterator[Any]:
    """The patterns in order of length."""
    if grammar.kind == "graph":
        from patrec_syntax.graphs.generation import listing as generation

        return generation.shortest(grammar, max_length)
    if grammar.kind == "tree":
        return _trees(_shortest_strings(bracket_grammar(grammar), max_length and 2 * max_length))
    return _shortest_strings(grammar, max_length)


def _trees(strings: Iterator[list[str]]) -> Iterator[ParseTree]:
    return (from_brackets(symbols).to_lark() for symbols in strings)


def _drawn(sampler: "_Sampler") -> Iterator[list[str]]:
    try:
        while True:
            yield sampler.draw()
    except OutOfBudget as fault:
        raise OutOfBudget(f"found no string of at most {sampler.max_length} symbols: {fault}") from None


def _shortest_strings(grammar: Grammar, max_length: int | None) -> Iterator[list[str]]:
    """They are the repairs of the empty string, cheapest first."""
    if grammar.chomsky_type >= 2:
        _require_writable(Lengths(grammar.rules, of_rule=1).get(grammar.start, 0))
    rules = [Rule(rule.left, rule.right) for rule in grammar.rules]
    plain = Grammar(rules, grammar.start, checks=grammar.checks, allow_undefined=True)
    # A grammar from another notation may demand more than its rules say.
    where = None if type(grammar) is Grammar else grammar.parse
    for reading in plain.parse([], edits=Edits(), where=where).iter_readings():
        if max_length is not None and len(reading.symbols) > max_length:
            return
        yield reading.symbols


def _require_writable(size: float) -> None:
    if size > limits.budget:
        raise past_limit("even the shortest derivation is too long to write out", "budget")


class _Sampler(ABC):
    """Draws again until a string fits the length and passes the grammar's checks."""

    def __init__(self, grammar: Grammar, seed: int, max_length: int | None) -> None:
        self._grammar = grammar
        self._random = random.Random(seed)
        self._legible: dict[int, Sequence[str]] = {}
        self.max_length = _USUAL_LENGTH if max_length is None else max_length

    def draw(self) -> list[str]:
        only_rules = type(self._grammar) is Grammar and not self._grammar.checks
        budget, tries = Budget(), 0
        while True:
            symbols = self._try(budget, tries)
            if symbols is not None and (only_rules or self._grammar.parse(symbols)):
                return symbols
            tries += 1
            budget.spend(_STEPS_PER_SYMBOL + len(symbols or ()))

    @abstractmethod
    def _try(self, budget: Budget, tries: int) -> list[str] | None:
        """A string that the rules derive, or None if this try came to nothing."""

    def _options(self, item: Item) -> Sequence[Sequence[Item]]:
        """What an item can become in one step, each as likely as the others."""
        if isinstance(item, AnyOf):
            if id(item) not in self._legible:  # Samples are read by people, and printed one a line.
                self._legible[id(item)] = list(filter(str.isprintable, item.names)) or item.names
            names = self._legible[id(item)]
            return [[Primitive(self._random.choice(names))]] if names else []
        if isinstance(item, Group):
            return item.options
        assert isinstance(item, Repeat)
        if item.low or item.high == 0:
            rest = [] if item.high == item.low else [Repeat(item.item, 0, item.high and item.high - item.low)]
            return [[*[item.item] * item.low, *rest]]
        if item.high is None:
            return [[], [item.item, item]]
        most = min(item.high, max(self.max_length, _USUAL_LENGTH))
        return [[Repeat(item.item, times, times)] for times in range(most + 1)]


def _running(weights: Sequence[float]) -> list[float]:
    """The running sums, on a scale at which they cannot overflow."""
    greatest = max(weights, default=1)
    return list(accumulate(weight / greatest for weight in weights))


class _Option(NamedTuple):
    items: Sequence[Item]
    weight: float
    length: float


class _Choice(NamedTuple):
    """What one item can become, and the least length that it derives."""

    options: list[_Option]
    running_weights: list[float]
    least: float

    @classmethod
    def among(cls, options: list[_Option], least: float, room: float = math.inf) -> "_Choice":
        fitting = [option for option in options if option.length < room]
        return cls(fitting, _running([option.weight for option in fitting]), least)


class _TreeSampler(_Sampler):
    """Expands the leftmost nonterminal, choosing among its rules in proportion to their weights.

    A try that grows too long is dropped, which keeps the proportions. If most do, as when the weights favour
    recursion, later tries pass over each option that could not fit.
    """

    def __init__(self, grammar: Grammar, seed: int, max_length: int | None) -> None:
        super().__init__(grammar, seed, max_length)
        self._rules: dict[str, dict[tuple[Item, ...], float]] = {}
        for rule in grammar.rules:
            own = self._rules.setdefault(rule.head, {})
            own[rule.right] = max(rule.weight, own.get(rule.right, 0.0))
        self._lengths = Lengths(grammar.rules, lambda symbol: symbol != LEAVE, _EXPANSION)
        self._choices: dict[str | int, _Choice] = {}
        least = self._lengths.get(grammar.start, math.inf)
        if least == math.inf:
            raise InputError("the grammar derives no string at all")
        _require_writable(least)
        if max_length is None:
            self.max_length = max(_USUAL_LENGTH, 2 * round(least))
        elif round(least) > max_length:
            raise InputError(
                f"the grammar's shortest string has {round(least)} symbols, more than {max_length}"
            )

    def _try(self, budget: Budget, tries: int) -> list[str] | None:
        symbols: list[str] = []
        stack: list[Item] = [Nonterminal(self._grammar.start)]
        room = self.max_length + 0.5 - self._lengths.of(stack)
        steered, patience = tries >= _FREE_TRIES, _STEPS_PER_SYMBOL * (self.max_length + 10)
        while stack:
            item = stack.pop()
            if isinstance(item, Symbol) and not isinstance(item, Nonterminal):
                symbols.append(item.name)
                continue
            patience -= 1
            choice = self._choice(item)
            room += choice.least
            if steered:
                choice = _Choice.among(choice.options, choice.least, room)
            if patience < 0:
                chosen = min(choice.options, key=lambda option: option.length)
            else:
                (chosen,) = self._random.choices(choice.options, cum_weights=choice.running_weights)
            budget.spend(1 + (len(chosen.items) + steered * len(choice.options)) // _ITEMS_PER_STEP)
            room -= chosen.length
            if not steered and min(room, patience) < 0:
                return None
            stack += reversed(chosen.items)
        return symbols

    def _choice(self, item: Item) -> _Choice:
        """Worked out once for each item, but for a set of primitives, whose option is drawn afresh."""
        # Hashing a nested item is slow. Each is kept alive by the rules or by an earlier choice.
        key = item.name if isinstance(item, Nonterminal) else id(item)
        if key not in self._choices or isinstance(item, AnyOf):
            weighted: Iterable[tuple[Sequence[Item], float]] = (
                self._rules[item.name].items()
                if isinstance(item, Nonterminal)
                else zip(self._options(item), repeat(1.0))
            )
            options = [_Option(items, weight, self._lengths.of(items)) for items, weight in weighted]
            self._choices[key] = _Choice.among(options, self._lengths.of([item]))
        return self._choices[key]


class _FormSampler(_Sampler):
    """Rewrites wherever a left side matches, choosing by weight, and starts again at a dead end."""

    def __init__(self, grammar: Grammar, seed: int, max_length: int | None) -> None:
        super().__init__(grammar, seed, max_length)
        self._rules: dict[Symbol, list[Rule]] = {}
        for rule in grammar.rules:
            self._rules.setdefault(rule.left[0], []).append(rule)

    def _try(self, budget: Budget, tries: int) -> list[str] | None:
        form: tuple[Symbol, ...] = (Nonterminal(self._grammar.start),)
        # Only a grammar that can shrink has a use for forms longer than the result.
        longest = max(1, self.max_length) if self._grammar.chomsky_type == 1 else 2 * self.max_length + 10
        for _ in range(_STEPS_PER_SYMBOL * (longest + 10)):
            if Nonterminal not in map(type, form):
                return [symbol.name for symbol in form] if len(form) <= self.max_length else None
            matches = [
                (at, rule)
                for at, symbol in enumerate(form)
                for rule in self._rules.get(symbol, ())
                if form[at : at + len(rule.left)] == rule.left
            ]
            budget.spend(1 + len(form) // 4)
            if not matches or len(form) > longest:
                return None
            weights = _running([rule.weight for _, rule in matches])
            ((at, rule),) = self._random.choices(matches, cum_weights=weights)
            produced = tuple(islice(self._written_out(rule.right, budget), longest + 1))
            form = form[:at] + produced + form[at + len(rule.left) :]
        return None

    def _written_out(self, items: Sequence[Item], budget: Budget) -> Iterator[Symbol]:
        stack = list(reversed(items))
        while stack:
            if isinstance(item := stack.pop(), Symbol):
                yield item
            else:
                # An empty set becomes a nonterminal that no rule rewrites, which is a dead end.
                option = self._random.choice(self._options(item) or [[Nonterminal("")]])
                budget.spend(1 + len(option) // _ITEMS_PER_STEP)
                stack += reversed(option)
