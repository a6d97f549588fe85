"""Signals and odd standard streams, in real processes."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import patrec

pytestmark = pytest.mark.skipif(os.name != "posix", reason="it sends signals")

# The command says that it has begun, and then does what the test asks in place of parsing.
SCRIPT = """
import signal, time
import patrec.lookup
from patrec.cli import main
from patrec_base import replacing
from patrec_base.batches import local

def begun(_=None):
    print("begun", flush=True)

def writing():
    with replacing("model") as scratch:
        scratch.write_text("new")
        begun()
        time.sleep(99)

def deaf():
    while True:
        try:
            begun()
            time.sleep(99)
        except KeyboardInterrupt:
            pass

def deaf_while_writing_with_a_busy_worker():
    local.Processes(lambda _: time.sleep(99), 1).submit([1])
    with replacing("model"):
        deaf()

def garbling():
    try:
        begun()
        time.sleep(99)
    except KeyboardInterrupt:
        raise RuntimeError from None

def with_a_busy_worker():
    local.Processes(lambda _: (begun(), time.sleep(99)), 1).submit([1])()

signal.signal(signal.SIGINT, signal.default_int_handler)
patrec.lookup.grammar = lambda name: globals()[name]()
main()
"""


@pytest.mark.parametrize(
    ("work", "number", "status"),
    [
        ("writing", signal.SIGINT, 130),
        ("writing", signal.SIGTERM, 143),
        ("deaf_while_writing_with_a_busy_worker", signal.SIGINT, 130),
        ("garbling", signal.SIGINT, 130),
        ("with_a_busy_worker", 9, -9),
    ],
)
def test_a_signal_ends_everything_quietly_and_loses_nothing(tmp_path, work, number, status):
    (tmp_path / "model").write_text("old")
    with subprocess.Popen(
        [sys.executable, "-c", SCRIPT, "parse", work, "1"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(Path(patrec.__file__).parents[1])},
    ) as process:
        assert process.stdout.readline() == b"begun\n"
        process.send_signal(number)
        _, errors = process.communicate(timeout=60)  # A worker that lived on would hold the pipes open.
    assert (process.returncode, errors) == (status, b"")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("script", "ending"),
    [
        ("patrec generate anbn -n 999999 | true; exit ${PIPESTATUS[0]}", (141, "")),
        ("patrec parse anbn ab >&- 2>&-", (0, "")),
        ("patrec parse anbn - <&-", (2, "error: standard input holds no pattern\n")),
        ("patrec export anbn -o >(head -c 1 | wc -c | tr -d ' ')", (0, "1\n")),
        ("patrec parse anbn ab --draw - 2>/dev/null | cut -c 1-4", (0, "<svg\n")),
    ],
)
def test_closed_streams_and_pipes(shell, script, ending):
    assert shell(script) == ending


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="it needs /dev/full")
def test_a_full_disk(shell):
    assert shell("patrec parse anbn ab > /dev/full") == (2, "error: no space left on device\n")


def test_a_name_in_no_encoding_and_a_pattern_in_an_ascii_locale(shell):
    locale = "LC_ALL=C PYTHONUTF8=0 PYTHONCOERCECLOCALE=0"
    status, output = shell(f"echo 1×1 > a.txt; {locale} patrec recognize $'\\xff.png' a.txt --pattern 1×1")
    assert status == 2
    assert output.startswith("error: \\udcff.png: no such file or directory\na.txt: accepted  1×1")


def test_help_and_the_version_import_no_command(shell):
    status, output = shell("export PYTHONPROFILEIMPORTTIME=1; patrec --help && patrec --version")
    assert (status, "numpy" in output) == (0, False)
    assert f"patrec, version {patrec.__version__}\n" in output
