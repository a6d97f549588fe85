import numpy as np
import pytest

from patrec.datasets import read_examples
from patrec_base import InputError, LimitError, limits


@pytest.mark.parametrize("y", [[1, 10], [1.0, 10.0], ["1", "10"], [b"1", b"10"], [[1], [10]]])
def test_arrays_give_labels_as_text(tmp_path, y):
    x = np.arange(8).reshape(2, 2, 2)
    np.savez(tmp_path / "d.npz", x=x, y=y)
    examples = read_examples(tmp_path / "d.npz")
    assert [example.label for example in examples] == ["1", "10"]
    assert np.array_equal([example.pattern for example in examples], x)


@pytest.mark.parametrize(
    "arrays",
    [
        {"x": [1]},
        {"x": [[1], [2]], "y": [1]},
        {"x": [1], "y": [1]},
        {"x": [[1j]], "y": [1]},
        {"x": [{}], "y": [1]},
    ],
)
def test_arrays_must_match_and_never_be_pickled(tmp_path, arrays):
    np.savez(tmp_path / "d.npz", **arrays)
    with pytest.raises(InputError, match=r"d\.npz"):
        read_examples(tmp_path / "d.npz")


def test_flat_rows_are_square_images(tmp_path):
    np.savez(tmp_path / "d.npz", x=np.arange(8).reshape(2, 4), y=[1, 2])
    assert read_examples(tmp_path / "d.npz")[1].pattern.tolist() == [[4, 5], [6, 7]]


@pytest.mark.parametrize(("x", "pattern"), [(["ab"], "ab"), ([b"ab"], "ab"), ([["a", "b"]], ["a", "b"])])
def test_strings_are_read_under_either_letter_case(tmp_path, x, pattern):
    np.savez_compressed(tmp_path / "d.npz", X=x, Y=["007"])
    assert [(one.pattern, one.label) for one in read_examples(tmp_path / "d.npz")] == [(pattern, "007")]


@pytest.mark.parametrize("shape", [(1, 200_000), (1000, 1)])
def test_many_bytes_or_many_rows_pass_the_limit(tmp_path, monkeypatch, shape):
    np.savez_compressed(tmp_path / "d.npz", x=np.zeros(shape, np.uint8), y=np.zeros(shape[0], np.uint8))
    monkeypatch.setattr(limits, "unpacked", 100_000)
    with pytest.raises(LimitError, match="`unpacked`"):
        read_examples(tmp_path / "d.npz")
