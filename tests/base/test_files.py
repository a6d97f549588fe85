import pytest

from patrec_base import InputError, read_text, replacing

TEXTS = ["", "a", "é", "1×2", "2÷1\n", 'S -> "é" | "ß"\n', "# Größe\nS -> “a” S\n", "café\nthé\n"]


@pytest.mark.parametrize("text", TEXTS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_text_reads_the_same_however_it_was_saved(tmp_path, text, encoding, newline):
    path = tmp_path / "saved.txt"
    path.write_bytes(text.replace("\n", newline).encode(encoding))
    assert read_text(path) == text


def test_an_interrupted_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "out.txt"
    path.write_text("old")

    def write_and_stop():
        with replacing(path) as scratch:
            scratch.write_text("new")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_and_stop()
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_writing_into_a_missing_folder_names_the_cause(tmp_path):
    with pytest.raises(InputError, match="folder does not exist"), replacing(tmp_path / "no" / "out.txt"):
        pass
