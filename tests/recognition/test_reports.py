import json
import re
import runpy
from html.parser import HTMLParser
from importlib.resources import files
from pathlib import Path

import networkx
import numpy as np
import pytest
from click.testing import CliRunner
from lark import Tree
from PIL import Image, ImageDraw

import patrec
from patrec.cli import cli
from patrec.datasets import Example
from patrec.recognition.alphabets import anything
from patrec.report.pictures import picture
from patrec_syntax import Rule

DEMO = files("patrec") / "demo"
HOSTILE = '</code><script>"&'


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.links, self.texts, self.unclosed = [], [], [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.unclosed += [tag] * (tag != "meta")
        self.links += [value for key, value in attributes if key in ("href", "src")]

    def handle_endtag(self, tag):
        assert self.unclosed.pop() == tag

    def handle_data(self, data):
        self.texts.append(data)


def read(html):
    page = Page(html)
    assert not page.unclosed
    assert "script" not in page.tags
    assert all(link.startswith("data:") for link in page.links)
    assert not re.search(r"\bnan\b|url\(", re.sub(r"base64,[^\"]*", "", html))
    return page


def test_a_report_shows_the_image_what_was_overruled_and_bad_files(tmp_path):
    arguments = ["recognize", DEMO / "overruled.jpg", tmp_path / "<b>.png", "-g", "arithmetic"]
    result = CliRunner().invoke(cli, [*map(str, arguments), "--report", str(tmp_path / "why.html")])
    page = read((tmp_path / "why.html").read_text("utf-8"))
    assert (result.exit_code, len(page.links), "b" in page.tags) == (2, 1, False)
    assert {"(21-9)×3=36", "(2)-9)×3=36", "Runners-up", "Tree", "error"} <= set(page.texts)


def test_an_evaluation_has_a_gallery(tmp_path):
    rows = [{"file": str(DEMO / "product.jpg"), "label": label} for label in ("12×34=408", "12×34=409")]
    (tmp_path / "labels.jsonl").write_text("\n".join(map(json.dumps, rows)))
    arguments = [
        "evaluate",
        tmp_path / "labels.jsonl",
        "-g",
        "arithmetic",
        "--report",
        tmp_path / "errors.html",
    ]
    assert CliRunner().invoke(cli, list(map(str, arguments))).exit_code == 0
    page = read((tmp_path / "errors.html").read_text("utf-8"))
    assert (page.tags.count("figure"), len(page.links), page.tags.count("polyline")) == (1, 1, 1)


@pytest.mark.parametrize(
    ("pattern", "grammar"),
    [
        ("1+", "arithmetic"),
        ("", "arithmetic"),
        ([[[0, 0], [0, 30]], [[20, 0], [20, 30]]], "number"),
        ([[]], "number"),
        (patrec.Lattice.from_probs([[0.6, 0.4]], "12"), "number"),
        (Tree({"+": 0.4, "t": 0.6}, ["x", "1"]), "expression-tree"),
        (networkx.path_graph(3), patrec.Grammar.from_text('%kind graph\nS -> "edge"(a b) "edge"(b c)')),
        ("abc", patrec.Grammar.from_text("S -> a B c\na B -> a b")),
    ],
)
def test_every_kind_of_result_shows_in_a_notebook(pattern, grammar):
    result = patrec.recognize(pattern, grammar)
    assert result.verdict in read(result._repr_html_()).texts
    assert "figure" in read(patrec.evaluate([(pattern, "wrong")], grammar)._repr_html_()).tags


def test_text_stays_text():
    grammars = {
        HOSTILE: patrec.Grammar([Rule("S", [HOSTILE])]),
        "other": patrec.Grammar([Rule("S", [HOSTILE])]),
    }
    assert HOSTILE in read(patrec.recognize([HOSTILE], grammars)._repr_html_()).texts
    assert HOSTILE in read(patrec.evaluate([([HOSTILE], "other")], grammars)._repr_html_()).texts


def test_trees_and_refused_graphs_are_shown_as_they_are_written():
    deep = Tree("x", [])
    for _ in range(1100):
        deep = Tree("+", [deep, "x"])
    assert "(+ (+ (+ " in picture(patrec.recognize(deep, "expression-tree"))
    path = patrec.Grammar.from_text('%kind graph\nS -> "edge"(a b)')
    assert "(1 2)" in picture(patrec.recognize(networkx.cycle_graph(3), path))


def test_ink_is_drawn_alike_wherever_it_lies_and_however_it_is_sampled():
    strokes = [np.linspace([0, 0], [0, 32], 5000), np.linspace([16, 0], [16, 32], 5000)]
    near, far = (
        picture(patrec.recognize([one / 64 + offset for one in strokes], "number")) for offset in (0, 2**24)
    )
    assert re.findall('viewBox="[^"]*', near) == re.findall('viewBox="[^"]*', far)
    assert len(far) < 10_000


def test_a_character_shows_its_pieces_and_components():
    tree = {"children": [{"element": "bar", "children": [0]}, {"element": HOSTILE, "children": [1]}]}
    strokes = [[(0, 0), (8, 0)], [(4, 0), (4, 9)]]
    result = patrec.recognize(strokes, model=patrec.train([Example(strokes, "T", extras={"tree": tree})]))
    assert {"Components", "bar", HOSTILE} <= set(read(result._repr_html_()).texts)
    tags = read(picture(result)).tags
    assert (tags.count("title"), "text" in tags) == (
        sum(bool(one.strokes) for one in result.primitives),
        False,
    )


def test_scores_are_drawn_as_bars():
    frames = patrec.Lattice.from_ctc([[0.1, 0.5, 0.4], [0.8, 0.1, 0.1], [0.1, 0.2, 0.7]], ["", "O", "0"])
    page = read(picture(patrec.recognize(frames, "number")))
    assert (page.tags.count("rect"), page.texts) == (2, ["O0", "0", "0"])


def test_many_classes_without_a_mistake_still_have_a_matrix():
    letters = [chr(0x4E00 + number) for number in range(500)]
    page = read(patrec.evaluate([(one, one) for one in letters], anything(letters))._repr_html_())
    assert 40 * 40 < page.tags.count("td") < 2000


def test_several_figures_are_numbered():
    page = Image.new("L", (300, 120), 255)
    ImageDraw.Draw(page).ellipse((10, 10, 110, 110), 0)
    ImageDraw.Draw(page).rectangle((170, 30, 270, 90), 0)
    texts = read(patrec.recognize(page, model="outline")._repr_html_()).texts
    assert {"1", "2", "Figure 2", "circle", "rectangle"} <= set(texts)


def test_the_example_writes_both_pages(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(Path(__file__).parents[2] / "examples" / "see_why.py")
    assert "accuracy 66.7%" in capsys.readouterr().out
    assert "(12+7)=19" in read(Path("why.html").read_text("utf-8")).texts
    assert read(Path("errors.html").read_text("utf-8")).tags.count("figure") == 1
