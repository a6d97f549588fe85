"""A derivation of a tree: the tree as read, its sentential forms, and its picture."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from lark import Token

from patrec_base import collector_paused
from patrec_syntax.inputs.lattice import SKIP
from patrec_syntax.inputs.trees import FlatTree, escaped, from_brackets
from patrec_syntax.parsing.derivation import Derivation
from patrec_syntax.parsing.events import ASCEND, CLOSE, KIND_BITS, KIND_MASK, OPEN, READ
from patrec_syntax.parsing.steps import Rewriting, Step, Steps
from patrec_syntax.trees.svg import to_svg
from patrec_syntax.trees.tree import ParseTree


@dataclass(frozen=True)
class TreeStep(Step):
    """The form is bracketed text in pieces: nonterminals, leaves, `(label` and `)`."""

    def __str__(self) -> str:
        return "".join(piece if piece == ")" else f" {piece}" for piece in self.form)[1:]


class TreeDerivation(Derivation):
    """In `tree`, a nonterminal has the labels and nonterminals of its pattern as children, in preorder."""

    @cached_property
    def flat(self) -> FlatTree:
        """The tree as read, after any correction."""
        names = iter(self.symbols)
        kinds = (kind for kind, _ in self._moves if kind not in (OPEN, CLOSE))
        return from_brackets("" if kind == ASCEND else next(names) for kind in kinds)

    @cached_property
    def pattern(self) -> ParseTree:
        with collector_paused():
            return self.flat.to_lark()

    @cached_property
    def steps(self) -> Steps:
        """The leftmost derivation."""
        nodes = zip(self.flat.names, self.flat.arities, strict=True)
        rewritings: list[Any] = []
        top: list[str] = []
        open_rules: list[tuple[int, int, list[str]]] = [(0, 0, top)]
        closings, written = list[list[str]](), 0
        for kind, index in self._moves:
            if kind == OPEN:
                open_rules.append((len(rewritings), written, []))
                rewritings.append(None)
            elif kind == CLOSE:
                step, position, produced = open_rules.pop()
                rewritings[step] = Rewriting(self.rules[index], position, produced)
                open_rules[-1][2].append(self.rules[index].head)
            else:
                if kind == ASCEND:
                    pieces = closings.pop()
                else:
                    name, arity = next(nodes)
                    pieces = ["(" * bool(arity) + escaped(name)]
                    closings.append([")"] * bool(arity))
                open_rules[-1][2].extend(pieces)
                written += len(pieces)
        return Steps(top[0], rewritings, TreeStep)

    def to_svg(self) -> str:
        """The tree as read, with each nonterminal above the subtree that it derives."""
        names, path = iter(self.symbols), [ParseTree("", [])]
        for kind, index in self._moves:
            if kind in (CLOSE, ASCEND):
                node = path.pop()
                node.data = self.rules[index].head if kind == CLOSE else node.data
                path[-1].children.append(node if node.children else node.data)
            else:
                path.append(ParseTree("" if kind == OPEN else Token("PRIMITIVE", next(names)), []))
        return to_svg(path[0].children[0], of_tree=True)

    @cached_property
    def _moves(self) -> list[tuple[int, int]]:
        """The kind and index of each event, but for the deletions."""
        kinds, indices = self.events & KIND_MASK, self.events >> KIND_BITS
        kept = kinds != READ
        kept[~kept] = self.arcs.primitive[indices[~kept]] != SKIP
        return list(zip(kinds[kept].tolist(), indices[kept].tolist(), strict=True))
