"""Statistical classifiers that detect primitives, and the rules that decide from their probabilities.

Fitting and predicting are apart. A detector is a scikit-learn estimator, and its `fit` leaves a `Scorer` of
plain arrays. Importing this package, unpacking a scorer and predicting with it need NumPy alone.

>>> detector = make_detector("bayes").fit([[0.0], [0.2], [1.0], [1.2]], ["low", "low", "high", "high"])
>>> scorer = unpack(*pack(scorer_of(detector)))
>>> scorer.predict([[0.1], [0.9]]).tolist()
['low', 'high']
"""

from patrec_stat.decisions import REJECTED, decide
from patrec_stat.registry import METHODS, make_detector, scorer_of
from patrec_stat.scoring.packing import pack, unpack
from patrec_stat.scoring.scorer import Scorer

__all__ = ["METHODS", "REJECTED", "Scorer", "decide", "make_detector", "pack", "scorer_of", "unpack"]
