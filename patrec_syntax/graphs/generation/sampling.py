"""Random graphs of a grammar, by the weights of its rules."""

import math
import random
from collections.abc import Iterator, Sequence
from typing import Any, cast

from patrec_base import InputError, limits
from patrec_syntax.budget import Budget, OutOfBudget
from patrec_syntax.grammar import Grammar
from patrec_syntax.graphs.generation.listing import expand, growth
from patrec_syntax.graphs.parsing.parser import GraphParser
from patrec_syntax.graphs.productions import ROOT, Production, by_head, productions_of, smallest

_USUAL_SIZE = 100
_FREE_TRIES = 30
_STEPS_PER_PART = 50

_HARD_TRIES = 10
_MARGIN = 4
"""A graph must parse in this fraction of the budget, since the work depends on the order of its nodes."""


def samples(grammar: Grammar, seed: int, max_length: int | None) -> Iterator[Any]:
    """Random graphs, without end, and none that is too hard to parse. `max_length` bounds their size."""
    sampler = _Sampler(productions_of(grammar.rules, grammar.start), seed, max_length)
    parser, steps = cast(GraphParser, grammar.engine), limits.budget // _MARGIN
    while True:
        drawn = (sampler.draw() for _ in range(_HARD_TRIES))
        if (graph := next((one for one in drawn if parser.finds(one, steps)), None)) is None:
            raise OutOfBudget(
                f"{_HARD_TRIES} random graphs in a row were too hard to parse; "
                "ask for smaller ones, or raise `patrec.limits.budget`"
            )
        yield graph


class _Sampler:
    """Chooses among productions in proportion to their weights.

    A try that grows too large is dropped, which keeps the proportions. If most do, as when the weights favour
    recursion, later tries pass over each production that could not fit.
    """

    def __init__(self, productions: Sequence[Production], seed: int, max_size: int | None) -> None:
        self._random = random.Random(seed)
        self._least = smallest(productions)
        if not self._least:
            raise InputError("the grammar derives no graph at all")
        self._options = {
            head: [(one, growth(one, self._least)) for one in own]
            for head, own in by_head(productions).items()
        }
        least = self._least[ROOT][0]
        self.max_size = max(_USUAL_SIZE, 2 * least) if max_size is None else max_size
        if least > self.max_size:
            raise InputError(f"the grammar's smallest graph has size {least}, more than {max_size}")

    def draw(self) -> Any:
        budget, tries = Budget(), 0
        try:
            while True:
                sequence = self._try(budget, steered=tries >= _FREE_TRIES)
                if sequence and (graph := expand(sequence).graph) is not None:
                    return graph
                tries += 1
                budget.spend(_STEPS_PER_PART)
        except OutOfBudget as fault:
            raise OutOfBudget(f"found no graph of size {self.max_size} or less: {fault}") from None

    def _try(self, budget: Budget, steered: bool) -> list[Production] | None:
        sequence: list[Production] = []
        pending, room = [ROOT], self.max_size - self._least[ROOT][0]
        while pending:
            head = pending.pop()
            budget.spend(2)
            if len(sequence) > _STEPS_PER_PART * (self.max_size + 10):
                production, added = self._least[head][1], 0  # Rules that add nothing could go on for ever.
            else:
                options = [option for option in self._options[head] if option[1] <= room or not steered]
                ((production, added),) = self._random.choices(
                    options, [math.exp(one.logp) for one, _ in options]
                )
            room -= added
            if room < 0:
                return None
            sequence.append(production)
            pending += reversed(production.children)
        return sequence
