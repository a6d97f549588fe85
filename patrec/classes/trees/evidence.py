"""The weights that the classes' grammars give to fragments, as a table for summing their derivations."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from patrec.classes.matcher import Stored
from patrec.classes.trees.fragments import FAMILIES, Fragment, count_fragments, log_mass
from patrec.classes.trees.writing import NODE_WEIGHT, evidence_text
from patrec.models.contents import checked_arrays, checked_texts, require
from patrec_base import Array
from patrec_syntax import Grammar
from patrec_syntax.inputs.trees import FlatTree

_MOST_LABELS = 3
_LARGEST_NUMBER = 100
_LAYOUTS = {"fragments": f"int32[rows, {2 + _MOST_LABELS}]", "weights": "int32[rows, classes] >= 0"}


@dataclass(frozen=True)
class Evidence:
    fragments: Sequence[Fragment]
    weights: Array
    """Whole numbers, 0 or more, of shape (fragments, classes)."""

    def text(self, column: int) -> str:
        """One class's grammar, with the weightiest fragments first."""
        return self._text(np.arange(len(self.fragments)), column)

    def grammar_for(self, tree: FlatTree, column: int) -> Grammar:
        """Those rules of a class's grammar that can take part in a derivation of this tree."""
        return Grammar.from_text(self._text(self.found_in(tree)[0], column))

    def found_in(self, tree: FlatTree) -> tuple[Array, Array]:
        """The rows of the fragments that occur in a tree, and their counts."""
        counts = count_fragments(tree, self._families)
        rows = np.array([self._rows.get(fragment, -1) for fragment in counts], np.int64)
        return rows[rows >= 0], np.array(list(counts.values()))[rows >= 0]

    def scores(self, tree: FlatTree) -> Array:
        """What `parse(tree).total()` is under each class's grammar."""
        rows, counts = self.found_in(tree)
        scores: Array = np.log(counts @ self.weights[rows] + NODE_WEIGHT * len(tree)) + log_mass(tree)
        return scores

    def support(self, tree: FlatTree, column: int) -> float:
        """The weight of the fragments with a label, which is 0 for a tree that has nothing of the class."""
        rows, counts = self.found_in(tree)
        labelled = [len(self.fragments[row]) > 2 for row in rows.tolist()]
        return float(counts[labelled] @ self.weights[rows[labelled], column])

    def knows(self, tree: FlatTree) -> bool:
        """Whether a fragment of any class has one of the tree's labels."""
        return not self._labels.isdisjoint(tree.alphabet)

    def stored(self) -> Stored:
        words: dict[str, int] = {}
        table = np.full((len(self.fragments), 2 + _MOST_LABELS), -1, np.int32)
        for row, (family, number, *labels) in enumerate(self.fragments):
            codes = [words.setdefault(word, len(words)) for word in (family, *labels)]
            table[row, : len(codes) + 1] = number, *codes
        return {"words": list(words)}, {"fragments": table, "weights": self.weights}

    @classmethod
    def restored(cls, stored: Stored) -> Self:
        words = checked_texts(stored[0]["words"])
        table, weights = checked_arrays(stored[1], _LAYOUTS).values()
        fragments = [
            (words[family], number, *[words[code] for code in codes if code >= 0])
            for number, family, *codes in table.tolist()
        ]
        is_known = (family in FAMILIES and 0 <= number < _LARGEST_NUMBER for family, number, *_ in fragments)
        require(all(is_known), "a fragment is of no known family")
        return cls(fragments, weights)

    def _text(self, rows: Array, column: int) -> str:
        rows = rows[np.argsort(-self.weights[rows, column], kind="stable")]
        pairs = zip(rows.tolist(), self.weights[rows, column].tolist(), strict=True)
        return evidence_text((self.fragments[row], weight) for row, weight in pairs if weight)

    @cached_property
    def _rows(self) -> Mapping[Fragment, int]:
        return {fragment: row for row, fragment in enumerate(self.fragments)}

    @cached_property
    def _labels(self) -> set[str]:
        return {label for _, _, *labels in self.fragments for label in labels}

    @cached_property
    def _families(self) -> list[str]:
        return list(dict.fromkeys(fragment[0] for fragment in self.fragments))
