"""A rule for each bag of each sample's tree decomposition (Aguiñaga, Chiang and Weninger)."""

from typing import Any

from patrec_base import InputError
from patrec_syntax.grammar import Grammar
from patrec_syntax.inference.algorithms.graph_rules.bags import decomposed
from patrec_syntax.inference.algorithms.graph_rules.choosing import first_consistent
from patrec_syntax.inference.algorithms.graph_rules.extraction import Extraction, Scheme
from patrec_syntax.inference.task import Task


def learn(task: Task[Any], *, context: int = 0) -> Grammar:
    """`context` is what tells nonterminals apart: 0 the number of their nodes, 1 the labels of those as well,
    and 2 also the edges of the bag above. It is raised while the grammar accepts a negative sample.
    """
    if context not in (0, 1, 2):
        raise InputError(f"the context is 0, 1 or 2, not {context!r}")
    roots, _ = decomposed(task.positives)
    schemes = (Scheme(level, repeats) for level in range(int(context), 3) for repeats in (True, False))
    return first_consistent(task, (Extraction(roots, scheme) for scheme in schemes))
