"""One derivation, kept as a flat array of events. Its tree, steps and edits are built on first use."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from lark import Token

from patrec_base import Array, collector_paused, limits, past_limit
from patrec_syntax.inputs.edits import Edit
from patrec_syntax.inputs.lattice import SKIP
from patrec_syntax.parsing.arcs import Arcs
from patrec_syntax.parsing.events import ASCEND, CLOSE, KIND_BITS, KIND_MASK, OPEN, READ, event
from patrec_syntax.parsing.steps import Rewriting, Steps
from patrec_syntax.rules.rule import Rule
from patrec_syntax.trees.tree import ParseTree


class Leaf(NamedTuple):
    """A symbol of the reading. An inserted one has no arc, and ends where it starts."""

    symbol: str
    start: int
    end: int
    arc: int | None
    """Its index in the lattice."""


@dataclass(frozen=True, eq=False, repr=False)
class Derivation:
    """A path through the input, with a tree over it."""

    logp: float
    events: Array
    arcs: Arcs
    rules: Sequence[Rule]
    primitives: Array
    """The names, by index."""

    is_best = True
    """False if a budget sufficed to find this derivation of a graph, but not to rule out a better one."""

    def __repr__(self) -> str:
        doubt = "" if self.is_best else ", perhaps not the best"
        return f"<Derivation of {' '.join(self.symbols[:30])!r}, logp {self.logp:.4g}{doubt}>"

    @cached_property
    def symbols(self) -> list[str]:
        """The reading, after any correction."""
        primitive = self._path[1]
        symbols: list[str] = self.primitives[primitive[primitive != SKIP]].tolist()
        return symbols

    @property
    def pattern(self) -> Any:
        """The reading as a pattern of the grammar's kind: a list of symbols, a tree or a graph."""
        return self.symbols

    @cached_property
    def path(self) -> Array:
        """The arcs of the lattice that were taken, in order."""
        arc = self._path[0]
        path: Array = self.arcs.source[arc[arc >= 0]]
        return path

    @cached_property
    def leaves(self) -> list[Leaf]:
        """Each symbol of the reading, with its place in the input."""
        arc, primitive = self._path
        sources = np.concatenate([self.arcs.source, [-1]])[arc[primitive != SKIP]].tolist()
        spans = self._spans[primitive != SKIP].tolist()
        return [
            Leaf(symbol, start, end, None if source < 0 else source)
            for symbol, (start, end), source in zip(self.symbols, spans, sources, strict=True)
        ]

    @cached_property
    def edits(self) -> list[Edit]:
        """The corrections, from left to right."""
        arcs, edits = self.arcs, []
        if arcs.edits is None:
            return []
        for arc, primitive, at in zip(*map(np.ndarray.tolist, (*self._path, self._spans[:, 0])), strict=True):
            meant = None if primitive == SKIP else self.primitives[primitive]
            if arc < 0:
                edits.append(Edit("insert", at, None, meant, arcs.edits.insertion(str(meant))))
            elif arcs.is_edit(arc):
                (seen,) = arcs.lattice.symbols_of([arcs.source[arc]])
                edits.append(
                    Edit("substitute" if meant else "delete", at, seen, meant, float(arcs.cost[arc]))
                )
        return edits

    @cached_property
    def tree(self) -> ParseTree:
        """A `lark.Tree` in the grammar's own names, whose leaves know their places in the input."""
        with collector_paused():
            return self._build(self._tokens(), None)

    @property
    def placed_tree(self) -> ParseTree:
        """The tree for people to read. For a graph, each label names its nodes."""
        return self.tree

    @cached_property
    def steps(self) -> Steps:
        """The leftmost derivation."""
        rule_of: dict[int, Rule] = {}
        root: Any = self._build(self.symbols, rule_of)
        rewritings, stack, read = [], [root], 0
        while stack:
            node = stack.pop()
            if isinstance(node, ParseTree):
                produced = [str(getattr(child, "data", child)) for child in node.children]
                rewritings.append(Rewriting(rule_of[id(node)], read, produced))
                stack += reversed(node.children)
            else:
                read += 1
        return Steps(root.data, rewritings)

    def to_svg(self) -> str:
        """A picture of the derivation."""
        from patrec_syntax.trees.svg import to_svg

        return to_svg(self.tree)

    def parts(self, nonterminal: str) -> Iterator[list[str]]:
        """What each node of this name covers."""
        for node in self.tree.find_data(nonterminal):
            yield [str(leaf) for leaf in node.scan_values(lambda _: True)]

    @cached_property
    def _written(self) -> Array:
        """The events, but for those that only mark the end of a string, or of a tree node's children."""
        events = self.events
        written: Array = events[(events != event(READ, len(self.arcs.source))) & (events != ASCEND)]
        return written

    @cached_property
    def _path(self) -> tuple[Array, Array]:
        """For each event that reads, skips or inserts: its arc or -1, and its primitive or `SKIP`."""
        events = self._written[self._written & KIND_MASK >= READ]
        reads, primitive = events & KIND_MASK == READ, events >> KIND_BITS
        arc = np.where(reads, primitive, -1)
        primitive[reads] = self.arcs.primitive[primitive[reads]]
        return arc, primitive

    @cached_property
    def _spans(self) -> Array:
        """Where in the input each event of `_path` lies. An insertion lies at the end of what came before."""
        reads = self._path[0] >= 0
        taken = self.arcs.lattice.spans[self.path]
        if reads.all():
            return taken
        ends = np.concatenate([taken[:1, 0] if len(taken) else [0], taken[:, 1]])
        spans: Array = ends[reads.cumsum()].repeat(2).reshape(-1, 2)
        spans[reads] = taken
        return spans

    def _tokens(self) -> list[Token]:
        starts, ends = self._spans[self._path[1] != SKIP].T.tolist()
        return tokens(self.symbols, starts, ends, self.arcs.lattice.text)

    def _shown(self) -> list[int]:
        """The events that show in the tree."""
        taking = (self._written & KIND_MASK >= READ).nonzero()[0]
        events: list[int] = np.delete(self._written, taking[self._path[1] == SKIP]).tolist()
        return events

    def _build(self, leaves: Sequence[Any], rule_of: dict[int, Rule] | None) -> ParseTree:
        """Replay the events. If `rule_of` is given, note each node's rule in it, by the node's id."""
        if len(self.events) > limits.chart // 4:
            raise past_limit("the tree is too large to build", "chart")
        rules, next_leaf = self.rules, iter(leaves).__next__
        node: Any = ParseTree("", [])
        resume = []
        for tag in self._shown():
            kind = tag & KIND_MASK
            if kind >= READ:
                node.children.append(next_leaf())
                continue
            if kind == OPEN:
                resume.append(node)
            else:
                rule = rules[tag >> KIND_BITS]
                node.data = rule.left[0].name
                if rule_of is not None:
                    rule_of[id(node)] = rule
                if kind == CLOSE:
                    node = resume.pop()
                    continue
            child = ParseTree("", [])
            node.children.append(child)
            node = child
        root: ParseTree = node.children[0]
        return root


def line_starts(text: str) -> Array:
    """The offset at which each line begins, and one more past the end."""
    return np.cumsum([0] + [len(line) + 1 for line in text.split("\n")])


def tokens(
    symbols: Iterable[str], starts: Sequence[int], ends: Sequence[int], text: str | None
) -> list[Token]:
    """Leaves that know their places, and in `text` their lines and columns."""
    made, new, line = [], str.__new__, None if text is None else 1
    for symbol, start, end in zip(symbols, starts, ends, strict=True):
        # Token's own constructor takes three times as long, to look for deprecated arguments.
        token = new(Token, symbol)
        token.type, token.value = "PRIMITIVE", symbol
        token.start_pos, token.end_pos = start, end
        token.line = token.end_line = line
        token.column, token.end_column = line and start + 1, line and end + 1
        made.append(token)
    if text and "\n" in text:
        breaks, spans = line_starts(text), np.array([starts, ends], np.int64)
        lines = breaks.searchsorted(spans, "right")
        for token, *place in zip(
            made, *lines.tolist(), *(spans - breaks[lines - 1] + 1).tolist(), strict=True
        ):
            token.line, token.end_line, token.column, token.end_column = place
    return made
