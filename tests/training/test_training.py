import subprocess
import sys
from collections import Counter

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image, ImageOps
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from patrec.cli.train import command
from patrec.datasets import Example
from patrec.images import find_line, segment
from patrec.images.pixels.blobs import find_blobs
from patrec.models import NOT_A_SYMBOL, SPECK, load
from patrec.training import EM, compose, photograph, train
from patrec.training.images.glyphs import SymbolSet, cut_out
from patrec.training.images.harvest import label_segments
from patrec_base import InputError
from tests.images.pages import printed, read


def symbol(character, size=48):
    """A symbol that fills its image, as in most data sets."""
    image = ImageOps.invert(printed(character, size, mode="L"))
    return np.pad(image.crop(image.getbbox()), 1)


EXAMPLES = [Example(symbol(label, size), label, label) for label in "047+=." for size in (36, 48, 64)]


@pytest.fixture
def folder(tmp_path):
    for number, example in enumerate(EXAMPLES[:9]):
        (tmp_path / "data" / example.label).mkdir(parents=True, exist_ok=True)
        Image.fromarray(255 - example.pattern).save(tmp_path / "data" / example.label / f"{number}.png")
    return tmp_path / "data"


@pytest.mark.parametrize(
    ("detector", "options"),
    [
        ("bayes", {}),
        ("knn", {}),
        ("svm-linear", {}),
        ("mlp", {}),
        ("cnn", {"channels": (8, 12, 16), "dense": 48, "epochs": 6, "batch_size": 32}),
        (make_pipeline(StandardScaler(), LogisticRegression()), {}),
    ],
)
def test_each_detector_learns_to_read_lines_from_symbols(detector, options, tmp_path):
    if detector == "cnn":
        pytest.importorskip("torch")
    train(EXAMPLES, reader=True, detector=detector, options=options, lines=150).save(tmp_path / "m.patrec")
    model = load(tmp_path / "m.patrec")
    assert sorted(model.alphabet) == sorted("047+=.")
    assert read(printed("70+0.7=40", 56), model) == "70+0.7=40"


def test_the_command_trains_by_default_without_torch(folder, tmp_path):
    script = "import sys, patrec.cli.train as t; t.command(standalone_mode=False); print(*sys.modules)"
    arguments = [folder, "-o", tmp_path / "m.patrec", "--reader", "--lines", "60"]
    done = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, check=True)
    assert b"torch" not in done.stdout.split()
    assert not done.stderr
    assert read(printed("4070"), load(tmp_path / "m.patrec")) == "4070"


def test_the_seed_and_the_options_decide_the_model(folder, tmp_path):
    def trained(*more):
        arguments = [
            str(folder),
            "-o",
            str(tmp_path / "m"),
            "--reader",
            "--lines",
            "15",
            "--option",
            "epochs=3",
        ]
        assert CliRunner().invoke(command, [*arguments, *more]).exit_code == 0
        return (tmp_path / "m").read_bytes()

    assert trained() == trained("--seed", "0")
    assert len({trained(), trained("--seed", "1"), trained("--option", "hidden=8,8")}) == 3


@pytest.mark.parametrize(
    ("data", "settings", "message"),
    [
        (EXAMPLES, {"reader": False, "lines": 5}, "--reader"),
        (EXAMPLES, {"detector": "knm"}, "knn"),
        (EXAMPLES, {"detector": StandardScaler()}, "predict_proba"),
        (EXAMPLES, {"detector": LogisticRegression(), "options": {"C": 2}}, "name"),
        (EXAMPLES, {"detector": LogisticRegression}, r"LogisticRegression\(\)"),
        (EXAMPLES, {"detector": load("handwriting").detector}, "model=detector"),
        (EXAMPLES, {"seed": -1}, "seed"),
        ([Example("abc", "a", "row 1")], {}, "row 1 is text"),
        ([Example(np.zeros((9, 9)), "a", "blank")], {}, "no ink"),
        ([*EXAMPLES, Example(np.zeros((9, 9)), "a", "blank")], {}, "no ink .* 'a'"),
    ],
)
def test_what_cannot_be_learned_is_explained(data, settings, message):
    with pytest.raises(InputError, match=message):
        train(data, **{"reader": True} | settings)


def test_a_symbol_is_cut_out_of_either_polarity_and_of_a_flat_row():
    square = np.asarray(ImageOps.pad(Image.fromarray(symbol("4")), (40, 40)))
    forms = [cut_out(Example(pattern, "4", "")) for pattern in (square, 255 - square, square.ravel() / 255)]
    assert all(np.abs(np.subtract(form, forms[0], dtype=int)).max() < 8 for form in forms)


def test_signs_without_a_margin_take_the_paper_of_their_data_set():
    bar, gap = np.full((5, 30), 255, np.uint8), np.zeros((6, 30), np.uint8)
    symbols = SymbolSet([*EXAMPLES, Example(np.vstack([bar, gap, bar]), "eq", ""), Example(bar, "minus", "")])
    rng = np.random.default_rng(0)
    assert [find_blobs(symbols.draw(label, rng).ink > 0.5).count for label in ("eq", "minus")] == [2, 1]


def test_a_point_is_drawn_small_and_low_whatever_its_name():
    symbols = SymbolSet([Example(np.pad(np.ones((24, 24)), 2), "dot", ""), EXAMPLES[0]])
    dot, nought = (symbols.draw(label, np.random.default_rng(0)) for label in ("dot", "0"))
    assert len(dot.ink) < EM / 3 < EM / 2 < dot.top
    assert len(nought.ink) > 0.8 * EM


@pytest.mark.parametrize(("gap", "blobs"), [(0.3, 3), (-0.05, 1)])
def test_gaps_decide_whether_glyphs_touch(gap, blobs):
    rng = np.random.default_rng(0)
    line = compose([SymbolSet(EXAMPLES).draw("0", rng) for _ in range(3)], [gap] * 3, 0, rng)
    assert segment(find_line(line.image)).blobs.count == blobs


@pytest.mark.parametrize("seed", range(4))
def test_each_symbol_has_one_right_cut_and_the_rest_are_wrong(seed):
    rng, symbols = np.random.default_rng(seed), SymbolSet(EXAMPLES)
    line = photograph(compose([symbols.draw(label, rng) for label in "40=7.0"], [0.15] * 6, 0, rng), rng)
    labels = label_segments(segment(find_line(line.image)), line).values()
    assert "".join(label for label in labels if label not in (NOT_A_SYMBOL, SPECK)) == "40=7.0"
    assert Counter(labels)[NOT_A_SYMBOL] > 6
