"""Error-correcting grammatical inference (Rulot and Vidal), for noisy versions of a few shapes."""

from patrec_syntax.grammar import Grammar
from patrec_syntax.inference.algorithms.correcting.growing import Growth
from patrec_syntax.inference.algorithms.weighting.reweighting import rebuilt
from patrec_syntax.inference.task import String, Task
from patrec_syntax.regular.corpus import Corpus
from patrec_syntax.regular.writing import grammar_of

_MOST_EDIT_ARCS = 500_000
_MOST_CELLS = 2_000_000
"""With edits as rules, parsing a string meets every node at every position."""


def learn(task: Task[String]) -> Grammar:
    """A finite language of the samples and their crossings, with the costs of edits as `%edits`.

    A smooth grammar has the edits among its rules instead, unless there are negatives or it would be slow.
    """
    growth = Growth(Corpus.counted(task.positives, task.alphabet), task.seed)
    size = len(task.alphabet)
    comment = f"Learned by error-correcting inference from {task}: {growth.nodes:,} nodes."
    arcs, cells = size * max(growth.nodes, size), growth.nodes * max(map(len, task.positives))
    if task.is_lenient and arcs <= _MOST_EDIT_ARCS and cells <= _MOST_CELLS:
        return grammar_of(growth.tolerant(), comment)
    plain = grammar_of(growth.exact(), comment)
    return plain if task.smooth else rebuilt(plain, edits=growth.channel.edits())
