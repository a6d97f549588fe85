"""What a parser of any kind gives to `Search` and `Parse`.

The labels of every input are a lattice: for a tree or a graph, one position a label. A derivation is a list
of `events` that read its arcs, so symbols, edits, the derivation tree and all that the forest computes are
written once.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from patrec_base import Array, InputError
from patrec_syntax.budget import Budget
from patrec_syntax.forest.forest import Forest
from patrec_syntax.inputs.edits import Edits
from patrec_syntax.parsing.arcs import Arcs
from patrec_syntax.parsing.derivation import Derivation
from patrec_syntax.parsing.events import CLOSE, INSERT, OPEN, READ, by_event
from patrec_syntax.parsing.failure import Failure
from patrec_syntax.rules.diagnostics import error

if TYPE_CHECKING:
    from patrec_syntax.grammar import Grammar


class Engine(ABC):
    """The parser of one grammar. Each method after `prepare` is given what `prepare` returned.

    A grammar that no chart can decide has a `cover`, a context-free grammar that derives at least the same
    strings. The engine parses that, and then tests its readings, best first, in `confirm`.
    """

    def __init__(self, grammar: "Grammar", cover: "Grammar | None" = None) -> None:
        self.grammar = grammar
        self.cover = cover or grammar
        self.parts_checked = {check.nonterminal for check in grammar.checks if check.nonterminal}
        self._indices = {name: index for index, name in enumerate(grammar.primitives)}
        self.primitives = np.array(list(self._indices), object)

    def __getstate__(self) -> dict[str, Any]:
        """A copy, since another thread's parse may add to it meanwhile."""
        return vars(self).copy()

    def confirm(self, derivation: Derivation, budget: Budget) -> Derivation | None:
        """The grammar's own derivation of what the cover derived, or None if it has none."""
        return derivation

    @abstractmethod
    def refuse_gaining_cycles(self) -> None:
        """Raises `GrammarError` if a cycle that consumes no input weighs more than 1."""

    @abstractmethod
    def prepare(self, x: Any, edits: Edits | None, budget: int | None = None) -> Arcs:
        """The input in this grammar's terms. `budget` is for an engine whose chart may grow too large."""

    @abstractmethod
    def best(self, arcs: Any) -> Derivation | None:
        """None if there is no derivation. `OutOfBudget` makes the verdict "undecided"."""

    @abstractmethod
    def forest(self, arcs: Any) -> Forest:
        """All derivations, of which there is at least one. Each edge's tag is an event, or 0."""

    def forests_near(self, arcs: Any, best: float) -> Iterator[tuple[float, Forest]] | None:
        """Ever larger parts of the forest, each with a floor: it has all derivations that score no less.

        The last floor is `-inf`. None if the whole forest will do as well.
        """
        return None

    def quick_total(self, arcs: Any) -> float | None:
        """The log of the sum over the forest, if it can be had without building that."""
        return None

    @abstractmethod
    def derivation(self, arcs: Any, logp: float, events: Array) -> Derivation:
        """The derivation with these tags, each after those of its edge's tails."""

    @abstractmethod
    def failure(self, arcs: Any) -> Failure:
        """Why there is no derivation."""

    def spelling(self, arcs: Any, tags: Array) -> Array:
        """A token for each tag, such that derivations spell the same if no check can tell them apart."""
        count = len(self.primitives)
        heads = [rule.head for rule in self.cover.rules] if self.parts_checked else []
        parts = np.array(
            [count + 2 + heads.index(head) if head in self.parts_checked else 0 for head in heads]
        )
        tokens = {READ: np.concatenate([arcs.primitive + 1, [0]]), INSERT: np.arange(1, count + 1)}
        brackets = {OPEN: parts, CLOSE: (parts > 0) * (count + 1)} if heads else {}
        return by_event(tags, tokens | brackets, np.int32)

    @cached_property
    def _log_weights(self) -> Array:
        return np.array([math.log(rule.weight) for rule in self.cover.rules])

    def _gaining(self, index: int, by_inserting: bool) -> InputError:
        rule = self.cover.rules[index]
        if by_inserting:
            message = f"inserting through `{rule}` gains more than it costs, so no repair is best"
            return error(
                "gaining-cycle", message, rule.place, "raise the cost of insertion, or lower the weights"
            )
        message = (
            f"`{rule}` is on a cycle that consumes no input and weighs more than 1, so no derivation is best"
        )
        return error("gaining-cycle", message, rule.place, "lower a weight on the cycle")
