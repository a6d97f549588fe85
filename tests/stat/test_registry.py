import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from patrec_base import InputError, PatrecError
from patrec_stat import METHODS, make_detector

EXAMPLE = Path(__file__).parents[2] / "examples" / "detector_plugin"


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
