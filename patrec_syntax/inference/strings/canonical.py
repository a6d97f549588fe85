"""The canonical grammar: the samples themselves, and the costs of the edits by which they differ."""

from patrec_syntax.grammar import Grammar
from patrec_syntax.inference.algorithms.correcting.costs import learned_edits
from patrec_syntax.inference.algorithms.correcting.listing import listing
from patrec_syntax.inference.task import String, Task
from patrec_syntax.regular.corpus import Corpus


def learn(task: Task[String]) -> Grammar:
    """One rule for each distinct sample. Parsing with `edits=True` finds the nearest."""
    corpus = Corpus.counted(task.positives, task.alphabet)
    comment = f"The canonical grammar of {task}, with edit costs learned from their differences."
    return listing(corpus, learned_edits(corpus, seed=task.seed, effort=task.effort), comment)
