"""Evidence-driven state merging (Lang, Pearlmutter and Price) in the blue-fringe order, with beam search."""

from patrec_base.progress import track
from patrec_syntax.grammar import Grammar
from patrec_syntax.inference.algorithms.merging.quotient import NO_NEGATIVES, merged_grammar, sample_tree
from patrec_syntax.inference.algorithms.merging.search import Search
from patrec_syntax.inference.task import String, Task

NEEDS_NEGATIVES = True


def learn(task: Task[String]) -> Grammar:
    """The smallest deterministic automaton found that accepts the positives and rejects the negatives."""
    tree = sample_tree(task)
    search = Search(tree, task.seed, task.effort)
    for _ in track(search.rounds(), "Merging states"):
        pass
    share = search.share(search.best)
    remark = f"Its description is {share:.0%} as long as that of the samples' labels."
    if not task.negatives:
        remark = NO_NEGATIVES
    elif search.doubt() == 1:
        remark += "\nIt fits the samples, but they are too few to confirm it, or the language is not regular."
    return merged_grammar(task, tree, search.best.states_of(tree), "EDSM", remark)
