"""Running scikit-learn's own `fit` so that Ctrl-C stops it. Our methods report convergence themselves."""

import warnings
from concurrent.futures import Future
from threading import Thread
from typing import Any

from sklearn.exceptions import ConvergenceWarning

from patrec_stat.arrays import Floats, Ints

_SWALLOWED = "Training interrupted by user"


def fit_quietly(model: Any, X: Floats, y: Ints) -> Any:
    """For a fit that loops in Python. A network's takes Ctrl-C to mean that it has learned enough."""
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        warnings.filterwarnings("error", _SWALLOWED)
        try:
            return model.fit(X, y)
        except UserWarning as warning:
            if isinstance(warning.__context__, KeyboardInterrupt):
                raise warning.__context__ from None
            raise


def fit_aside(model: Any, X: Floats, y: Ints) -> Any:
    """For a fit that is one long call into C, which hears no signal. It runs in a thread that can be left.

    The command line could do without it, but a script or a notebook has no watchdog.
    """
    outcome: Future[Any] = Future()

    def run() -> None:
        try:
            outcome.set_result(model.fit(X, y))
        except Exception as fault:  # The waiting thread raises it.
            outcome.set_exception(fault)

    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        Thread(target=run, daemon=True).start()
        return outcome.result()
