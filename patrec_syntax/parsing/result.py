"""The result of parsing one input: the verdict, the best derivation, and what the forest can tell."""

import math
import sys
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from numbers import Integral
from typing import TYPE_CHECKING, Any, Literal

from patrec_base import Array, InputError
from patrec_syntax.inputs.edits import Edit
from patrec_syntax.inputs.lattice import Lattice
from patrec_syntax.parsing.derivation import Derivation, Leaf
from patrec_syntax.parsing.events import READ
from patrec_syntax.parsing.failure import Failure
from patrec_syntax.parsing.search import Search
from patrec_syntax.parsing.steps import Step
from patrec_syntax.rules.diagnostics import error
from patrec_syntax.trees.tree import ParseTree

if TYPE_CHECKING:
    from patrec_syntax.grammar import Grammar

Verdict = Literal["accepted", "rejected", "undecided"]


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

    def __init__(self, grammar: "Grammar", search: Search) -> None:
        self.grammar = grammar
        self.best = search.best
        self.verdict: Verdict = "accepted" if self.best else "rejected" if search.is_decided else "undecided"
        self._search = search

    def __bool__(self) -> bool:
        return self.verdict == "accepted"

    def __repr__(self) -> str:
        return f"<Parse {self.verdict}: {self.best or self.failure}>"

    def _repr_svg_(self) -> str | None:
        return self.best.to_svg() if self.best and self.has_trees else None

    @property
    def lattice(self) -> Lattice:
        """The input, as it was parsed."""
        return self._search.arcs.lattice

    @property
    def has_trees(self) -> bool:
        """False above type 2, where `tree`, `count`, `total` and `derivations` raise an error."""
        return self.grammar.chomsky_type >= 2

    @property
    def symbols(self) -> list[str]:
        """The best reading, after any correction. Empty unless accepted."""
        return self.best.symbols if self.best else []

    @property
    def pattern(self) -> Any:
        """The best reading as a list of symbols, a `lark.Tree` or a networkx graph. None unless accepted."""
        return self.best.pattern if self.best else None

    @property
    def text(self) -> str:
        """The best reading as text that `parse` reads. Empty unless accepted."""
        return self.grammar.show(self.best.pattern) if self.best else ""

    @property
    def logp(self) -> float:
        """The natural log of rule weights and arc scores, less edit costs. `-inf` unless accepted."""
        return self.best.logp if self.best else -math.inf

    @property
    def tree(self) -> ParseTree | None:
        """The best derivation as a `lark.Tree` in the grammar's own names. None unless accepted."""
        self._require_trees()
        return self.best.tree if self.best else None

    @property
    def steps(self) -> Sequence[Step]:
        """The best derivation, one rewriting a step."""
        return self.best.steps if self.best else []

    @property
    def edits(self) -> list[Edit]:
        """The corrections that were made, from left to right."""
        return self.best.edits if self.best else []

    @property
    def leaves(self) -> list[Leaf]:
        """Each symbol of the reading, with its place in the input."""
        return self.best.leaves if self.best else []

    @cached_property
    def failure(self) -> Failure | None:
        """Why the input was not accepted."""
        return None if self.best else self._search.failure()

    def derivations(self, k: int) -> list[Derivation]:
        """The `k` best trees, or all if there are fewer."""
        return list(islice(self.iter_derivations(), _checked(k)))

    def iter_derivations(self) -> Iterator[Derivation]:
        """Every tree, best first, each found only when it is asked for."""
        self._require_trees()
        return self._search.derivations()

    def readings(self, k: int) -> list[Derivation]:
        """The `k` best distinct strings, each with its best derivation."""
        return list(islice(self.iter_readings(), _checked(k)))

    def iter_readings(self) -> Iterator[Derivation]:
        """Every distinct string, best first, each found only when it is asked for."""
        return self._search.readings()

    def count(self) -> int | float:
        """The number of derivations: an exact integer, or `math.inf`."""
        self._require_trees()
        return self._search.count()

    def total(self) -> float:
        """The log of the sum over all derivations. It is `inf` if the sum diverges."""
        self._require_trees()
        return self._search.total()

    def rough_total(self) -> float:
        """`total()` for any grammar, and an estimate of it where derivations must be tried one by one.

        Above type 2, the sum is over the input's paths.
        """
        return self._search.rough_total()

    def posteriors(self) -> dict[tuple[int, int, str], float]:
        """By (start, end, symbol): the probability that this part of the input is read as this symbol."""
        self._require_trees()
        arcs, found = self._search.arcs, dict[tuple[int, int, str], float]()
        names = (self.best or self._search.parser).primitives
        shares = self._search.expected([READ], len(arcs.source) + 1)[:-1]
        for arc in ((shares > 0) & (arcs.primitive >= 0)).nonzero()[0]:
            start, end = arcs.lattice.spans[arcs.source[arc]].tolist()
            key = start, end, names[arcs.primitive[arc]]
            found[key] = found.get(key, 0.0) + float(shares[arc])
        return found

    def expected_counts(self) -> Array:
        """How often each of the grammar's rules is used, on average over the derivations."""
        self._require_trees()
        return self._search.rule_counts()

    def _require_trees(self) -> None:
        if not self.has_trees:
            found = self.grammar.classification
            message = f"a grammar of type {found.type} has no parse trees to show, count or sum"
            place = found.rule.place if found.rule else None
            raise error("no-tree", message, place, "ask for its steps or its readings instead")


def _checked(k: int) -> int:
    if not isinstance(k, Integral) or k < 0:
        raise InputError(f"k is a whole number and cannot be negative, but is {k!r}")
    return min(k, sys.maxsize)
