"""The derivations of one input that pass: past `where`, the grammar's checks, and its parser's `confirm`.

With nothing to pass, they are the whole forest, which answers every question. Otherwise the forest's
derivations are tried best first, within a budget.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

import numpy as np

from patrec_base import Array, InputError
from patrec_syntax.budget import Budget, OutOfBudget
from patrec_syntax.forest.forest import Forest
from patrec_syntax.forest.ranking import ranked
from patrec_syntax.forest.sums import expectations, inside
from patrec_syntax.inputs.lattice import SKIP
from patrec_syntax.parsing.arcs import Arcs
from patrec_syntax.parsing.derivation import Derivation
from patrec_syntax.parsing.engine import Engine
from patrec_syntax.parsing.events import CLOSE, KIND_BITS, KIND_MASK, TAIL
from patrec_syntax.parsing.failure import Failure

if TYPE_CHECKING:
    from patrec_syntax.regular.automaton import Automaton

Predicate = Callable[[list[str]], object]

_MOST_TRIED = 500
_NEGLIGIBLE = 1e-4

_automata: WeakKeyDictionary[Engine, "Automaton | None"] = WeakKeyDictionary()


class Search:
    """Finds the best derivation at once, and builds the forest only for a question that needs it."""

    def __init__(self, parser: Engine, arcs: Arcs, where: Predicate | None, budget: int | None) -> None:
        self.parser = parser
        self.arcs = arcs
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
        return {name: value for name, value in vars(self).items() if name not in ("_forest", "_insides")}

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
        total = self._regular_total()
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
            tags = np.concatenate([np.zeros(0, np.int32), *(derivation.events for derivation in listed)])
            logps = np.array([derivation.logp for derivation in listed])
            shares = np.exp(logps - total).repeat([len(derivation.events) for derivation in listed])
        chosen = np.isin(tags & KIND_MASK, kinds)
        return np.bincount(tags[chosen] >> KIND_BITS, shares[chosen], size)

    def _regular_total(self) -> float | None:
        """A regular grammar needs no forest, but for repairs. None for anything else."""
        grammar, arcs = self.parser.grammar, self.arcs
        if grammar.chomsky_type < 3 or self.parser.cover is not grammar or arcs.edits:
            return None
        if not arcs.has_one_reading and arcs.lattice.text is not None:
            return None  # Few of a large vocabulary's moves fit a text, and the chart tries only those.
        from patrec_syntax.regular.corpus import Corpus
        from patrec_syntax.regular.paths import lattice_total
        from patrec_syntax.regular.reading import automaton_of

        if self.parser not in _automata:
            _automata[self.parser] = automaton_of(grammar)
        if (automaton := _automata[self.parser]) is None:
            return None
        scores = arcs.lattice.logps[arcs.source]
        if (arcs.starts[1:] != arcs.ends[:-1]).any():
            return lattice_total(automaton, arcs.last, (arcs.starts, arcs.ends, arcs.primitive, scores))
        symbols = arcs.primitive[arcs.primitive != SKIP]
        string = Corpus(automaton.alphabet, symbols, np.array([0, len(symbols)]), np.ones(1))
        return float(automaton.totals(string)[0] + scores.sum())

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
        if (distinct and self._passes_as_one) or self._forest.has_one_derivation:
            return
        tokens = self.parser.spelling(self.arcs, self._forest.tags) if distinct else None
        repeated = False
        for candidate in self._ranked(budget, tokens):
            # The forest may break a tie for the best in another way, so the repeat need not come first.
            if not repeated and self._same(candidate, self._unscreened, distinct):
                repeated = True
            else:
                yield candidate

    def _ranked(self, budget: Budget, tokens: Array | None) -> Iterator[Derivation]:
        for logp, events in ranked(self._forest, budget, tokens):
            yield self.parser.derivation(self.arcs, logp, events[events != 0])

    def _same(self, first: Derivation, second: Derivation, distinct: bool) -> bool:
        if not distinct:
            return np.array_equal(first.events, second.events)
        ours, theirs = (self.parser.spelling(self.arcs, one.events) for one in (first, second))
        return np.array_equal(ours[ours != 0], theirs[theirs != 0])

    def _fault(self, derivation: Derivation | None) -> str | None:
        """What keeps a derivation from passing."""
        if derivation is None:
            return "has no derivation"
        for check in self.parser.grammar.checks:
            parts = derivation.parts(check.nonterminal) if check.nonterminal else [derivation.symbols]
            if not all(map(check.passes, parts)):
                return f"fails the check `{check.name}`"
        return None if self._where is None or self._where(list(derivation.symbols)) else "fails `where`"
