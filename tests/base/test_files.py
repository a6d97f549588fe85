import pytest

from patrec_base import read_text

TEXTS = ["", "a", "é", "1×2", "2÷1\n", 'S -> "é" | "ß"\n', "# Größe\nS -> “a” S\n", "café\nthé\n"]


@pytest.mark.parametrize("text", TEXTS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_text_reads_the_same_however_it_was_saved(tmp_path, text, encoding, newline):
    path = tmp_path / "saved.txt"
    path.write_bytes(text.replace("\n", newline).encode(encoding))
    assert read_text(path) == text
