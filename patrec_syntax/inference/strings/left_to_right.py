"""A left-to-right stochastic grammar, trained by Baum-Welch: for stretched and noisy copies of one shape."""

from patrec_syntax.grammar import Grammar
from patrec_syntax.inference.choosing import candidates
from patrec_syntax.inference.choosing.validation import Validation
from patrec_syntax.inference.stochastic.chains import default_places
from patrec_syntax.inference.task import String, Task


def learn(task: Task[String], *, states: int | None = None) -> Grammar:
    """`states` counts the places in the row. By default there are more than a string has symbols."""
    validation = Validation(task)
    places = (
        default_places(validation.corpus)
        if states is None
        else candidates.checked_size("states", states, 10_000)
    )
    return validation.learned([candidates.left_to_right(validation, places)])
