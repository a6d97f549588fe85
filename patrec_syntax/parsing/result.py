"""The result of parsing one input: the verdict, the best derivation, and what the forest can tell."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from patrec_base import Array, InputError
from patrec_syntax.bounds import Budget, OutOfBudget
from patrec_syntax.forest.forest import Forest
from patrec_syntax.forest.ranking import ranked
from patrec_syntax.forest.sums import expectations, inside
from patrec_syntax.inputs.edits import Edit
from patrec_syntax.inputs.lattice import Lattice
from patrec_syntax.parsing.arcs import Arcs
from patrec_syntax.parsing.derivation import Derivation, Leaf
from patrec_syntax.parsing.events import CLOSE, KIND_BITS, KIND_MASK, READ, TAIL
from patrec_syntax.parsing.failure import Failure
from patrec_syntax.parsing.parser import Parser
from patrec_syntax.parsing.steps import Step
from patrec_syntax.rules.diagnostics import error
from patrec_syntax.trees.tree import ParseTree

if TYPE_CHECKING:
    from patrec_syntax.grammar import Grammar

Verdict = Literal["accepted", "rejected", "undecided"]

_MOST_TRIED = 500
_NEGLIGIBLE = 1e-4


class Parse:
    """What `Grammar.parse` returns. It is true if the input was accepted.

    Only the best derivation is found at first. The forest of all of them is built for the first question
    that needs it. Under `where` or `%check`, each answer is about the derivations that pass; where that
    means trying them one by one, a method raises `OutOfBudget` rather than give part of an answer.

    >>> from patrec_syntax import Grammar
    >>> parse = Grammar.from_text("S -> S S | a").parse("aaaa")
    >>> parse.verdict, parse.count()
    ('accepted', 5)
    """

    def __init__(
        self, parser: Parser, arcs: Arcs, where: Callable[[list[str]], object] | None, budget: int | None
    ) -> None:
        self._parser = parser
        self._arcs = arcs
        self._where = where
        self._steps = Budget(budget).steps
        self._unscreened = parser.best(arcs)
        self.best: Derivation | None = None
        self.verdict: Verdict
        try:
            self.best = next(self._passing(distinct=True), None) if self._is_screened else self._unscreened
            self.verdict = "accepted" if self.best else "rejected"
        except OutOfBudget:
            self.verdict = "undecided"

    def __bool__(self) -> bool:
        return self.verdict == "accepted"

    def __repr__(self) -> str:
        return f"<Parse {self.verdict}: {self.best or self.failure}>"

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in ("_forest", "_insides")}

    def _repr_svg_(self) -> str | None:
        from patrec_syntax.trees.svg import to_svg

        return to_svg(self.best.tree) if self.best and self.has_trees else None

    @property
    def grammar(self) -> "Grammar":
        return self._parser.grammar

    @property
    def lattice(self) -> Lattice:
        """The input, as it was parsed."""
        return self._arcs.lattice

    @property
    def has_trees(self) -> bool:
        """False above type 2, where `tree`, `count`, `total` and `derivations` raise an error."""
        return self.grammar.chomsky_type >= 2

    @property
    def symbols(self) -> list[str]:
        """The best reading, after any correction. Empty unless accepted."""
        return self.best.symbols if self.best else []

    @property
    def logp(self) -> float:
        """The natural log of rule weights and arc scores, less edit costs. `-inf` unless accepted."""
        return self.best.logp if self.best else -math.inf

    @property
    def tree(self) -> ParseTree | None:
        self._require_trees()
        return self.best.tree if self.best else None

    @property
    def steps(self) -> Sequence[Step]:
        return self.best.steps if self.best else []

    @property
    def edits(self) -> list[Edit]:
        return self.best.edits if self.best else []

    @property
    def leaves(self) -> list[Leaf]:
        """Each symbol of the reading, with its place in the input."""
        return self.best.leaves if self.best else []

    @cached_property
    def failure(self) -> Failure | None:
        """Why the input was not accepted."""
        if self.verdict == "undecided":
            return Failure(f"the search used up its budget of {self._steps:,} steps")
        if self.best or not self._unscreened:
            return None if self.best else self._parser.failure(self._arcs)
        fault = self._fault(self._parser.confirm(self._unscreened, Budget(self._steps)))
        return Failure(f"{'it' if self._arcs.has_one_reading else 'no reading passes; the best'} {fault}")

    def derivations(self, k: int) -> list[Derivation]:
        """The `k` best trees, or all if there are fewer."""
        self._require_trees()
        return list(islice(self._passing(distinct=False), _checked(k)))

    def readings(self, k: int) -> list[Derivation]:
        """The `k` best distinct strings, each with its best derivation."""
        return list(islice(self.iter_readings(), _checked(k)))

    def iter_readings(self) -> Iterator[Derivation]:
        """Every distinct string, best first, each found only when it is asked for."""
        seen = set()
        for derivation in self._passing(distinct=True):
            if (reading := tuple(derivation.symbols)) not in seen:
                seen.add(reading)
                yield derivation

    def count(self) -> int | float:
        """The number of derivations: an exact integer, or `math.inf`."""
        if (listed := self._listed()) is not None:
            return len(listed)
        return self._forest.count()

    def total(self) -> float:
        """The log of the sum over all derivations. It is `inf` if the sum diverges."""
        if (listed := self._listed()) is not None:
            return float(np.logaddexp.reduce([derivation.logp for derivation in listed]))
        return float(self._insides[self._forest.goal])

    def rough_total(self) -> float:
        """`total()` for any grammar, and an estimate of it where derivations must be tried one by one.

        The best few hundred are tried, and the rest are taken to pass as often as the last of those did.
        Above type 2, the sum is over the input's paths.
        """
        if self.best is None or not self._is_screened or self._passes_as_one:
            return self.total() if self.best and self.has_trees else self.logp
        whole = float(self._insides[self._forest.goal])
        if whole == math.inf:
            return whole
        budget, passes, passed, unseen = Budget(self._steps), [], 0.0, 1.0
        with suppress(OutOfBudget):
            for candidate in islice(self._candidates(False, budget), _MOST_TRIED):
                share = math.exp(candidate.logp - whole)
                passes.append(not self._fault(self._parser.confirm(candidate, budget)))
                passed, unseen = passed + share * passes[-1], unseen - share
                if unseen < _NEGLIGIBLE * passed:
                    break
        passed += max(unseen, 0.0) * float(np.mean(passes[len(passes) // 2 :] or [False]))
        return max(whole + math.log(passed), self.logp) if passed else self.logp

    def posteriors(self) -> dict[tuple[int, int, str], float]:
        """By (start, end, symbol): the probability that this part of the input is read as this symbol."""
        arcs, found = self._arcs, dict[tuple[int, int, str], float]()
        shares = self._expected([READ], len(arcs.source) + 1)[:-1]
        for arc in ((shares > 0) & (arcs.primitive >= 0)).nonzero()[0]:
            start, end = arcs.lattice.spans[arcs.source[arc]].tolist()
            key = start, end, self._parser.primitives[arcs.primitive[arc]]
            found[key] = found.get(key, 0.0) + float(shares[arc])
        return found

    def expected_counts(self) -> Array:
        """How often each of the grammar's rules is used, on average over the derivations."""
        return self._expected([CLOSE, TAIL], len(self._parser.cover.rules))

    @cached_property
    def _forest(self) -> Forest:
        return self._parser.forest(self._arcs)

    @cached_property
    def _insides(self) -> Array:
        return inside(self._forest)

    @property
    def _is_screened(self) -> bool:
        parser = self._parser
        return self._where is not None or bool(parser.grammar.checks) or parser.cover is not parser.grammar

    @property
    def _passes_as_one(self) -> bool:
        """Whether every derivation passes if any does."""
        return self._arcs.has_one_reading and not self._parser.parts_checked

    def _candidates(self, distinct: bool, budget: Budget) -> Iterator[Derivation]:
        if self._unscreened is None:
            return
        yield self._unscreened
        if distinct and self._passes_as_one:
            return
        if self._forest.has_one_derivation:
            return
        tokens = self._parser.spelling(self._arcs, self._forest.tags) if distinct else None
        repeated = False
        for logp, events in ranked(self._forest, budget, tokens):
            candidate = self._parser.derivation(self._arcs, logp, events[events != 0])
            # The forest may break a tie for the best in another way, so the repeat need not come first.
            if not repeated and self._same(candidate, self._unscreened, distinct):
                repeated = True
            else:
                yield candidate

    def _same(self, first: Derivation, second: Derivation, distinct: bool) -> bool:
        if not distinct:
            return np.array_equal(first.events, second.events)
        ours, theirs = (self._parser.spelling(self._arcs, one.events) for one in (first, second))
        return np.array_equal(ours[ours != 0], theirs[theirs != 0])

    def _passing(self, distinct: bool) -> Iterator[Derivation]:
        budget = Budget(self._steps if self._is_screened else math.inf)
        for candidate in self._candidates(distinct, budget):
            confirmed = self._parser.confirm(candidate, budget)
            if self._parser.parts_checked and candidate is not self._unscreened:
                budget.spend(len(candidate.events))  # Finding the parts takes the whole tree.
            if confirmed and not self._fault(confirmed):
                yield confirmed
            elif self._passes_as_one:
                return

    def _fault(self, derivation: Derivation | None) -> str | None:
        """What keeps a derivation from passing."""
        if derivation is None:
            return "has no derivation"
        for check in self.grammar.checks:
            parts = derivation.parts(check.nonterminal) if check.nonterminal else [derivation.symbols]
            if not all(map(check.passes, parts)):
                return f"fails the check `{check.name}`"
        return None if self._where is None or self._where(list(derivation.symbols)) else "fails `where`"

    def _require_trees(self) -> None:
        if not self.has_trees:
            rule = self.grammar.classification.rule
            message = (
                f"a grammar of type {self.grammar.chomsky_type} has no parse trees to show, count or sum"
            )
            raise error(
                "no-tree", message, rule.place if rule else None, "ask for its steps or its readings instead"
            )

    def _listed(self) -> list[Derivation] | None:
        """The derivations that pass, or None if those are the whole forest."""
        self._require_trees()
        if self.best and (self._passes_as_one or not self._is_screened):
            return None
        return [] if self.verdict == "rejected" else list(self._passing(distinct=False))

    def _expected(self, kinds: list[int], size: int) -> Array:
        """For each index, the expected number of events of these kinds."""
        total = self.total()
        if total == math.inf:
            raise InputError("the sum over the derivations diverges, so they have no probabilities")
        if (listed := self._listed()) is None:
            tags, shares = self._forest.tags, expectations(self._forest, self._insides)
        else:
            tags = np.concatenate([np.zeros(0, np.int32), *(derivation.events for derivation in listed)])
            logps = np.array([derivation.logp for derivation in listed])
            shares = np.exp(logps - total).repeat([len(derivation.events) for derivation in listed])
        chosen = np.isin(tags & KIND_MASK, kinds)
        return np.bincount(tags[chosen] >> KIND_BITS, shares[chosen], size)


def _checked(k: int) -> int:
    if k < 0:
        raise InputError(f"k cannot be negative, but is {k}")
    return k
