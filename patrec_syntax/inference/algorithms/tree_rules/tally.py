"""How often each tree rule was used, and the stochastic grammar that follows: relative frequencies, smoothed.

Smoothing backs off node by node, so that one odd label costs only itself and the rest is still explained.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from patrec_syntax.grammar import Grammar
from patrec_syntax.inference.task import Task, whole_number
from patrec_syntax.inputs.trees import FlatTree
from patrec_syntax.regular.writing import rounded
from patrec_syntax.rules.expressions import ANY_LABEL, Branch, Item, Nonterminal, Primitive, Repeat, Symbol
from patrec_syntax.rules.rule import Rule

START = "Tree"
_ANY, _ANOTHER = "Any", "Another"
_ODD_TREES = 0.1
"""The count of what was never seen, where everything else was seen more than once."""

Counts = dict[str, dict[Item, float]]


@dataclass
class Tally:
    """The nonterminal `START` comes first."""

    uses: Counts = field(
        default_factory=lambda: defaultdict(lambda: defaultdict(float), {START: defaultdict(float)})
    )
    stopping: dict[Item, float] = field(default_factory=dict)
    """For a pattern with repetition, the probability that it goes no further."""
    repeating: list[Rule] = field(default_factory=list)
    """The chain rules that weigh each further turn."""
    comment: str = ""

    def grammar(self, task: Task[FlatTree], open_alphabet: int = 0) -> Grammar:
        """A smoothed grammar also takes labels that it never saw, if told how many the whole alphabet has."""
        whole_number("open_alphabet", open_alphabet, 0)
        if not task.smooth:
            return self._grammar(self.uses, self.stopping)
        uses, stopping, going_on = _smoothed(self.uses, task, open_alphabet)
        return self._grammar(uses, self.stopping | stopping, going_on)

    def rejects(self, trees: Sequence[FlatTree]) -> bool:
        """Whether the grammar rejects them all, before it is smoothed."""
        return not (trees and any(map(self._grammar(self.uses, self.stopping).parse, trees)))

    def _grammar(self, uses: Counts, factors: dict[Item, float], *more: Rule) -> Grammar:
        return Grammar([*_weighted(uses, factors), *self.repeating, *more], kind="tree", comment=self.comment)


def node(label: str, children: Iterable[Item]) -> Item:
    listed = tuple(children)
    return Branch(Primitive(label), listed) if listed else Primitive(label)


class Names:
    """Hands out names for nonterminals, each once."""

    def __init__(self) -> None:
        self._taken = Counter([START, _ANY, _ANOTHER])

    def fresh(self, wanted: str) -> str:
        name = wanted
        while name in self._taken:
            self._taken[wanted] += 1
            name = f"{wanted}{'_' if wanted.isidentifier() else ' '}{self._taken[wanted]}"
        self._taken[name] = 1
        return name

    def after(self, label: str) -> str:
        """A name for trees with this label at the root."""
        return self.fresh(label[0].upper() + label[1:])


def _weighted(uses: Counts, factors: dict[Item, float]) -> Iterator[Rule]:
    for head, options in uses.items():
        total = sum(options.values())
        for right, count in sorted(options.items(), key=lambda option: -option[1]):
            yield Rule(Nonterminal(head), [right], rounded(count / total * factors.get(right, 1)))


def _smoothed(
    uses: Counts, task: Task[FlatTree], open_alphabet: int
) -> tuple[Counts, dict[Item, float], Rule]:
    """The counts with a share for the unseen, by Good and Turing's estimate: as much as was seen once."""
    labels = Counter(label for tree in task.positives for label in tree.names)
    children = labels.total() - len(task.positives) + 1
    going_on = children / (children + labels.total())
    stopping: dict[Item, float] = {}

    def with_any_children(label: Symbol) -> Item:
        pattern = Branch(label, (Repeat(Nonterminal(_ANOTHER), 0, None),))
        stopping[pattern] = 1 - going_on
        return pattern

    smoothed: Counts = {}
    anything: dict[Item, float] = defaultdict(float)
    for head, options in uses.items():
        roots = {right.label if isinstance(right, Branch) else right for right in options}
        if head != START and len(roots) == 1 and isinstance(root := roots.pop(), Primitive):
            # Keeping the label spares the parser from trying every nonterminal at every node.
            odd = sum(count == 1 and right != root for right, count in options.items())
            smoothed[head] = options | {with_any_children(root): odd + _ODD_TREES}
            anything[Nonterminal(head)] = sum(options.values())
            continue
        smoothed[head] = options | {Nonterminal(_ANY): list(options.values()).count(1) + _ODD_TREES}
        for right, count in options.items():
            if not isinstance(right, Nonterminal):
                anything[right] += count
    for label in sorted({label for tree in task.positives + task.negatives for label in tree.names}):
        anything[with_any_children(Primitive(label))] = _ODD_TREES * (1 + labels[label])
    if open_alphabet:
        unseen = with_any_children(ANY_LABEL)
        anything[unseen] = list(labels.values()).count(1) + _ODD_TREES
        stopping[unseen] /= max(open_alphabet - len(labels), 0) + 1
    smoothed[_ANY] = anything
    return smoothed, stopping, Rule(Nonterminal(_ANOTHER), [Nonterminal(_ANY)], rounded(going_on))
