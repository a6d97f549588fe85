import networkx
import numpy as np
import pytest
from lark import Tree

from patrec_base import InputError, LimitError
from patrec_syntax import Lattice, infer, limits, read_samples
from patrec_syntax.inference import methods
from patrec_syntax.inference.samples import cut_texts, kind_of


def test_spaces_around_a_text_do_not_change_how_all_are_cut():
    assert cut_texts(["12 ", "", "34"]) == [("1", "2"), (), ("3", "4")]


@pytest.mark.parametrize(
    ("samples", "kind"),
    [
        (["(S (NP x) y)", "x"], "tree"),
        (["( (S x))"], "tree"),
        ([Tree("f", ["x"]), "x"], "tree"),
        (["(f x)"] * 9 + ["(f x"], "tree"),
        (["(1+2)", "(3)"], "string"),
        (["( ( ) )", "( )"], "string"),
        (["( a + b )", "( a * ( b + c ) )"], "string"),
        ([["(", "f", "x", ")"]], "string"),
        ([networkx.path_graph(2)], "graph"),
    ],
)
def test_the_kind_is_seen_from_the_samples(samples, kind):
    assert kind_of(samples) == kind


def test_lists_arrays_and_sets_are_samples():
    expected = infer(["01", "0101"], ["1"], "rpni")
    assert infer([[0, 1], np.array([0, 1, 0, 1])], [("1",)], "rpni") == expected
    assert infer({"0101", "01"}, iter(["1"]), "rpni") == expected


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"samples": ["a"] * 5, "negatives": ["b", "a"]}, "`a` is both a positive and a negative"),
        ({"samples": [""], "negatives": [[]]}, "both a positive and a negative"),
        ({"samples": []}, "no positive samples"),
        ({"samples": "samples.txt"}, "read_samples"),
        ({"samples": [[0.5]]}, "list of symbols"),
        ({"samples": [None]}, "list of symbols"),
        ({"samples": [Lattice.from_symbols("a")]}, "inside-outside"),
        ({"samples": ["(f x)"] * 9 + ["(f x"]}, "never closed"),
        ({"samples": [networkx.Graph(), 3]}, "networkx graph"),
        ({"samples": ["a"], "method": "rpin"}, "did you mean `rpni`"),
        ({"samples": ["(f x)"], "method": "edsm"}, "learns from strings"),
        ({"samples": ["a"], "method": "rpni", "depth": 2}, "no option `depth`"),
        ({"samples": ["a"], "kind": "ink"}, "string, tree or graph"),
        ({"samples": ["a"], "seed": -1}, "seed"),
        ({"samples": ["a"], "effort": 0}, "effort"),
        ({"samples": ["a"], "effort": 1e308}, "effort"),
        ({"samples": {"a": 5}}, "not a mapping"),
        ({"samples": ["a"], "method": None}, "no method `None`"),
        ({"samples": ["a"], "method": "k-tails", "k": True}, "`k` is a whole number"),
        ({"samples": ["a"], "method": "alergia", "alpha": float("nan")}, "alpha"),
        ({"samples": ["a"], "method": "inside-outside", "nonterminals": 1000}, "from 1 to 50"),
        ({"samples": ["(f x)"], "method": "treebank", "tags": "no"}, "true or false"),
    ],
)
def test_what_cannot_be_learned_from_is_named(arguments, words):
    with pytest.raises(InputError, match=words):
        infer(**arguments)


def test_each_kind_has_auto():
    assert all("auto" in methods(kind) for kind in ("string", "tree", "graph"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("aa\n\nε\n  \n", (["aa", ""], [])),
        ("3 1\n1 0\n1 2 a a\n0 1 a\n", ([[], ["a", "a"]], [["a"]])),
        ("3 2\n0\n2 0 1 \n1 1\n\n", ([[], ["0", "1"], ["1"]], [])),
        ("(S\n  (N x)\n  y\n)\n(a\n b\n", (["(S (N x) y )", "(a", " b"], [])),
        ("1 2\n1 2 3\n3 4\n", (["1 2", "1 2 3", "3 4"], [])),
    ],
)
def test_files_of_samples(tmp_path, text, expected, encoding):
    (tmp_path / "samples").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert read_samples(tmp_path / "samples") == expected


@pytest.mark.parametrize(
    ("end", "words"), [("", "has 12 strings, but its first line says 20"), ("1 3 0", ":14: ")]
)
def test_a_truncated_competition_file_is_refused(tmp_path, end, words):
    (tmp_path / "train.a").write_text("20 2\n" + "1 2 0 1\n" * 12 + end)
    with pytest.raises(InputError, match=words):
        read_samples(tmp_path / "train.a")


def test_a_table_with_labels_is_not_taken_for_samples(tmp_path):
    (tmp_path / "train.TSV").write_text("text\tLabel\nab\tyes\n")
    with pytest.raises(InputError, match="patrec train"):
        read_samples(tmp_path / "train.TSV")


@pytest.mark.parametrize(("spelling", "method"), [("KTails", "k-tails"), ("blue_fringe", "edsm")])
def test_other_spellings_of_a_method(spelling, method):
    assert infer(["ab"], ["a"], spelling) == infer(["ab"], ["a"], method)


def test_the_limit_on_merging_is_named_and_can_be_raised(monkeypatch):
    monkeypatch.setattr(limits, "chart", 7)
    with pytest.raises(LimitError, match=r"limits\.chart"):
        infer(["aba"], ["a"], "rpni")
    monkeypatch.setattr(limits, "chart", 8)
    assert infer(["aba"], ["a"], "rpni").rules
