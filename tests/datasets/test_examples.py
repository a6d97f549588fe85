from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from patrec.datasets import Example, read_examples
from patrec_base import InputError


@pytest.mark.parametrize(
    ("label", "text"), [(0, "0"), (np.uint8(7), "7"), (np.str_("a"), "a"), (np.array([3]), "3"), (None, "")]
)
def test_a_label_from_python_becomes_text(label, text):
    assert Example("ab", label, "first").label == text


def test_examples_pass_through_and_other_things_do_not(tmp_path):
    examples = [Example("ab", "x", "first")]
    assert read_examples(iter(examples)) == examples
    with pytest.raises(InputError, match="Example"):
        read_examples(["ab", "x"])
    with pytest.raises(InputError, match="no file or folder"):
        read_examples(tmp_path / "missing.csv")


def test_pairs_and_dicts_are_examples():
    for data in ([("ab", 1), (["c"], 2)], {1: ["ab"], 2: [["c"]]}):
        assert [(one.pattern, one.label) for one in read_examples(data)] == [("ab", "1"), (["c"], "2")]
    with pytest.raises(InputError, match="list of patterns"):
        read_examples({"x": "ab"})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_abbadingo_file_has_two_classes(tmp_path, encoding):
    (tmp_path / "train.a").write_bytes("3 2\r\n1 2 0 1\r\n0 0\r\n-1 1 1\r\n".encode(encoding))
    examples = read_examples(tmp_path / "train.a")
    assert [(one.pattern, one.label) for one in examples] == [(["0", "1"], "1"), ([], "0")]


def test_a_missing_label_from_pandas_is_no_class():
    assert Example("ab", np.nan).label == Example("ab", np.float32("nan")).label == ""


def test_a_set_is_read_in_one_order():
    assert [one.pattern for one in read_examples({"x": set("hgfedcba")})] == list("abcdefgh")


def test_rows_may_be_given_as_dicts():
    text, ink = read_examples(
        [{"label": 0, "text": "ab"}, {"label": None, "strokes": [[[0, 1]]], "writer": "w"}]
    )
    assert (text.pattern, text.label, len(ink.pattern), ink.label, ink.extras) == (
        "ab",
        "0",
        1,
        "",
        {"writer": "w"},
    )


def test_names_of_files_are_paths_unless_they_are_few_or_given_as_text():
    def patterns(data):
        return [one.pattern for one in read_examples(data)]

    names = ["a/0.png", "a/1.PNG", "a/Thumbs.db"]
    assert patterns({"a": names}) == list(map(Path, names))
    assert patterns({"a": names[1:]}) == names[1:]
    assert patterns([{"text": names[0], "label": "a"}]) == names[:1]


@pytest.mark.parametrize("pattern", [np.ones((2, 2)), Image.new("L", (2, 2))])
def test_a_swapped_pair_is_refused(pattern):
    with pytest.raises(InputError, match="follows its pattern"):
        read_examples([("x", pattern)])
