import pytest

from patrec_base import InputError
from patrec_syntax import read_samples
from patrec_syntax.inputs.files import read_entries

SAMPLES = ["007", "1,5", 'say "a;b"', ""]


@pytest.fixture
def read(tmp_path):
    def read(name, text, encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return read_samples(tmp_path / name)

    return read


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", '007\n\n1,5\n\ufeffsay "a;b"\n ϵ '),
        ("a.csv", '007\n""\n"1,5"\n"say ""a;b"""\nε\n'),
        ("a.CSV", '007\n1,5\n"say ""a;b"""\nε\n'),
        ("a.csv", 'Text\n007\n1,5\n"say ""a;b"""\nε\n'),
        ("a.csv", 'sep=;\n;007;\n;;\n;1,5;\n;"say ""a;b""";\n;ε;\n'),
        ("a.csv", 'My samples\n\nstrings\n007\n"1,5"\n"say ""a;b"""\nε\n'),
        ("a.csv", 'My samples,\nid,TEXT\n1,007\n2,"1,5"\n3,"say ""a;b"""\n4,ε\n5,\n'),
        ("a.tsv", '007\t\n1,5\t\nsay "a;b"\t\nε\t\n'),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_lists_as_people_save_them(read, name, text, encoding):
    assert read(name, text.replace("\n", "\r\n"), encoding) == (SAMPLES, [])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,5\n2,5\n", "several columns"),
        ("text;Label\nab;1\n", "table with labels"),
        ("id,text\n1,2,5\n", ":2: this row has more cells"),
        ("the\nword\nis\n", ":2: `word` may be a heading or a sample"),
        ("Plate number\nAB12\nBA21\nAB11\nBB22\n", ":1: `Plate number` looks like a heading"),
        ('ab\n"a" b\n', ":2: a quote here"),
    ],
)
def test_an_ambiguous_sheet_is_refused(read, text, message):
    with pytest.raises(InputError, match=message):
        read("a.csv", text)


@pytest.mark.parametrize("heading", ["Text", "Plate number"])
def test_a_heading_in_plain_text_is_pointed_out(read, heading):
    with pytest.warns(UserWarning, match=f":1: `{heading}` is taken for a sample"):
        assert len(read("a.txt", f"{heading}\nAB12\nBA21\nAB11\nBB22\n")[0]) == 5


def test_a_table_with_labels_can_be_parsed(tmp_path):
    (tmp_path / "a.csv").write_text("label,tree\nx,(f x)\n")
    assert [(entry.pattern, entry.line) for entry in read_entries(tmp_path / "a.csv")] == [("(f x)", 2)]


def test_a_competition_file_may_have_a_title(read):
    assert read("a.txt", "# Problem A\n\n2 2\n1\t2\t0\t1\t\n0 0\n") == ([["0", "1"]], [[]])
    assert read("a.txt", "x\n1 1\n1 1\n") == (["x", "1 1", "1 1"], [])
