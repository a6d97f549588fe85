import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from patrec_base import InputError
from patrec_stat import make_detector
from patrec_stat.features import AutoencoderCodes, KarhunenLoeve, ScatterSelection


@pytest.mark.parametrize("matrix", ["covariance", "autocorrelation"])
@pytest.mark.parametrize("rows", [5, 200])
def test_kl_components_are_uncorrelated_and_the_error_is_the_dropped_eigenvalues(matrix, rows, random):
    X = random.normal(size=(rows, 7)) @ random.normal(size=(7, 7)) + 3
    transform = KarhunenLoeve(n_components=3, matrix=matrix).fit(X)
    codes = transform.transform(X)
    assert codes.T @ codes / rows == pytest.approx(np.diag(transform.eigenvalues_[:3]), abs=1e-9)
    error = np.square(X - transform.inverse_transform(codes)).sum(axis=1).mean()
    assert error == pytest.approx(transform.eigenvalues_[3:].sum())
    assert np.allclose(np.abs(codes), np.abs(PCA(3).fit_transform(X))) == (matrix == "covariance")


def test_selection_is_greedy_on_the_trace_of_the_scatter_ratio(random):
    y = np.arange(150) % 3
    X = random.normal(size=(150, 6)) @ random.normal(size=(6, 6)) + random.normal(size=(3, 6))[y]

    def criterion(columns):
        within = np.mean([np.cov(X[y == label].T, bias=True) for label in range(3)], axis=0)
        between, chosen = np.cov(X.T, bias=True) - within, np.ix_(columns, columns)
        return np.trace(np.linalg.solve(within[chosen], between[chosen]))

    expected = []
    for _ in range(4):
        expected.append(max(set(range(6)) - set(expected), key=lambda column: criterion([*expected, column])))
    selection = ScatterSelection(n_features=4).fit(X, y)
    assert selection.selected_.tolist() == expected
    assert selection.criterion_[-1] == pytest.approx(criterion(expected))
    assert (selection.transform(X) == X[:, expected]).all()


def test_selection_passes_over_copies_and_constants(blobs):
    X, y = blobs
    selected = (
        ScatterSelection(n_features=2).fit(np.column_stack([X[:, [0, 0]], np.ones(90), X[:, 2]]), y).selected_
    )
    assert selected.tolist() == [0, 3]


@pytest.mark.parametrize("transform", [KarhunenLoeve(n_components=4), ScatterSelection(n_features=4)])
def test_more_features_than_there_are_is_refused(transform, blobs):
    with pytest.raises(InputError, match="at most 3"):
        transform.fit(*blobs)


@pytest.mark.parametrize(
    "transform",
    [KarhunenLoeve(n_components=2), ScatterSelection(), AutoencoderCodes(hidden=(6, 4), epochs=5)],
    ids=repr,
)
def test_a_searched_pipeline_with_a_transform_is_stored(transform, blobs, stored):
    X, y = blobs
    search = GridSearchCV(
        make_pipeline(transform, make_detector("knn")), {"nearestneighbours__k": [1, 3]}, cv=2
    )
    assert stored(search.fit(X, y)).predict_proba(X + 1) == pytest.approx(search.predict_proba(X + 1))
