"""Limits on size and work, and the budget of a search that need not end."""

from dataclasses import dataclass

from patrec_base import InputError, LimitError


@dataclass
class Limits:
    """The limits in force. Raise one by assigning to it: `patrec_syntax.limits.states = 10**7`."""

    states: int = 500_000
    """Automaton states for the rules of one nonterminal, with repetitions written out."""
    nesting: int = 100
    """Depth of groups within groups, and of imports within imports."""
    chart: int = 80_000_000
    """Entries in one table of the chart, or edges in one forest."""
    budget: int = 2_000_000
    """Steps of a search that need not end, where `parse` is given no budget."""


limits = Limits()


def past_limit(what: str, name: str) -> LimitError:
    """The error for work that would pass the limit with this name."""
    return LimitError(f"{what} (the limit `patrec_syntax.limits.{name}` is {getattr(limits, name):,})")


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
