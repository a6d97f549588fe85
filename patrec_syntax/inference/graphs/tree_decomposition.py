"""A rule for each bag of each sample's tree decomposition (Aguiñaga, Chiang and Weninger)."""

from typing import Any

from patrec_syntax.grammar import Grammar
from patrec_syntax.inference.algorithms.graph_rules.bags import decomposed
from patrec_syntax.inference.algorithms.graph_rules.choosing import first_consistent
from patrec_syntax.inference.algorithms.graph_rules.extraction import Extraction, Scheme
from patrec_syntax.inference.task import Task, whole_number


def learn(task: Task[Any], *, context: int = 0) -> Grammar:
    """`context` is what tells nonterminals apart: 0 the number of their nodes, 1 the labels of those as well,
    and 2 also the edges of the bag above. It is raised while the grammar accepts a negative sample.
    """
    least = whole_number("context", context, 0, 2)
    roots, _ = decomposed(task.positives)
    schemes = (Scheme(level, repeats) for level in range(least, 3) for repeats in (True, False))
    return first_consistent(task, (Extraction(roots, scheme) for scheme in schemes))
