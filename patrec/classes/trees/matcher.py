"""Matching a tree to one tree grammar a class. Its score is the sum over all derivations."""

import math
from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np

from patrec.classes.matcher import Matcher, Stored
from patrec.classes.trees.evidence import Evidence
from patrec.classes.trees.fragments import described
from patrec.models.contents import checked_texts, require
from patrec.models.grammars import StoredGrammars
from patrec.recognition.primitives import Found
from patrec_base import Array
from patrec_syntax import Grammar, Parse
from patrec_syntax.inputs.trees import FlatTree, as_tree
from patrec_syntax.trees.strings import stand_ins


class TreeMatcher(Matcher[FlatTree]):
    """A grammar that is a column of `evidence` is scored from that table, and any other by the parser."""

    KIND: ClassVar[str] = "trees:grammars"

    def __init__(
        self, grammars: StoredGrammars, evidence: Evidence | None = None, columns: Sequence[str] = ()
    ) -> None:
        """`columns` has the digest of the grammar that each column of `evidence` stands for."""
        self.grammars, self._evidence, self._digests = grammars, evidence, list(columns)
        self._columns = grammars.unedited(columns)

    @classmethod
    def from_evidence(cls, classes: Sequence[str], evidence: Evidence) -> Self:
        grammars = StoredGrammars({name: evidence.text(column) for column, name in enumerate(classes)})
        return cls(grammars, evidence, grammars.digests())

    def describe(self, x: Any) -> FlatTree:
        return described(x)

    def scores(self, description: FlatTree) -> Array:
        sums = self._evidence.scores(description) if self._evidence else np.empty(0)
        return np.array(
            [
                sums[self._columns[name]] if name in self._columns else self._total(description, name)
                for name in self.grammars
            ]
        )

    def fit(self, description: FlatTree, index: int, score: float) -> float:
        """It is -inf for a tree in which no grammar knows any label."""
        if self._evidence is None:
            is_known = any(_knows(grammar, description) for grammar in self.grammars.values())
            return score / len(description) if is_known else -math.inf
        column = self._columns.get(list(self.grammars)[index])
        if column is None:
            return math.inf  # The held-out fits say nothing of an edited grammar.
        support = self._evidence.support(description, column)
        return math.log1p(support) if support or self._evidence.knows(description) else -math.inf

    def explain(self, description: FlatTree, label: str) -> tuple[Parse, tuple[Found, ...]]:
        if self._evidence and label in self._columns:
            grammar = self._evidence.grammar_for(description, self._columns[label])
            grammar.name = label
        else:
            grammar = self.grammars[label]
        parse = grammar.parse(description)
        shares = np.exp(parse.lattice.logps).tolist()
        nodes = zip(parse.leaves, description.spans, description.names, strict=False)
        return parse, tuple(Found(leaf.symbol, span, shares[leaf.arc], seen) for leaf, span, seen in nodes)

    def texts(self, parse: Parse, primitives: Sequence[Found], label: str) -> tuple[str, str]:
        seen = tuple(str(found.detected) for found in primitives)
        return parse.text, str(FlatTree(seen, as_tree(parse.pattern).arities)) if parse else ""

    def with_grammars(self, grammars: StoredGrammars) -> Self:
        grammars.check_kind("tree")
        return type(self)(grammars, self._evidence, self._digests)

    def stored(self) -> Stored:
        if self._evidence is None:
            return {}, {}
        settings, arrays = self._evidence.stored()
        return settings | {"columns": self._digests}, arrays

    @classmethod
    def restored(cls, grammars: StoredGrammars, stored: Stored) -> Self:
        if not stored[0]:
            return cls(grammars)
        evidence, columns = Evidence.restored(stored), checked_texts(stored[0]["columns"])
        require(len(columns) == evidence.weights.shape[1], "its table of fragments lacks a class")
        return cls(grammars, evidence, columns)

    def _total(self, tree: FlatTree, name: str) -> float:
        parse = self.grammars[name].parse(tree)
        total = parse.total()
        return parse.logp if total == math.inf else total


def _knows(grammar: Grammar, tree: FlatTree) -> bool:
    """Whether the grammar names one of the tree's labels, or has a regex that may stand for one."""
    return not grammar.primitives.isdisjoint(tree.alphabet) or any(stand_ins(grammar))
