"""Generalised linear discriminants: any map of the features, then any linear method."""

from typing import Any

from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from patrec_stat.arrays import Floats, Ints, Mask
from patrec_stat.conversion import transformer_stages
from patrec_stat.decisions import REJECTED
from patrec_stat.features.karhunen_loeve import KarhunenLoeve
from patrec_stat.fitting.detector import Detector
from patrec_stat.fitting.options import Count
from patrec_stat.registry import make_detector, scorer_of
from patrec_stat.scoring.stage import Stage, run


class GeneralisedLinear(Detector, name="quadratic"):
    """By default the quadratic discriminant x′Wx + w′x + w₀, which has n(n + 3)/2 + 1 coefficients.

    The map is all monomials up to `degree` of the standardised features, or of their first `components`
    principal components if there are more. `features` may be any transformer that can be stored, instead.
    `method` is a detector or its name. The fitted parts are `features_` and `method_`.
    """

    degree: Count = 2
    components: Count = 40
    features: Any = None
    method: Any = "logistic"

    def _fit(self, X: Floats, y: Ints) -> list[Stage]:
        self.features_ = self._polynomials(X) if self.features is None else clone(self.features)
        method = make_detector(self.method) if isinstance(self.method, str) else clone(self.method)
        self.method_ = method.fit(self.features_.fit_transform(X, y), y)
        return [*transformer_stages(self.features_), *scorer_of(self.method_).stages]

    def _undecided(self, rows: Floats) -> Mask:
        if not isinstance(self.method_, Detector):
            return super()._undecided(rows)
        undecided: Mask = self.method_.decide(run(transformer_stages(self.features_), rows)) == REJECTED
        return undecided

    def _polynomials(self, X: Floats) -> Any:
        many = X.shape[1] > self.components
        first = KarhunenLoeve(n_components=min(self.components, len(X))) if many else StandardScaler()
        return make_pipeline(first, PolynomialFeatures(self.degree, include_bias=False))
