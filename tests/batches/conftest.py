import shutil
from importlib.resources import files
from pathlib import Path

import networkx as nx
import pytest
from click.testing import CliRunner

from patrec.cli import cli


@pytest.fixture
def eager(monkeypatch):
    """Start workers after the first item, however little work there is."""
    for name in ("_SECONDS_TO_JUDGE", "_SECONDS_A_FORK", "_SECONDS_AN_INTERPRETER"):
        monkeypatch.setattr(f"patrec_base.batches.ordered.{name}", 1e-12)


@pytest.fixture
def run():
    def run(*arguments, stdin=None):
        result = CliRunner().invoke(cli, list(map(str, arguments)), input=stdin, catch_exceptions=False)
        return result.exit_code, result.stdout, result.stderr

    return run


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The working folder, with good and bad files of several kinds."""
    shutil.copytree(files("patrec") / "demo", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    Path("cut.jpg").write_bytes(Path("product.jpg").read_bytes()[:900])
    with Path("labels.jsonl").open("a") as table:
        table.write('{"file": "cut.jpg", "label": "1"}\n{"file": "missing.jpg", "label": "2"}\n')
        table.write('{"file": "decimals.jpg", "label": "75"}\n')
    Path("sums.txt").write_text("".join(f"{number}+{'(' * (number % 3)}1\n" for number in range(60)))
    rows = [f"{'ab' * size}{end}\t{end}\n" for size in range(1, 16) for end in "xy"]
    Path("words.tsv").write_text("text\tlabel\n" + "".join(rows))
    rows = [f"(a {'b ' * size}({end} c))\t{end}\n" for size in range(1, 13) for end in "xy"]
    Path("trees.tsv").write_text("tree\tlabel\n" + "".join(rows))
    for size in range(3, 9):
        for name, shape in (("ring", nx.cycle_graph), ("star", nx.star_graph)):
            nx.write_gml(shape(size), f"{name}{size}.gml")
    rows = [f"{path.name},{path.name[:4]}\n" for path in sorted(Path().glob("*.gml"))]
    Path("graphs.csv").write_text("file,label\n" + "".join(rows))
    Path("cut.gml").write_text("graph [ node [")
    return tmp_path
