import gzip
import io
import random

import pytest

from patrec.datasets import read_examples
from patrec_base import InputError, LimitError, limits

CSV = 'file,label\na.png,007\nsub/é.png,"1,5×2"\n'
JSONL = '{"file": "a.png", "label": "007"}\n{"file": "sub/é.png", "label": "1,5×2", "other": [1]}\n'
TABLES = {
    "plain.csv": CSV.encode(),
    "marked.CSV": CSV.encode("utf-8-sig"),
    "wide.csv": CSV.replace("\n", "\r\n").encode("utf-16"),
    "windows.csv": CSV.replace("/", "\\").encode("cp1252"),
    "semicolons.csv": "sep=;\nLabel ; FILE;\n007;a.png;\n;;\n\n1,5×2;sub/é.png;\n".encode(),
    "title.csv": f"Labels, by file\n\n{CSV}file,label\n".encode(),
    "like-a-header.csv": f"Label, file\n\n{CSV}".encode(),
    "with-label.csv": f'"Label, text; and file"\nlabel\nEach file, with its label\n{CSV}'.encode(),
    "excel.txt": "file\tlabel\r\na.png\t007\r\nsub/é.png\t1,5×2".encode("utf-16"),
    "joined.csv": b"".join(f"file,label\n{row}\n".encode("utf-8-sig") for row in CSV.split("\n")[1:3]),
    "zipped.CSV.GZ": gzip.compress(CSV.encode()),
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
        ("t.csv", b"label,text,Label\n1,a,2", "two columns are named label"),
        ("t.jsonl", b'{"file": "a\\u0000.png", "label": 1}', "name of a file"),
        ("t.jsonl", b'{"strokes": [[[%s, 1]]], "label": 1}' % (b"9" * 5000), "t.jsonl:1"),
        ("t.jsonl", b"[1]", "must be an object"),
        ("t.jsonl", b'{"text": "a", "label": ["b"]}', "needs a label"),
        ("t.jsonl.gz", gzip.compress(JSONL.encode())[:30], "gzip"),
        ("t.npz", b"nonsense", "x and y"),
        ("t.zip", b"PK\3\4\0\x81", "not a data set"),
    ],
)
def test_faults_are_named(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        examples_of(tmp_path, name, content)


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


@pytest.mark.parametrize("label", ["007", "NA", "nan", "None", "1e3", "true", "1.50", "-0"])
def test_labels_stay_text(tmp_path, label):
    spelled = label if label[0] in "1t-" else f'"{label}"'
    tables = {"t.csv": f"text,label\na,{label}", "t.jsonl": f'{{"text": "a", "label": {spelled}}}'}
    assert [examples_of(tmp_path, name, text.encode())[0].label for name, text in tables.items()] == [
        label
    ] * 2


def test_a_decomposed_label_is_the_one_that_people_type(tmp_path):
    assert examples_of(tmp_path, "t.csv", "text,label\na,ne\u0301".encode())[0].label == "n\u00e9"


@pytest.mark.parametrize(
    "text", ['{"text": ["0"], "label": 1}', "2027 data\nlabel;text\n1;0", "1 2\n1 1 0\n"]
)
def test_standard_input_is_told_by_its_content(monkeypatch, text):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(text.encode("utf-16"))))
    assert [(list(one.pattern), one.label) for one in read_examples("-")] == [(["0"], "1")]


def test_a_compressed_table_is_limited(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "unpacked", 100_000)
    with pytest.raises(LimitError, match="`unpacked`"):
        examples_of(tmp_path, "t.jsonl.gz", gzip.compress(JSONL.encode() * 100))


@pytest.mark.parametrize("name", TABLES)
def test_a_mutated_table_is_read_or_refused(tmp_path, name):
    chance, refusals = random.Random(0), 0
    for _ in range(40):
        content = bytearray(TABLES[name])
        for _ in range(3):
            place = chance.randrange(len(content) + 1)
            content[place : place + chance.randrange(4)] = chance.choices(b'",;\t\n\r\0\\[]{}:1\xff', k=2)
        try:
            assert all(isinstance(one.label, str) for one in examples_of(tmp_path, name, content))
        except InputError:
            refusals += 1
    assert refusals
