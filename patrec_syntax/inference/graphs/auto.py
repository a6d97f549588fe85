"""Of the grammars from tree decomposition, the shortest description that rejects the negative samples."""

from itertools import chain
from typing import Any

from patrec_base.progress import track
from patrec_syntax.grammar import Grammar
from patrec_syntax.inference.algorithms.graph_rules.bags import decomposed
from patrec_syntax.inference.algorithms.graph_rules.choosing import first_consistent
from patrec_syntax.inference.algorithms.graph_rules.extraction import Extraction, Scheme
from patrec_syntax.inference.task import Task


def learn(task: Task[Any]) -> Grammar:
    roots, has_terminals = decomposed(task.positives)
    # Elsewhere the parser needs the edges in a rule to lead it to the next node.
    schemes = [Scheme(is_factored=True)] * has_terminals + [Scheme(context) for context in range(3)]
    ranked = sorted(
        (Extraction(roots, scheme) for scheme in track(schemes, "Reading rules")), key=lambda one: one.length
    )
    bounded = (Extraction(roots, Scheme(context, repeats=False)) for context in range(3))
    return first_consistent(task, chain(ranked, bounded))
