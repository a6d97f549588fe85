"""Grammars of every Chomsky type, and parsers for text, lists of symbols and lattices."""

from patrec_syntax.bounds import OutOfBudget, limits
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

__all__ = [
    "Check",
    "Derivation",
    "Diagnostic",
    "Edit",
    "Edits",
    "Failure",
    "Grammar",
    "GrammarError",
    "Lattice",
    "Nonterminal",
    "OutOfBudget",
    "Parse",
    "Primitive",
    "Rule",
    "limits",
]
