"""Accuracy and speed of every detector, beside its scikit-learn counterpart, on one thread.

    python -m benchmarks.detectors DATA pendigits
    python -m benchmarks.detectors DATA mnist --rows 60000 --methods cnn

It prints two Markdown tables. Times are processor time, and those of predicting are the best of several runs.
"""

import argparse
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.calibration import CalibratedClassifierCV
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression, Perceptron, RidgeClassifier
from sklearn.naive_bayes import CategoricalNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import KBinsDiscretizer, PolynomialFeatures
from sklearn.svm import SVC, LinearSVC
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits

from benchmarks.detectors_data import Split, mnist, pendigits
from patrec_stat import METHODS, make_detector, pack, scorer_of, unpack

MANY_ROWS = 10_000
ROUNDS = 5
SECONDS_IN_ROUND = 0.15


def counterparts(features: int) -> dict[str, Any]:
    """Each has its default arguments, but for seeds and for what it needs to work on these data at all."""

    def calibrated(margins: Any) -> Any:
        return CalibratedClassifierCV(margins, ensemble=False, cv=3)

    return {
        "bayes": QuadraticDiscriminantAnalysis(reg_param=0.1 if features > 100 else 0.0, tol=0),
        "naive-bayes": make_pipeline(
            KBinsDiscretizer(encode="ordinal", strategy="uniform"), CategoricalNB(min_categories=5)
        ),
        "knn": KNeighborsClassifier(),
        "knn-condensed": KNeighborsClassifier(),
        "fisher": LinearDiscriminantAnalysis(),
        "perceptron": calibrated(Perceptron()),
        "widrow-hoff": calibrated(RidgeClassifier()),
        "logistic": LogisticRegression(),
        "svm-linear": calibrated(LinearSVC(random_state=0)),
        "svm": calibrated(SVC()),
        "quadratic": make_pipeline(
            PCA(min(features, 40), random_state=0), PolynomialFeatures(), LogisticRegression()
        ),
        "id3": DecisionTreeClassifier(criterion="entropy", random_state=0),
        "c45": DecisionTreeClassifier(criterion="entropy", random_state=0),
        "cart": DecisionTreeClassifier(random_state=0),
        "forest": RandomForestClassifier(random_state=0),
        "adaboost": AdaBoostClassifier(random_state=0),
        "mlp": MLPClassifier(random_state=0),
    }


def best_times(functions: list[Callable[[np.ndarray], object]], rows: np.ndarray) -> list[float]:
    """The least time of a call to each. They take turns, so that other load falls on all alike."""
    best = [np.inf] * len(functions)
    for _ in range(ROUNDS):
        for index, function in enumerate(functions):
            calls, started = 0, time.process_time()
            while (spent := time.process_time() - started) < SECONDS_IN_ROUND:
                for _ in range(batch := 1 + calls // 4):
                    function(rows)
                calls += batch
            best[index] = min(best[index], spent / calls)
    return best


def accuracy(model: Any, data: Split) -> float:
    """Calibration is there to give a counterpart probabilities, so its own decisions are the ones scored."""
    if isinstance(model, CalibratedClassifierCV):
        model = model.calibrated_classifiers_[0].estimator
    return float(np.mean(model.predict(data.test) == data.test_labels))


def measure(name: str, data: Split) -> tuple[list[str], list[str]]:
    """The method's row of its own figures, and its row beside its counterpart, if it has one."""
    started = time.process_time()
    detector = make_detector(name).fit(data.train, data.train_labels)
    seconds = time.process_time() - started
    models = [unpack(*pack(scorer_of(detector)))]
    if (peer := counterparts(data.train.shape[1]).get(name)) is not None:
        models.append(peer.fit(data.train, data.train_labels))
    right = [f"{100 * accuracy(model, data):.2f}" for model in models]
    predictors = [model.predict_proba for model in models]
    many = best_times(predictors, np.concatenate([data.test, data.train])[:MANY_ROWS])
    one = best_times(predictors, data.test[:1])
    own = [f"`{name}`", right[0], f"{seconds:.1f}", f"{one[0] * 1e6:.0f}", f"{many[0] * 1e3:.1f}"]
    if peer is None:
        return own, []
    return own, [f"`{name}`", right[1], f"{one[1] / one[0]:.1f}", f"{many[1] / many[0]:.1f}"]


def print_row(cells: list[str]) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def print_header(*titles: str) -> None:
    print()
    print_row(list(titles))
    print_row(["---", *["--:"] * (len(titles) - 1)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, help="the folder that holds mnist/ and pendigits/")
    parser.add_argument("data", choices=["mnist", "pendigits"])
    parser.add_argument("--rows", type=int, default=10_000, help="how many MNIST digits to train on")
    parser.add_argument("--methods", nargs="+", default=list(METHODS), choices=METHODS, metavar="NAME")
    options = parser.parse_args()
    data = mnist(options.folder, options.rows) if options.data == "mnist" else pendigits(options.folder)
    comparisons = []
    print_header("method", "correct, %", "fit, s", "1 row, µs", "10,000 rows, ms")
    for name in options.methods:
        own, comparison = measure(name, data)
        print_row(own)
        comparisons.append(comparison)
    print_header("method", "counterpart correct, %", "speed-up, 1 row", "speed-up, 10,000 rows")
    for comparison in filter(None, comparisons):
        print_row(comparison)


if __name__ == "__main__":
    import torch

    torch.set_num_threads(1)
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        main()
