"""A stochastic regular grammar in which any state may follow any other, trained by Baum-Welch."""

from patrec_syntax.grammar import Grammar
from patrec_syntax.inference.algorithms.choosing import candidates
from patrec_syntax.inference.algorithms.choosing.validation import Validation
from patrec_syntax.inference.algorithms.stochastic.sizing import most_states
from patrec_syntax.inference.task import String, Task, whole_number


def learn(task: Task[String], *, states: int | None = None) -> Grammar:
    """By default the number of `states` is chosen by validation. Arcs that no sample uses are dropped."""
    if states is not None:
        states = whole_number("states", states, most=most_states(len(task.alphabet)))
    validation = Validation(task)
    return validation.learned([candidates.baum_welch(validation, states)])
