"""Error-correcting grammatical inference (Rulot and Vidal), for noisy versions of a few shapes."""

from patrec_base import InputError
from patrec_syntax.grammar import Grammar
from patrec_syntax.inference.algorithms.correcting.growing import Growth
from patrec_syntax.inference.algorithms.merging.quotient import task_size
from patrec_syntax.inference.algorithms.weighting.smoothing import smoothed
from patrec_syntax.inference.task import String, Task
from patrec_syntax.regular.corpus import Corpus
from patrec_syntax.regular.writing import grammar_of

_MOST_EDIT_ARCS = 500_000
_MOST_CELLS = 2_000_000
"""With edits as rules, parsing a string meets every node at every position."""


def learn(task: Task[String]) -> Grammar:
    """A finite language of the samples and their crossings, with the costs of edits as `%edits`.

    A smooth grammar has the edits among its rules instead, unless it would be slow to parse with.
    """
    growth = Growth(Corpus.counted(task.positives, task.alphabet), task.seed)
    exact, size = growth.exact(), len(task.alphabet)
    for negative, logp in zip(task.negatives, exact.bests(Corpus.of(task.negatives)), strict=True):
        if logp > -float("inf"):
            shown = " ".join(negative) or "ε"
            raise InputError(
                f"ecgi cannot keep out the negative sample `{shown:.200}`; try edsm or canonical"
            )
    comment = f"Learned by error-correcting inference from {task_size(task)}: {growth.nodes:,} nodes."
    arcs, cells = size * max(growth.nodes, size), growth.nodes * max(map(len, task.positives))
    if task.smooth and arcs <= _MOST_EDIT_ARCS and cells <= _MOST_CELLS:
        return grammar_of(growth.tolerant(), comment)
    plain = grammar_of(exact, comment)
    if task.smooth:
        return smoothed(plain, task.positives, task.alphabet)
    return Grammar(plain.rules, primitives=plain.declared, edits=growth.channel.edits(), comment=comment)
