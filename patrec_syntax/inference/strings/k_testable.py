"""Stochastic k-testable grammars, or n-grams: a string is accepted if its pieces of `k` symbols were seen."""

from patrec_syntax.grammar import Grammar
from patrec_syntax.inference.algorithms.choosing import candidates
from patrec_syntax.inference.algorithms.choosing.validation import Validation
from patrec_syntax.inference.task import String, Task, whole_number


def learn(task: Task[String], *, k: int | None = None) -> Grammar:
    """By default `k` is chosen by validation. A smooth grammar backs off to shorter pieces."""
    validation = Validation(task)
    lengths = candidates.LENGTHS if k is None else [whole_number("k", k, most=100)]
    return validation.learned([candidates.k_testable(length, task.is_lenient) for length in lengths])
