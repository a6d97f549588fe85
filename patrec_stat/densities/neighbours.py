"""The k-nearest-neighbour rule."""

from patrec_stat.arrays import Floats, Ints
from patrec_stat.fitting.calibration import held_out, smoothing
from patrec_stat.fitting.detector import Detector
from patrec_stat.fitting.options import Count
from patrec_stat.scoring.neighbours import Neighbours
from patrec_stat.scoring.stage import Stage


class NearestNeighbours(Detector):
    """The posterior of class i is kᵢ/k, smoothed so that none is 0."""

    k: Count = 5

    def _fit(self, X: Floats, y: Ints) -> list[Stage]:
        return [*self._votes(X, y), smoothing(*held_out(self._votes, X, y))]

    def _votes(self, X: Floats, y: Ints) -> list[Stage]:
        return [Neighbours(X.copy(), y, len(self.classes_), min(self.k, len(X)))]
