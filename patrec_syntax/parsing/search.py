"""The derivations of one input that pass: past `where`, the grammar's checks, and its parser's `confirm`.

With nothing to pass, they are the whole forest, which answers every question. Otherwise the forest's
derivations are tried best first, within a budget.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from patrec_base import Array, InputError
from patrec_syntax.budget import Budget, OutOfBudget
from patrec_syntax.forest.forest import Forest
from patrec_syntax.forest.ranking import ranked
from patrec_syntax.forest.sums import expectations, inside
from patrec_syntax.parsing.arcs import Arcs
from patrec_syntax.parsing.derivation import Derivation
from patrec_syntax.parsing.engine import Engine
from patrec_syntax.parsing.events import CLOSE, KIND_BITS, KIND_MASK, TAIL
from patrec_syntax.parsing.failure import Failure

Predicate = Callable[[list[str]], object]

_MOST_TRIED = 500
_NEGLIGIBLE = 1e-4


class Search:
    """Finds the best derivation at once, and builds the forest only for a question that needs it."""

    def __init__(self, parser: Engine, arcs: Arcs, where: Predicate | None, budget: int | None) -> None:
        self.parser = parser
        self.arcs = arcs
        if where is not None and not callable(where):
            raise InputError(f"`where` is a function of the reading, a list of symbols, and not {where!r}")
        self._where = where
        self._steps = Budget(budget).steps
        self._is_screened = (
            where is not None or bool(parser.grammar.checks) or parser.cover is not parser.grammar
        )
        self._first_fault: str | None = None
        """Why the best derivation of all did not pass, if it did not."""
        self._unscreened: Derivation | None = None
        self.best: Derivation | None = None
        self.is_decided = False
        with suppress(OutOfBudget):
            self._unscreened = parser.best(arcs)
            must_pass = self._is_screened and self._unscreened is not None
            self.best = next(self._screened(distinct=True), None) if must_pass else self._unscreened
            self.is_decided = True

    def __getstate__(self) -> dict[str, Any]:
        return {
            name: value for name, value in vars(self).copy().items() if name not in ("_forest", "_insides")
        }

    def failure(self) -> Failure:
        """Why there is no `best`."""
        if not self.is_decided:
            return Failure(f"the search used up its budget of {self._steps:,} steps")
        if not self._unscreened:
            return self.parser.failure(self.arcs)
        return Failure(
            f"{'it' if self.arcs.has_one_reading else 'no reading passes; the best'} {self._first_fault}"
        )

    def derivations(self) -> Iterator[Derivation]:
        return self._screened(distinct=False)

    def readings(self) -> Iterator[Derivation]:
        grammar, seen = self.parser.grammar, set[object]()
        for derivation in self._screened(distinct=True):
            is_string = grammar.kind == "string"
            reading = tuple(derivation.symbols) if is_string else grammar.show(derivation.pattern)
            if reading not in seen:
                seen.add(reading)
                yield derivation

    def count(self) -> int | float:
        return self._forest.count() if (listed := self._listed()) is None else len(listed)

    def total(self) -> float:
        if (listed := self._listed()) is not None:
            return float(np.logaddexp.reduce([derivation.logp for derivation in listed]))
        total = self.parser.quick_total(self.arcs)
        return float(self._insides[self._forest.goal]) if total is None else total

    def rough_total(self) -> float:
        """Try the best few hundred, and take the rest to pass as often as the last of those did."""
        if self.best is None:
            return -math.inf
        if not self._is_screened or self._passes_as_one:
            return self.total() if self.parser.grammar.chomsky_type >= 2 else self.best.logp
        whole = float(self._insides[self._forest.goal])
        if whole == math.inf:
            return whole
        budget, passes, passed, unseen = Budget(self._steps), [], 0.0, 1.0
        with suppress(OutOfBudget):
            for candidate in islice(self._candidates(False, budget), _MOST_TRIED):
                share = math.exp(candidate.logp - whole)
                passes.append(not self._fault(self.parser.confirm(candidate, budget)))
                passed, unseen = passed + share * passes[-1], unseen - share
                if unseen < _NEGLIGIBLE * passed:
                    break
        passed += max(unseen, 0.0) * float(np.mean(passes[len(passes) // 2 :] or [False]))
        return max(whole + math.log(passed), self.best.logp) if passed else self.best.logp

    def rule_counts(self) -> Array:
        return self.expected([CLOSE, TAIL], len(self.parser.cover.rules))

    def expected(self, kinds: list[int], size: int) -> Array:
        """For each index, the expected number of events of these kinds."""
        listed = self._listed()
        total = float(self._insides[self._forest.goal]) if listed is None else self.total()
        if total == math.inf:
            raise InputError("the sum over the derivations diverges, so they have no probabilities")
        if listed is None:
            tags, shares = self._forest.tags, expectations(self._forest, self._insides)
        else:
            tags = np.concatenate([np.zeros(0, np.int32), *map(self._events, listed)])
            logps = np.array([derivation.logp for derivation in listed])
            shares = np.exp(logps - total).repeat([len(derivation.events) for derivation in listed])
        chosen = np.isin(tags & KIND_MASK, kinds)
        return np.bincount(tags[chosen] >> KIND_BITS, shares[chosen], size)

    @cached_property
    def _forest(self) -> Forest:
        return self.parser.forest(self.arcs)

    @cached_property
    def _insides(self) -> Array:
        return inside(self._forest)

    @property
    def _passes_as_one(self) -> bool:
        """Whether every derivation passes if any does."""
        return self.arcs.has_one_reading and not self.parser.parts_checked

    def _budget(self) -> Budget:
        return Budget(self._steps if self._is_screened else math.inf)

    def _listed(self) -> list[Derivation] | None:
        """The derivations that pass, or None if those are the whole forest."""
        if self.best and (self._passes_as_one or not self._is_screened):
            return None
        return list(self.derivations())

    def _screened(self, distinct: bool) -> Iterator[Derivation]:
        if self.is_decided and not self.best:
            return
        if self._unscreened is None:
            raise OutOfBudget(str(self.failure()))
        budget = self._budget()
        for candidate in self._candidates(distinct, budget):
            if self.parser.parts_checked and candidate is not self._unscreened:
                budget.spend(len(candidate.events))  # Finding the parts takes the whole tree.
            confirmed = self.parser.confirm(candidate, budget)
            if fault := self._fault(confirmed):
                self._first_fault = self._first_fault or fault
                if self._passes_as_one:
                    return
            elif confirmed:
                yield confirmed

    def _candidates(self, distinct: bool, budget: Budget) -> Iterator[Derivation]:
        """If `distinct`, only the best of the derivations that no test can tell apart."""
        if self._unscreened is None:
            return
        yield self._unscreened
        if distinct and self._passes_as_one:
            return
        repeated = False
        for candidate in self._best_first(self.arcs, distinct, budget):
            # The forest may break a tie for the best in another way, so the repeat need not come first.
            if not repeated and self._same(candidate, self._unscreened, distinct):
                repeated = True
            else:
                yield candidate

    def _best_first(self, arcs: Arcs, distinct: bool, budget: Budget) -> Iterator[Derivation]:
        """The derivations of arcs that hold the best one, or none if that is the only one."""
        assert self._unscreened
        forests = self.parser.forests_near(arcs, self._unscreened.logp)
        given = 0
        for floor, forest in forests or [
            (-math.inf, self._forest if arcs is self.arcs else self.parser.forest(arcs))
        ]:
            if forest.has_one_derivation:
                continue
            tokens = self.parser.spelling(arcs, forest.tags) if distinct else None
            for logp, events in islice(ranked(forest, budget, tokens, floor), given, None):
                given += 1
                yield self.parser.derivation(arcs, logp, events)

    def _same(self, first: Derivation, second: Derivation, distinct: bool) -> bool:
        if not distinct:
            return np.array_equal(self._events(first), self._events(second))
        ours, theirs = (self.parser.spelling(self.arcs, self._events(one)) for one in (first, second))
        return np.array_equal(ours[ours != 0], theirs[theirs != 0])

    def _events(self, derivation: Derivation) -> Array:
        return self.arcs.renumbered(derivation.events, derivation.arcs)

    def _fault(self, derivation: Derivation | None) -> str | None:
        """What keeps a derivation from passing."""
        if derivation is None:
            return "has no derivation"
        for check in self.parser.grammar.checks:
            parts = derivation.parts(check.nonterminal) if check.nonterminal else [derivation.symbols]
            if not all(map(check.passes, parts)):
                return f"fails the check `{check.name}`"
        return None if self._where is None or self._where(list(derivation.symbols)) else "fails `where`"
