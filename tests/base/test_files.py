import pytest

from patrec_base import InputError, decode, read_text

TEXTS = ["", "a", "é", "1×2", "2÷1\n", 'S -> "é" | "ß"\n', "# Größe\nS -> “a” S\n", "café\nthé\n"]


@pytest.mark.parametrize("text", TEXTS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_text_reads_the_same_however_it_was_saved(tmp_path, text, encoding, newline):
    path = tmp_path / "saved.txt"
    path.write_bytes(text.replace("\n", newline).encode(encoding))
    assert read_text(path) == text


@pytest.mark.parametrize("text", ["S -> a\u200bS\u200bb | c", "\u200ea\u200e\ufeffb\u200e"])
def test_utf_8_is_never_too_odd(text):
    assert decode(text.encode(), "odd") == text


@pytest.mark.parametrize("data", [bytes(range(256)), "S -> a S | b".encode("utf-16-le"), bytes(99)])
def test_binary_data_are_no_text(data):
    with pytest.raises(InputError, match="not text"):
        decode(data, "binary")
