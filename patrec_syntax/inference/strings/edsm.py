"""Evidence-driven state merging (Lang, Pearlmutter and Price) in the blue-fringe order, with beam search."""

from patrec_base.progress import track
from patrec_syntax.grammar import Grammar
from patrec_syntax.inference.algorithms.merging.quotient import finished, quotient, sample_tree
from patrec_syntax.inference.algorithms.merging.search import Search
from patrec_syntax.inference.task import String, Task


def learn(task: Task[String]) -> Grammar:
    """The smallest deterministic automaton found that accepts the positives and rejects the negatives."""
    tree = sample_tree(task)
    search = Search(tree, task.seed, task.effort)
    for _ in track(search.rounds(), "Merging states"):
        pass
    share = search.share(search.best)
    remark = f"Its description is {share:.0%} as long as that of the samples' labels."
    if not task.negatives:
        remark = "With no negative samples, nothing keeps any two states apart."
    elif search.doubt() == 1:
        remark += "\nIt fits the samples, but they are too few to confirm it, or the language is not regular."
    return finished(task, quotient(tree, search.best.states_of(tree)), "EDSM", remark)
