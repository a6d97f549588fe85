"""What the labels of lines have to teach: their symbols, which follows which, and where each lies."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from patrec_base import Array
from patrec_syntax import Grammar, Lattice, Nonterminal, Primitive, Rule
from patrec_syntax.inference.samples import cut_texts
from patrec_syntax.inference.task import String

_DISCOUNT = 0.75
# The detector sees a symbol's neighbours too, so at full strength the same evidence would count twice.
_STRENGTH = 0.55


def cut_labels(labels: Sequence[str], aspects: Sequence[float]) -> list[String]:
    """The symbols of each label, which is one if labels such as `plus` name single symbols.

    `aspects` has the width of each pattern's ink over its height. A line is wide if its label is long.
    """
    cut = cut_texts(labels)
    longer = [index for index, symbols in enumerate(cut) if len(symbols) > 1]
    if not longer or any(len(label.split()) > 1 for label in labels):
        return cut
    widths, lengths = np.take(aspects, longer), [len(cut[index]) for index in longer]
    repeats = np.median(list(Counter(labels[index] for index in longer).values()))
    are_lines = np.median(widths) > 1.25 and (np.median(widths / lengths) > 0.4 or repeats < 3)
    return cut if are_lines else [(label,) if label else () for label in labels]


def align(lattice: Lattice, label: String) -> tuple[list[int], float] | None:
    """The arc of each symbol on the best path that spells a label, and that path's score, if any does."""
    parse = Grammar([Rule(Nonterminal("line"), map(Primitive, label))]).parse(lattice)
    return ([leaf.arc for leaf in parse.leaves if leaf.arc is not None], parse.logp) if parse else None


def label_grammar(labels: Iterable[String], shares: Mapping[str, float]) -> Grammar:
    """A bigram grammar with Kneser and Ney's smoothing, under which any string of the symbols may be read.

    `shares` says how common each symbol was among the detector's rows. Its posteriors reflect that already,
    so a rule weighs how much likelier its symbol is after the one before than the detector takes it to be.
    """
    names = list(shares)
    edge, index = len(names), {name: number for number, name in enumerate(names)}
    counts = np.zeros((edge + 1, edge + 1))
    # A text that many people were asked to copy is no likelier for that.
    for label in dict.fromkeys(labels):
        path = [edge, *(index[symbol] for symbol in label if symbol in index), edge]
        np.add.at(counts, (path[:-1], path[1:]), 1)
    following, usual, spare = _kneser_ney(counts)
    expected = np.array([*shares.values(), np.mean([*shares.values()])]) / sum(shares.values())
    after, anything = [Nonterminal(f"after {name}") for name in names], Nonterminal("anything")

    def rules(left: Nonterminal, chances: Array, chosen: Iterable[int]) -> list[Rule]:
        rights = [[Primitive(names[at]), after[at]] if at < edge else [] for at in chosen]
        return [
            Rule(left, right, _weight(chances[at] / expected[at]))
            for right, at in zip(rights, chosen, strict=True)
        ]

    listed = rules(Nonterminal("line"), following[edge], range(edge))
    for before, left in enumerate(after):
        listed += rules(left, following[before], counts[before].nonzero()[0].tolist())
        listed.append(Rule(left, [anything], _weight(spare[before])))
    comment = "Which symbol follows which in the training labels."
    return Grammar(listed + rules(anything, usual, range(edge + 1)), name="line", comment=comment)


def _kneser_ney(counts: Array) -> tuple[Array, Array, Array]:
    """The chance of each column after each row and in a new context, and what each row leaves for that."""
    usual = (counts > 0).sum(axis=0) + 0.5
    usual /= usual.sum()
    discounts, totals = np.minimum(counts, _DISCOUNT), counts.sum(axis=1) + 1
    spare = (discounts.sum(axis=1) + 1) / totals
    return (counts - discounts) / totals[:, None] + np.outer(spare, usual), usual, spare


def _weight(odds: float) -> float:
    return float(f"{odds**_STRENGTH:.3g}")
