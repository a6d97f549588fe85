import os

import pytest
from PIL import Image

from patrec.datasets import read_examples
from patrec_base import InputError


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


def test_a_folder_of_text_has_one_pattern_a_line(tmp_path):
    for name, text in {"even/a.txt": "aa\n\nε\n", "odd/b.TXT": "a", "odd/.DS_Store": "\0"}.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, "utf-8")
    found = [(one.pattern, one.label) for one in read_examples(tmp_path)]
    assert found == [("aa", "even"), ("", "even"), ("a", "odd")]


def test_a_damaged_file_in_a_folder_does_not_hide_the_others(tmp_path):
    (tmp_path / "x").mkdir()
    (tmp_path / "x/bad.json").write_text("[[")
    (tmp_path / "x/good.json").write_text("[[[0, 1]]]")
    bad, good = read_examples(tmp_path)
    assert (bad.pattern, len(good.pattern)) == (tmp_path / "x/bad.json", 1)


def touched(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    return folder


def test_what_systems_leave_behind_is_no_example(tmp_path):
    litter = ["__MACOSX/a/._x.png", "a/._x.png", "a/desktop.ini", "a/@eaDir/x.jpg", "$RECYCLE.BIN/y.png"]
    found = read_examples(touched(tmp_path, "a/x.png", "\ufa19/y.png", "\u795e/z.png", *litter))
    assert [one.label for one in found] == ["a", "\u795e", "\ufa19"]


def test_links_are_followed_but_never_in_a_circle(tmp_path):
    data = touched(tmp_path, "data/a/x.png", "more/y.png") / "data"
    links = {
        "a/more": "../../more",
        "a/self": ".",
        "a/up": "..",
        "all": ".",
        "top": "..",
        "a/lost.png": "lost.png",
    }
    for name, target in links.items():
        (data / name).symlink_to(target)
    assert [one.name for one in read_examples(data)] == ["a/lost.png", "a/more/y.png", "a/x.png"]


def test_splits_are_not_taken_for_classes(tmp_path):
    with pytest.raises(InputError, match="splits"):
        read_examples(touched(tmp_path / "both", "train/a/x.png", "Test/a/y.png", "unsorted/z.png"))
    with pytest.warns(UserWarning, match="taken for classes"):
        read_examples(touched(tmp_path / "unlabelled", "train/a/x.png", "test/y.png"))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("files", [("test/x.png", "train/y.png"), ("car/old/x.png", "train/old/y.png")])
def test_classes_may_be_named_as_splits_are(tmp_path, files):
    assert [one.label for one in read_examples(touched(tmp_path, *files))] == [
        file.split("/")[0] for file in files
    ]


def test_a_name_in_an_old_encoding_is_text(tmp_path):
    try:
        touched(tmp_path, os.fsdecode("café/x.png".encode("cp1252")))
    except (OSError, UnicodeError):
        pytest.skip("this system has no such names")
    assert read_examples(tmp_path)[0].label == "café"


@pytest.mark.parametrize(
    ("name", "table"),
    [("t.csv", "file,label\n{},a"), ("t.cxl", '<list><print file="{}" class="a"/></list>')],
)
def test_a_table_finds_files_however_their_accents_are_stored(tmp_path, name, table):
    touched(tmp_path, "e\u0301t/\u00fc.gxl")
    (tmp_path / name).write_text(table.format("\u00e9t/u\u0308.gxl"), "utf-8")
    assert read_examples(tmp_path / name)[0].pattern.is_file()
