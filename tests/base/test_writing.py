import errno
import os
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from patrec_base import InputError, replacing, write_bytes
from patrec_base.writing import check_writable, remove_unfinished

posix = pytest.mark.skipif(os.name != "posix", reason="it needs modes, links or FIFOs")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("out").write_text("old")


def listing():
    return {path.name: path.read_text() for path in Path().iterdir()}


def write_and_fail(fault):
    with replacing("out") as scratch:
        scratch.write_text("new")
        raise fault


def test_an_interrupted_write_leaves_the_old_file():
    with pytest.raises(KeyboardInterrupt):
        write_and_fail(KeyboardInterrupt())
    assert listing() == {"out": "old"}


def test_a_full_disk_is_blamed_on_the_file_and_not_on_its_scratch():
    with pytest.raises(OSError, match="No space: 'out'"):
        write_and_fail(OSError(errno.ENOSPC, "No space"))
    assert listing() == {"out": "old"}


@pytest.mark.parametrize(
    ("path", "words"), [("no/out", "folder does not exist"), (".", "is a folder"), ("out/x", "cannot write")]
)
def test_what_cannot_be_written_is_known_beforehand(path, words):
    with pytest.raises(InputError, match=words):
        check_writable(path)


def test_checking_leaves_no_trace_and_the_longest_name_will_do():
    check_writable("new")
    write_bytes("n" * 255, b"long")
    assert listing() == {"out": "old", "n" * 255: "long"}


def test_a_read_only_file_is_not_replaced(monkeypatch):
    monkeypatch.setattr(os, "access", lambda *_: False)  # Root may write to anything.
    with pytest.raises(InputError, match="read-only"):
        write_bytes("out", b"new")


@posix
def test_modes_and_links_stay():
    Path("out").chmod(0o640)
    Path("link").symlink_to("out")
    write_bytes("link", b"new")
    write_bytes("fresh", b"")
    Path("plain").touch()
    assert (Path("link").is_symlink(), Path("out").read_text()) == (True, "new")
    assert stat.S_IMODE(Path("out").stat().st_mode) == 0o640
    assert Path("fresh").stat().st_mode == Path("plain").stat().st_mode


def test_threads_that_write_one_file_leave_one_whole_version():
    versions = [letter * 50_000 for letter in "abcdefgh"]
    with ThreadPoolExecutor(8) as threads:
        list(threads.map(lambda text: write_bytes("out", text.encode()), versions * 3))
    ((name, text),) = listing().items()
    assert (name, text in versions) == ("out", True)


@posix
def test_a_fifo_is_written_to_and_checking_it_does_not_wait():
    os.mkfifo("pipe")
    check_writable("pipe")
    with ThreadPoolExecutor(1) as threads:
        read = threads.submit(Path("pipe").read_bytes)
        write_bytes("pipe", b"through")
    assert (read.result(), Path("pipe").is_fifo()) == (b"through", True)


@posix
def test_standard_output_keeps_what_it_holds():
    script = "from patrec_base import write_bytes; write_bytes('out', b' new')"
    with Path("out").open("a") as log:
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
        subprocess.run([sys.executable, "-c", script], stdout=log, env=environment, check=True)
    assert listing() == {"out": "old new"}


def test_a_scratch_file_that_was_removed_replaces_nothing():
    with pytest.raises(FileNotFoundError), replacing("out"):
        remove_unfinished()
    assert listing() == {"out": "old"}
