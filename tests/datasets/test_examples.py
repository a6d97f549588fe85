import gzip

import numpy as np
import pytest
from PIL import Image

from patrec.datasets import Example, read_examples
from patrec.datasets.losses import read_losses
from patrec_base import InputError

CSV = 'file,label\na.png,007\nsub/é.png,"1,5×2"\n'
JSONL = '{"file": "a.png", "label": "007"}\n{"file": "sub/é.png", "label": "1,5×2", "other": [1]}\n'
TABLES = {
    "plain.csv": CSV.encode(),
    "marked.CSV": CSV.encode("utf-8-sig"),
    "wide.csv": CSV.replace("\n", "\r\n").encode("utf-16"),
    "windows.csv": CSV.replace("/", "\\").encode("cp1252"),
    "semicolons.csv": "sep=;\nLabel ; FILE;\n007;a.png;\n;;\n\n1,5×2;sub/é.png;\n".encode(),
    "title.csv": f"Labels, by file\n\n{CSV}file,label\n".encode(),
    "tabs.tsv": "text\tfile\tlabel\nx\ta.png\t007\ny\tsub/é.png\t1,5×2".encode(),
    "plain.jsonl": JSONL.encode(),
    "spaced.jsonl": JSONL.replace("\n", "\r\n\r\n").replace("label", "Label").encode("utf-16"),
    "zipped.jsonl.gz": gzip.compress(JSONL.encode()),
}


def examples_of(folder, name, content):
    (folder / name).write_bytes(content)
    return read_examples(folder / name)


@pytest.mark.parametrize("name", TABLES)
def test_tables_as_people_save_them(tmp_path, name):
    found = [(example.pattern, example.label) for example in examples_of(tmp_path, name, TABLES[name])]
    assert found == [(tmp_path / "a.png", "007"), (tmp_path / "sub/é.png", "1,5×2")]


def test_numbers_keep_their_spelling_and_null_is_no_label(tmp_path):
    examples = examples_of(tmp_path, "t.jsonl", b'{"text": 12, "label": 1.50}\n\n{"text": "", "label": null}')
    assert [(one.pattern, one.label, one.name) for one in examples] == [
        ("12", "1.50", "t.jsonl:1"),
        ("", "", "t.jsonl:3"),
    ]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", b"", "no header"),
        ("t.csv", b"a.png,1\n", "no header"),
        ("t.csv", b"file,label\n", "no examples"),
        ("t.csv", b"title\nfile,label\na.png,1,5\n", "t.csv:3: .* more cells"),
        ("t.csv", b"file,label\na.png\n", "t.csv:2: .* needs a label"),
        ("t.csv", b"file,label\n,1\n", "t.csv:2: .* needs a pattern"),
        ("t.jsonl", b'{"text": "a", "label": "b"}\n{"text"', "t.jsonl:2: .* not JSON"),
        ("t.jsonl", b"[1]", "must be an object"),
        ("t.jsonl", b'{"text": "a", "label": ["b"]}', "needs a label"),
        ("t.jsonl.gz", gzip.compress(JSONL.encode())[:30], "gzip"),
        ("t.npz", b"nonsense", "x and y"),
        ("t.xlsx", b"", "not a data set"),
    ],
)
def test_faults_are_named(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        examples_of(tmp_path, name, content)


def test_a_folder_has_one_subfolder_a_class(tmp_path):
    images = ["007/b.PNG", "007/deep/a.png", "e\u0301/c.png", "007/._b.png", ".cache/d.png", "loose.png"]
    for name in images:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        Image.new("L", (2, 2)).save(tmp_path / name, "PNG")
    for name in ("007/Thumbs.db", "007/.DS_Store", "007/notes.txt"):
        (tmp_path / name).touch()
    found = [(example.name, example.label) for example in read_examples(tmp_path)]
    assert found == list(zip(images, ["007", "007", "é"], strict=False))
    with pytest.raises(InputError, match="no subfolders"):
        read_examples(tmp_path / "007/deep")


@pytest.mark.parametrize("y", [[1, 10], [1.0, 10.0], ["1", "10"], [b"1", b"10"], [[1], [10]]])
def test_arrays_give_labels_as_text(tmp_path, y):
    x = np.arange(8).reshape(2, 2, 2)
    np.savez(tmp_path / "d.npz", x=x, y=y)
    examples = read_examples(tmp_path / "d.npz")
    assert [example.label for example in examples] == ["1", "10"]
    assert np.array_equal([example.pattern for example in examples], x)


@pytest.mark.parametrize("arrays", [{"x": [1]}, {"x": [1, 2], "y": [1]}, {"x": [{}], "y": [1]}])
def test_arrays_must_match_and_never_be_pickled(tmp_path, arrays):
    np.savez(tmp_path / "d.npz", **arrays)
    with pytest.raises(InputError, match=r"d\.npz"):
        read_examples(tmp_path / "d.npz")


def test_flat_rows_are_square_images(tmp_path):
    np.savez(tmp_path / "d.npz", x=np.arange(8).reshape(2, 4), y=[1, 2])
    assert read_examples(tmp_path / "d.npz")[1].pattern.tolist() == [[4, 5], [6, 7]]


@pytest.mark.parametrize(("label", "text"), [(0, "0"), (np.uint8(7), "7"), (np.str_("a"), "a"), (None, "")])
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


def test_a_row_gives_the_first_pattern_that_it_has(tmp_path):
    rows = [
        '{"label": 7.50, "text": "a", "tree": "(f x)"}',
        '{"label": "t", "tree": "(f x)", "text": ""}',
        '{"label": 1.50, "strokes": [[[0, 1], [2, 3.5]]], "text": "a", "tree": {"children": [0]}}',
    ]
    (tmp_path / "rows.jsonl").write_text("\n".join(rows))
    text, tree, ink = read_examples(tmp_path / "rows.jsonl")
    assert (text.pattern, text.label, str(tree.pattern), ink.label) == ("a", "7.50", "(f x)", "1.50")
    assert (ink.pattern.strokes[0].tolist(), ink.extras) == ([[0, 1], [2, 3.5]], {"tree": {"children": [0]}})


@pytest.mark.parametrize("cell", ["tree\nx,(f x", 'strokes\nx,"[[[0]]]"', "strokes\nx,[["])
def test_a_bad_pattern_is_located(tmp_path, cell):
    (tmp_path / "rows.csv").write_text("label," + cell)
    with pytest.raises(InputError, match=r"rows\.csv:2: "):
        read_examples(tmp_path / "rows.csv")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_abbadingo_file_has_two_classes(tmp_path, encoding):
    (tmp_path / "train.a").write_bytes("3 2\r\n1 2 0 1\r\n0 0\r\n-1 1 1\r\n".encode(encoding))
    examples = read_examples(tmp_path / "train.a")
    assert [(one.pattern, one.label) for one in examples] == [(["0", "1"], "1"), ([], "0")]


def test_a_folder_of_text_has_one_pattern_a_line(tmp_path):
    for name, text in {"even/a.txt": "aa\n\nε\n", "odd/b.TXT": "a", "odd/.DS_Store": "\0"}.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, "utf-8")
    found = [(one.pattern, one.label) for one in read_examples(tmp_path)]
    assert found == [("aa", "even"), ("", "even"), ("a", "odd")]


