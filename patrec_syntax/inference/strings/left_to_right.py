"""A left-to-right stochastic grammar, trained by Baum-Welch: for stretched and noisy copies of one shape."""

from patrec_syntax.grammar import Grammar
from patrec_syntax.inference.algorithms.choosing import candidates
from patrec_syntax.inference.algorithms.choosing.validation import Validation
from patrec_syntax.inference.task import String, Task, whole_number


def learn(task: Task[String], *, states: int | None = None) -> Grammar:
    """`states` counts the places in the row. By default there are more than a string has symbols."""
    places = None if states is None else whole_number("states", states, most=10_000)
    validation = Validation(task)
    return validation.learned([candidates.left_to_right(validation, places)])
