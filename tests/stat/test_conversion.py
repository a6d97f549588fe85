"""A stored scikit-learn estimator predicts as the estimator does."""

import numpy as np
import pytest
from sklearn import decomposition, ensemble, feature_selection, linear_model, naive_bayes, preprocessing, svm
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV as Calibrated
from sklearn.datasets import make_classification
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier

from patrec_base import PatrecError
from patrec_stat import scorer_of

pytestmark = pytest.mark.filterwarnings(
    "ignore::sklearn.exceptions.ConvergenceWarning", "ignore::FutureWarning"
)

CLASSIFIERS = [
    LogisticRegression(),
    linear_model.LogisticRegressionCV(Cs=2, cv=2),
    LinearDiscriminantAnalysis(),
    QuadraticDiscriminantAnalysis(reg_param=0.1),
    naive_bayes.GaussianNB(),
    naive_bayes.MultinomialNB(),
    naive_bayes.BernoulliNB(binarize=10),
    naive_bayes.CategoricalNB(min_categories=20),
    KNeighborsClassifier(),
    DecisionTreeClassifier(max_depth=4),
    ExtraTreeClassifier(),
    ensemble.RandomForestClassifier(5),
    ensemble.ExtraTreesClassifier(5, min_samples_leaf=3),
    ensemble.AdaBoostClassifier(n_estimators=8),
    *(MLPClassifier((6, 5), units, max_iter=10) for units in ("identity", "logistic", "tanh", "relu")),
    *(
        Calibrated(svm.SVC(kernel=kernel), ensemble=False, cv=2)
        for kernel in ("rbf", "linear", "poly", "sigmoid")
    ),
    Calibrated(svm.NuSVC(), cv=2),
    Calibrated(make_pipeline(preprocessing.StandardScaler(), svm.LinearSVC()), cv=2),
    Calibrated(linear_model.RidgeClassifier(), cv=2),
    Calibrated(linear_model.Perceptron(), method="temperature", ensemble=False, cv=2),
    Calibrated(linear_model.SGDClassifier(), method="temperature", cv=2),
]
TRANSFORMERS = [
    "passthrough",
    preprocessing.StandardScaler(),
    preprocessing.StandardScaler(with_mean=False),
    preprocessing.StandardScaler(with_std=False),
    preprocessing.MinMaxScaler((-1, 3)),
    preprocessing.MaxAbsScaler(),
    preprocessing.RobustScaler(),
    preprocessing.PolynomialFeatures(3),
    decomposition.PCA(3, whiten=True),
    decomposition.IncrementalPCA(3),
    decomposition.TruncatedSVD(3),
    LinearDiscriminantAnalysis(),
    feature_selection.SelectKBest(k=2),
    feature_selection.RFE(LogisticRegression()),
    Nystroem(n_components=9),
    make_pipeline(preprocessing.StandardScaler(), decomposition.PCA(2)),
]
PIPELINES = [make_pipeline(step, LogisticRegression(max_iter=20)) for step in TRANSFORMERS]


def samples(classes):
    X, y = make_classification(160, 5, n_informative=4, n_redundant=0, n_classes=classes, random_state=0)
    return X + 10, np.array(list("dcba"))[y]


def seeded(model):
    return clone(model).set_params(
        **{name: 0 for name in model.get_params() if name.endswith("random_state")}
    )


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize(
    "model", CLASSIFIERS + PIPELINES, ids=lambda model: "".join(repr(model).split())[:90]
)
def test_it_gives_the_same_probabilities(model, classes, stored):
    X, y = samples(classes)
    fitted = seeded(model).fit(X[:110], y[:110])
    scorer = stored(fitted)
    assert scorer.classes_.tolist() == fitted.classes_.tolist()
    for rows in (X, X[-1:]):
        np.testing.assert_allclose(scorer.predict_proba(rows), fitted.predict_proba(rows), atol=1e-9)


def test_trees_agree_on_missing_values_and_right_at_their_thresholds(random, kernels, stored):
    X, y = samples(4)
    X[random.random(X.shape) < 0.1] = np.nan
    forest = ensemble.RandomForestClassifier(3, random_state=0).fit(X, y)
    scorer = stored(forest)
    thresholds = scorer.stages[0].thresholds
    edges = random.choice(thresholds[thresholds < 100], (200, 5))
    for rows in (X, edges, np.nextafter(edges, 100), edges.astype(np.float32)):
        np.testing.assert_allclose(scorer.predict_proba(rows), forest.predict_proba(rows), atol=1e-12)


class Contrary(LogisticRegression):
    def predict_proba(self, X):
        return 1 - super().predict_proba(X)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (ensemble.GradientBoostingClassifier(n_estimators=2), "GradientBoostingClassifier .* RandomForest"),
        (svm.SVC(), "CalibratedClassifierCV"),
        (Calibrated(svm.LinearSVC(), method="isotonic"), "sigmoid"),
        (KNeighborsClassifier(p=1), "Euclidean"),
        (ensemble.AdaBoostClassifier(naive_bayes.GaussianNB(), n_estimators=2), "decision trees"),
        (make_pipeline(preprocessing.Normalizer(), LogisticRegression()), "Normalizer .* StandardScaler"),
        (make_pipeline(preprocessing.MinMaxScaler(clip=True), LogisticRegression()), "clip"),
        (Contrary(), "Contrary cannot be stored"),
    ],
)
def test_what_cannot_be_stored_is_refused_by_name(model, message):
    with pytest.raises(PatrecError, match=message):
        scorer_of(seeded(model).fit(*samples(2)))


@pytest.mark.parametrize("thing", [LogisticRegression(), make_pipeline(LogisticRegression()), object(), None])
def test_only_a_fitted_classifier_is_stored(thing):
    with pytest.raises(PatrecError, match="not a fitted classifier"):
        scorer_of(thing)
