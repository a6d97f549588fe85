"""The piecewise linear machine: one linear function a subclass, and the largest decides."""

from itertools import repeat

import numpy as np
from sklearn.utils import check_random_state

from patrec_stat.arrays import Floats, Ints
from patrec_stat.fitting.convergence import Iterative
from patrec_stat.fitting.options import Count, NonNegative, Positive
from patrec_stat.linear.correction import correct_until_right, single_samples
from patrec_stat.piecewise.base import SubclassDetector, Subclasses, planes_stage
from patrec_stat.scoring.columns import largest_by_owner
from patrec_stat.scoring.stage import Stage


class PiecewiseMachine(Iterative, SubclassDetector, name="piecewise-machine"):
    """Starts from the nearest prototype, and corrects rows that are not right by more than `margin` steps.

    Given subclasses are trained as separate classes. Otherwise an error moves the largest function of the
    row's own class and the largest of the others, by `step` times the row, for up to `max_iter` passes.
    """

    step: Positive = 0.01
    margin: NonNegative = 5.0
    max_iter: Count = 100

    def _pieces(self, X: Floats, y: Ints, subclasses: Subclasses) -> list[Stage]:
        apart = subclasses.members, np.arange(len(subclasses.owners))
        targets, owners = apart if subclasses.given else (y, subclasses.owners)
        machine = self._corrected(subclasses.functions()[:, None], X, targets, owners)
        return [planes_stage(machine[:, 0]), largest_by_owner(subclasses.owners)]

    def _corrected(self, start: Floats, X: Floats, y: Ints, owners: Ints) -> Floats:
        one_pass = single_samples(X, y, owners, check_random_state(self.random_state))
        steps = repeat(self.step, self.max_iter)
        machine, outcome = correct_until_right(np.ascontiguousarray(start), one_pass, steps, self.margin)
        self._report([outcome])
        return machine
