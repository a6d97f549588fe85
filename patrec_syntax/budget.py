"""The budget of a search that need not end."""

from patrec_base import InputError, LimitError, limits


class OutOfBudget(LimitError):
    """A search used up its budget before it had an answer."""


class Budget:
    """A count of work, so that the same search gives the same answer on any machine."""

    def __init__(self, steps: float | None = None) -> None:
        self.steps = limits.budget if steps is None else steps
        self.spent = 0
        if not self.steps >= 0:
            raise InputError(f"a budget is a number of steps, 0 or more, not {steps!r}")

    def spend(self, steps: int = 1) -> None:
        self.spent += steps
        if self.spent > self.steps:
            raise OutOfBudget(f"the search used up its budget of {self.steps:,} steps")
