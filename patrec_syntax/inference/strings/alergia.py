"""ALERGIA: a deterministic stochastic grammar, by merging the prefixes that are followed alike."""

from numbers import Real

from patrec_base import InputError
from patrec_syntax.grammar import Grammar
from patrec_syntax.inference.algorithms.choosing import candidates
from patrec_syntax.inference.algorithms.choosing.validation import Validation
from patrec_syntax.inference.task import String, Task


def learn(task: Task[String], *, alpha: float | None = None) -> Grammar:
    """`alpha` is the chance that one test parts two like states. By default it is chosen by validation."""
    if alpha is not None and not (isinstance(alpha, Real) and 0 < alpha <= 1):
        raise InputError(f"alpha is a probability above 0, not {alpha!r}")
    validation, alphas = Validation(task), candidates.ALPHAS if alpha is None else [alpha]
    return validation.learned([candidates.alergia(validation, level) for level in alphas])
