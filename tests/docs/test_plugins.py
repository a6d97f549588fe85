"""The commands of docs/plugins.md find that page's plug-ins by name, in each of its two ways."""

import json
import os
import shutil
import subprocess
import sysconfig
import tomllib
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from PIL import Image, ImageDraw

import patrec

ROOT = Path(__file__).parents[2]
PAGE = MarkdownIt().parse((ROOT / "docs" / "plugins.md").read_text(encoding="utf-8"))
IN_A_CLONE, IN_A_PACKAGE = (block.content for block in PAGE if block.info == "sh")
(PYPROJECT,) = (tomllib.loads(block.content) for block in PAGE if block.info == "toml")


def save_print(text, path):
    image = Image.new("L", (40 + 30 * len(text), 80), "white")
    ImageDraw.Draw(image).text((20, 10), text, "black", font_size=48)
    path.parent.mkdir(parents=True, exist_ok=True)
    image.save(path)


@pytest.fixture
def folder(tmp_path):
    """Has the page's plug-ins, and the data that its commands name."""
    for block in PAGE:
        if name := block.info.partition(" file=")[2]:
            (tmp_path / name).write_text(block.content, encoding="utf-8")
    for symbol in "OX":
        save_print(symbol, tmp_path / "symbols" / symbol / "1.png")
    save_print("XOX", tmp_path / "line.png")
    (tmp_path / "words.txt").write_text("haha\nhaha\nho\n")
    (tmp_path / "words.tsv").write_text("text\tlabel\nhaha\tlaugh\nhoho\tlaugh\nbooo\tjeer\nboo\tjeer\n")
    widths = [3, 3, 3, 30, 30, 30, 3, 3, 3]
    strokes = [[(40 * place, 0), (40 * place + width, 0)] for place, width in enumerate(widths)]
    (tmp_path / "signal.json").write_text(json.dumps(strokes))
    return tmp_path


def output_of(script, folder):
    """What is in the folder is imported before what is installed."""
    environment = os.environ | {
        "PATH": os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]]),
        "PYTHONPATH": str(folder),
        "PYTHONUTF8": "1",
        "PATREC_KERNELS": "python",  # A copy of the packages has no compiled kernels yet.
    }
    quick = script.replace("--reader", "--reader --lines 20")
    done = subprocess.run(
        ["bash", "-ec", quick], cwd=folder, env=environment, capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_a_file_in_a_clone_has_a_name(folder):
    for package in ("patrec", "patrec_stat", "patrec_syntax"):
        shutil.copytree(ROOT / package, folder / package, ignore=shutil.ignore_patterns("*.nb?"))
    printed = output_of(IN_A_CLONE, folder)
    assert "line.png: accepted  XOX" in printed
    assert "After_a" in printed
    assert '"o"' not in printed  # With `least=2`, the one `ho` does not count.
    assert patrec.load(folder / "words.patrec").classify("hohaha").label == "laugh"
    with pytest.raises(patrec.InputError, match="fixed-pitch"):
        patrec.load(folder / "mine.patrec")


def test_an_entry_point_has_a_name(folder):
    (record := folder / "mine-1.dist-info").mkdir()
    (record / "METADATA").write_text("Name: mine\nVersion: 1\n")
    with (record / "entry_points.txt").open("w") as file:
        for group, entries in PYPROJECT["project"]["entry-points"].items():
            print(f"[{group}]", *map(" = ".join, entries.items()), sep="\n", file=file)
    assert "...---..." in output_of(IN_A_PACKAGE, folder)
    assert patrec.recognize(folder / "line.png", model=folder / "mine.patrec").text == "XOX"
