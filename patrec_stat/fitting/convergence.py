"""How an iterative method says that it stopped short."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass

from sklearn.exceptions import ConvergenceWarning

from patrec_stat.fitting.options import Configurable


@dataclass(frozen=True)
class Outcome:
    """How one run ended. `complaint` says why it fell short, and is empty if it did not."""

    iterations: int = 1
    complaint: str = ""


class Iterative(Configurable):
    """A method that sets `converged_` and `n_iter_`, and gives a ConvergenceWarning if it falls short."""

    def _report(self, outcomes: Iterable[Outcome]) -> None:
        runs = list(outcomes)
        complaints = [run.complaint for run in runs if run.complaint]
        self.n_iter_ = max(1, *(run.iterations for run in runs))
        self.converged_ = not complaints
        if complaints:
            warnings.warn(f"{type(self).__name__}: {complaints[0]}", ConvergenceWarning, stacklevel=2)
