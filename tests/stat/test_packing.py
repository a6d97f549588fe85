"""The stored form of a scorer, whole and damaged."""

import copy
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from patrec_base import InputError, kernel_mode
from patrec_stat import make_detector, pack, scorer_of, unpack
from patrec_stat.scoring import packing

ROOT = Path(__file__).parents[2]
# Small scorers that hold every kind of stage, with what they predicted when the format was fixed.
FORMAT_1 = json.loads((Path(__file__).parent / "format-1.json").read_text())
ODD_VALUES = [None, True, -1, 0, 3, 2**40, 0.5, float("nan"), "x", [], [[]], {}, {"kind": "dense"}]


def parts(case):
    arrays = {name: np.array(values, dtype) for name, (dtype, values) in case["arrays"].items()}
    return copy.deepcopy(case["description"]), arrays


def places(value):
    """Every container within a description, with each of its keys."""
    keys = list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else []
    for key in keys:
        yield value, key
        yield from places(value[key])


def damaged_arrays(array):
    yield from (array[:-1], array[..., :-1], array[:0], array.ravel(), array[None], array.T, array.sum())
    yield from (array.astype(str), array.astype(float), array.astype(np.int8), array.astype(">f2"))
    yield from (array + 1, array - 1, array + 1000, -array, array * 0, np.full(array.shape, np.nan))


def refused(description, arrays, rows):
    """Whether it is refused. If not, it must predict. Uncompiled, an index out of bounds would raise."""
    try:
        with kernel_mode("python"), np.errstate(all="ignore"):
            scorer = unpack(description, arrays)
            assert scorer.predict_proba(rows).shape == (len(rows), len(scorer.classes_))
    except InputError:
        return True
    return False


@pytest.mark.parametrize("case", FORMAT_1.values(), ids=FORMAT_1)
def test_scorers_of_the_first_format_still_predict_the_same(case, kernels):
    scorer = unpack(*parts(case))
    np.testing.assert_allclose(scorer.predict_proba(case["rows"]), case["posteriors"], atol=1e-6)


@pytest.mark.parametrize("case", FORMAT_1.values(), ids=FORMAT_1)
def test_damage_is_refused_or_harmless(case):
    description, arrays = parts(case)
    for name, array in arrays.items():
        assert refused(description, {key: arrays[key] for key in arrays.keys() - {name}}, case["rows"])
        assert sum(refused(description, {**arrays, name: odd}, case["rows"]) for odd in damaged_arrays(array))
    for container, key in list(places(description)):
        whole, verdicts = container[key], []
        for container[key] in ODD_VALUES:
            verdicts.append(refused(description, arrays, case["rows"]))
        container[key] = whole
        assert any(verdicts)


def test_every_kind_of_stage_is_held_to_its_predictions():
    assert set(re.findall(r'"kind": "([\w-]+)"', json.dumps(FORMAT_1))) == set(packing._KINDS)


def test_a_tree_with_a_loop_is_refused():
    description, arrays = parts(FORMAT_1["trees"])
    arrays[description["stages"][0]["children"]][1] = 0
    with pytest.raises(InputError, match="loop"):
        unpack(description, arrays)


def test_endless_nesting_is_refused():
    stages = []
    for _ in range(5000):
        stages = [{"kind": "mixture", "members": [stages]}]
    with pytest.raises(InputError, match="nested"):
        unpack({"version": 1, "classes": [0, 1], "features": 2, "stages": stages}, {})


@pytest.mark.parametrize(
    ("change", "message"), [({"version": 2}, "format 2"), ({"stages": [{"kind": "new"}]}, "newer")]
)
def test_a_newer_scorer_is_refused_as_such(change, message):
    description, arrays = parts(FORMAT_1["trees"])
    with pytest.raises(InputError, match=message):
        unpack(description | change, arrays)


@pytest.mark.parametrize(
    "labels", [["007", "÷"], [3, -1], [False, True], [1.0, 2.0], np.array(["a", "b"], object)]
)
def test_labels_keep_their_type(labels, stored):
    predicted = stored(make_detector("bayes").fit([[0], [1]], labels)).predict([[0], [1]]).tolist()
    assert [(type(label), label) for label in predicted] == [(type(label), label) for label in labels]


@pytest.mark.parametrize(
    "rows", [[1, 2, 3], [[1, 2]], [["a", "b", "c"]], [[1, 2, 3], [1]], [[1, 2, np.nan]], None, [[1e200] * 3]]
)
def test_unusable_rows_are_refused(rows, blobs):
    scorer = scorer_of(make_detector("bayes").fit(*blobs))
    with pytest.raises(InputError), np.errstate(all="ignore"):
        scorer.predict_proba(rows)


def test_rows_of_any_numeric_type_and_number_score_alike(blobs, random):
    scorer = scorer_of(make_detector("logistic").fit(*blobs))
    rows = random.integers(0, 6, (25_000, 3))
    expected = np.vstack([scorer.predict_proba([row]) for row in rows[-5:].tolist()])
    for dtype in (np.uint8, np.float16, np.float32, ">f8", object):
        np.testing.assert_allclose(scorer.predict_proba(rows.astype(dtype, order="F"))[-5:], expected)


def test_the_names_of_arrays_are_safe_as_file_names():
    for case in FORMAT_1.values():
        assert all(name.replace("-", "").isalnum() for name in pack(unpack(*parts(case)))[1])


def test_loading_and_predicting_import_no_heavy_library():
    script = """
import json, sys, numpy as np, patrec_stat
assert "cnn" in patrec_stat.METHODS
for case in json.load(sys.stdin).values():
    arrays = {name: np.array(values, dtype) for name, (dtype, values) in case["arrays"].items()}
    patrec_stat.scorer_of(patrec_stat.unpack(case["description"], arrays)).predict(case["rows"])
print(sorted({"sklearn", "torch", "scipy", "numba"} & set(sys.modules)))
"""
    script = f"import os; os.environ.pop('PATREC_KERNELS', None){script}"
    done = subprocess.run(
        [sys.executable, "-c", script], input=json.dumps(FORMAT_1), cwd=ROOT, capture_output=True, text=True
    )
    assert done.stdout.strip() == "[]", done.stderr


@pytest.mark.parametrize(("name", "features"), [("cart", 3), ("knn", 3), ("knn", 9)])
def test_a_large_batch_gets_what_small_ones_do(name, features, kernels, random):
    X, rows = random.normal(size=(200, features)), random.normal(size=(5000, features))
    scorer = scorer_of(make_detector(name).fit(X, X[:, 0] > 0))
    with kernel_mode("python"):
        expected = scorer.predict_proba(rows[:100])
    assert scorer.predict_proba(rows)[:100] == pytest.approx(expected)


def test_only_a_large_batch_starts_the_compiler():
    script = """if True:
        import sys, numpy as np, patrec_stat
        scorer = patrec_stat.scorer_of(patrec_stat.make_detector("cart").fit([[0], [1]], [0, 1]))
        for rows in (500, 5000):
            scorer.predict_proba(np.zeros((rows, 1)))
            print("numba" in sys.modules)
    """
    fresh = {**os.environ, "PATREC_KERNELS": "auto"}
    done = subprocess.run([sys.executable, "-c", script], cwd=ROOT, env=fresh, capture_output=True, text=True)
    assert done.stdout.split() == ["False", "True"], done.stderr