def test_a_row_may_be_a_graph(tmp_path):
    (tmp_path / "rows.jsonl").write_text('{"label": 1.0, "nodes": [{"id": 0, "x": 2.5}], "edges": []}')
    (example,) = read_examples(tmp_path / "rows.jsonl")
    assert (example.label, dict(example.pattern.nodes)) == ("1.0", {0: {"x": 2.5}})


@pytest.mark.parametrize(
    "texts", [['"open', "next", "last"], ['"open', "next", 'shut"'], ['"a" b', '"', 'c"']]
)
def test_a_stray_quote_swallows_no_row(tmp_path, texts):
    table = "label\ttext\n" + "".join(f"x\t{text}\n" for text in texts)
    assert [one.pattern for one in examples_of(tmp_path, "t.tsv", table.encode())] == texts
    with pytest.raises(InputError, match=r"t\.csv:3: a quote"):
        examples_of(tmp_path, "t.csv", b'label,text\nx,first\nx,"open\nx,next\n')


@pytest.mark.parametrize("delimiter", ",\t")
def test_quoted_and_long_cells_are_read(tmp_path, delimiter):
    table = 'text|label\n"two\nlines" |x\n"""a"" b"|"y" \n' + "a" * 200_000 + "|z"
    examples = examples_of(tmp_path, "t.csv", table.replace("|", delimiter).encode())
    assert [one.pattern for one in examples] == ["two\nlines", '"a" b', "a" * 200_000]


def test_a_missing_label_from_pandas_is_no_class():
    assert Example("ab", np.nan).label == Example("ab", np.float32("nan")).label == ""


def test_a_set_is_read_in_one_order():
    assert [one.pattern for one in read_examples({"x": set("hgfedcba")})] == list("abcdefgh")


def test_a_loss_may_have_a_decimal_comma_unless_it_is_ambiguous(tmp_path):
    (path := tmp_path / "loss.csv").write_text(";a;b\na;;0,125\nb;12,5;\n")
    assert read_losses(path) == {("a", "b"): 0.125, ("b", "a"): 12.5}
    path.write_text(";a;b\na;0;1,500\n")
    with pytest.raises(InputError, match="`a` taken for `b`"):
        read_losses(path)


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


def test_a_damaged_file_in_a_folder_does_not_hide_the_others(tmp_path):
    (tmp_path / "x").mkdir()
    (tmp_path / "x/bad.json").write_text("[[")
    (tmp_path / "x/good.json").write_text("[[[0, 1]]]")
    bad, good = read_examples(tmp_path)
    assert (bad.pattern, len(good.pattern)) == (tmp_path / "x/bad.json", 1)
