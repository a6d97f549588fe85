"""A stochastic tree grammar with merged states, and with repetition where the number of children varies."""

from patrec_base import InputError
from patrec_syntax.grammar import Grammar
from patrec_syntax.inference.algorithms.tree_rules.slots import VARIANTS
from patrec_syntax.inference.task import Task
from patrec_syntax.inputs.trees import FlatTree


def learn(task: Task[FlatTree], *, open_alphabet: int = 0) -> Grammar:
    """The boldest variant that rejects the negatives."""
    for variant in VARIANTS:
        if (tally := variant.tally(task.positives)).rejects(task.negatives):
            return tally.grammar(task, open_alphabet)
    raise InputError("no grammar of the method `stochastic` rejects all the negative samples; use `auto`")
