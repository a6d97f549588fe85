import random
import tracemalloc

import pytest

from patrec_base import InputError
from patrec_syntax.inputs import streams
from patrec_syntax.inputs.files import read_entries

LINES = ["1×2", "", "  ", "é a", "(a (b c))", "(a", "  (b c)", "  d)", ")", " x", "(1+2"]


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(streams, "_BLOCK", 7)
    monkeypatch.setattr(streams, "_READ_WHOLE", 14)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_a_stream_gives_what_reading_the_whole_file_does(tmp_path, small_blocks, encoding, ending):
    rng, path = random.Random(0), tmp_path / "samples.txt"
    for _ in range(10):
        path.write_bytes(ending.join(rng.choices(LINES, k=40)).encode(encoding))
        assert [entry for entry, _ in streams.stream_entries(str(path))] == read_entries(path)


def test_a_competition_file_is_known_by_its_header(tmp_path, small_blocks):
    (path := tmp_path / "train.a").write_text("9 2\n" + "1 2 0 1\n" * 9)
    assert [entry.pattern for entry, _ in streams.stream_entries(str(path))] == [["0", "1"]] * 9


@pytest.mark.parametrize(("content", "words"), [("\n" * 99, "no pattern"), ("a\n" * 50 + "\0", "not a text")])
def test_bad_files(tmp_path, small_blocks, content, words):
    (path := tmp_path / "bad.txt").write_text(content)
    with pytest.raises(InputError, match=words):
        list(streams.stream_entries(str(path)))


def test_memory_does_not_grow_with_the_file(tmp_path):
    (path := tmp_path / "large.txt").write_text(f"{'a' * 999}\n" * 20_000)
    tracemalloc.start()
    count = sum(1 for _ in streams.stream_entries(str(path)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 20_000
    assert streams.count_lines(str(path)) == pytest.approx(count, rel=0.01)
    assert peak < path.stat().st_size / 3
