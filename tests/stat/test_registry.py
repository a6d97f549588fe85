import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from patrec_base import InputError, PatrecError
from patrec_stat import METHODS, make_detector

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples" / "detector_plugin"
NEAREST_MEAN = """
import numpy as np
from patrec_stat.fitting.detector import Detector
from patrec_stat.scoring.layers import Dense

class NearestMean(Detector, name="nearest-mean"):
    def _fit(self, X, y):
        means = np.array([X[y == label].mean(axis=0) for label in np.unique(y)])
        return [Dense(means.T, -0.5 * (means**2).sum(axis=1))]
"""


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("percepton", {}, "did you mean 'perceptron'"),
        ("SVM", {}, "did you mean 'svm'"),
        ("svm", {"c": 1}, "no option 'c'; did you mean 'C'"),
        ("knn", {"name": 1}, "choose from k, k1"),
        ("knn", {"k": 0}, "k must be a whole number above 0, not 0"),
        ("knn", {"k": "3"}, "whole number"),
        ("bayes", {"covariance": "round"}, "'full' or 'shared' or 'diagonal'"),
        ("bayes", {"shrinkage": float("nan")}, "under 1 or None"),
        ("mlp", {"hidden": ()}, "one or more"),
        ("ho-kashyap", {"rate": 2}, "under 1"),
    ],
)
def test_a_mistake_is_named_with_what_would_be_right(name, options, message):
    with pytest.raises(InputError, match=message):
        make_detector(name, **options)


def test_one_new_file_adds_a_detector_and_listing_it_imports_no_library(tmp_path):
    package = shutil.copytree(ROOT / "patrec_stat", tmp_path / "patrec_stat")
    (package / "linear" / "nearest_mean.py").write_text(NEAREST_MEAN)
    script = f"""if True:
        import sys; sys.path.append({str(ROOT)!r})
        import patrec_stat
        print("nearest-mean" in list(patrec_stat.METHODS), "sklearn" in sys.modules)
        print(patrec_stat.make_detector("nearest-mean").fit([[0], [4]], ["a", "b"]).predict([[1], [3]]))
    """
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.splitlines() == ["True False", "['a' 'b']"], done.stderr


def test_the_example_plug_in_installs_and_is_stored_like_any_detector(tmp_path, monkeypatch, blobs, stored):
    source, target = shutil.copytree(EXAMPLE, tmp_path / "source"), tmp_path / "site"
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--disable-pip-version-check"]
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "-q", *offline, "--target", target, source], check=True
    )
    assert "trimmed-means" not in METHODS
    monkeypatch.syspath_prepend(target)
    assert list(METHODS)[-1] == "trimmed-means"
    X, y = blobs
    assert (stored(make_detector("trimmed-means", trim=0.4).fit(X, y)).predict(X) == y).all()


def test_a_plug_in_may_be_any_class_but_may_not_replace_ours_or_fail_obscurely(tmp_path, monkeypatch):
    (record := tmp_path / "other-1.dist-info").mkdir()
    (record / "METADATA").write_text("Name: other\nVersion: 1\n")
    entries = ["plain = sklearn.naive_bayes:GaussianNB", "knn = sklearn.svm:SVC", "broken = nowhere:Nothing"]
    (record / "entry_points.txt").write_text("\n".join(["[patrec.detectors]", *entries]))
    monkeypatch.syspath_prepend(tmp_path)
    assert make_detector("plain", var_smoothing=0.5).var_smoothing == 0.5
    assert METHODS["knn"].__module__.startswith("patrec_stat")
    with pytest.raises(PatrecError, match="'broken' could not be loaded from nowhere:Nothing"):
        make_detector("broken")
