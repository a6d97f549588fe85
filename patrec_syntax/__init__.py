"""Grammars of every Chomsky type; parsers for text, lattices, trees and graphs; and inference."""

from importlib import import_module
from typing import TYPE_CHECKING

from patrec_base import limits
from patrec_syntax.budget import OutOfBudget
from patrec_syntax.grammar import Grammar
from patrec_syntax.inputs.edits import Edit, Edits
from patrec_syntax.inputs.lattice import Lattice
from patrec_syntax.parsing.derivation import Derivation
from patrec_syntax.parsing.failure import Failure
from patrec_syntax.parsing.result import Parse
from patrec_syntax.rules.diagnostics import Diagnostic, GrammarError
from patrec_syntax.rules.directives import Check
from patrec_syntax.rules.expressions import Nonterminal, Primitive
from patrec_syntax.rules.rule import Rule

if TYPE_CHECKING:
    from patrec_syntax.graphs.distance import GraphDistance, GraphSet, graph_distance, graph_distances
    from patrec_syntax.inference import infer
    from patrec_syntax.inference.discrimination import discriminate
    from patrec_syntax.inputs.files import read_samples
    from patrec_syntax.trees.distance import tree_distance, tree_mapping

__all__ = [
    "Check",
    "Derivation",
    "Diagnostic",
    "Edit",
    "Edits",
    "Failure",
    "Grammar",
    "GrammarError",
    "GraphDistance",
    "GraphSet",
    "Lattice",
    "Nonterminal",
    "OutOfBudget",
    "Parse",
    "Primitive",
    "Rule",
    "discriminate",
    "graph_distance",
    "graph_distances",
    "infer",
    "limits",
    "read_samples",
    "tree_distance",
    "tree_mapping",
]

# These are imported on first use, so that a parse does not wait for them.
_HOMES = {
    "discriminate": "inference.discrimination",
    **dict.fromkeys(["GraphDistance", "GraphSet", "graph_distance", "graph_distances"], "graphs.distance"),
    "infer": "inference",
    "read_samples": "inputs.files",
    "tree_distance": "trees.distance",
    "tree_mapping": "trees.distance",
}


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES})


if not TYPE_CHECKING:  # A type checker would take any misspelt name for one of these.

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
