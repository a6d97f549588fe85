import subprocess
import sys
from importlib.resources import files

import numpy as np
import pytest
from PIL import Image, ImageDraw
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from patrec.images import FEATURES, find_line, segment
from patrec.models import Reader, load
from patrec_base import InputError, PatrecError
from tests.images.pages import printed, read


@pytest.fixture(scope="module")
def like_mnist():
    """Rows of 28 × 28 pixels from 0 to 1, and integer classes."""
    digits, rows = np.repeat(np.arange(10), 4), []
    for digit, size in zip(digits, [24, 32, 48, 70] * 10, strict=True):
        segments = segment(find_line(printed(str(digit), size)))
        rows.append(FEATURES["pixels"](segments, segments.members.sum(axis=1).argmax(keepdims=True))[0])
    return np.array(rows), digits


@pytest.mark.parametrize("ink", [1, 255])
def test_a_pipeline_fitted_on_digits_alone_plugs_in(like_mnist, ink):
    rows, digits = like_mnist
    pipeline = make_pipeline(PCA(12), StandardScaler(), LogisticRegression()).fit(ink * rows, digits)
    reader = Reader(pipeline)
    page = printed("40917 3862")
    ImageDraw.Draw(page).circle((165, 50), 2, "black")
    assert reader.alphabet == tuple("0123456789")
    assert read(page, reader) == "409173862"


@pytest.mark.parametrize(("paper", "ink"), [(255, 0), (1, 0), (-1, 1)])
def test_other_shades_are_found_and_saved(like_mnist, tmp_path, paper, ink):
    rows, digits = like_mnist
    pipeline = make_pipeline(PCA(12), StandardScaler(), LogisticRegression())
    Reader(pipeline.fit(paper + (ink - paper) * rows, digits)).save(tmp_path / "m.patrec")
    assert read(printed("40917 3862"), load(tmp_path / "m.patrec")) == "409173862"


def test_a_detector_of_small_filled_images_plugs_in():
    reader = Reader(KNeighborsClassifier().fit(*load_digits(return_X_y=True)))
    assert read(printed("0 2 3 5 7"), reader) == "02357"


def test_an_undecided_detector_has_not_found_its_ink(like_mnist):
    rows, digits = like_mnist
    # It is sure of itself, and wrong about three digits.
    detector = LogisticRegression().fit(255 * rows, np.array([1, 2, 0, *range(3, 10)])[digits])
    lattice = Reader(detector).lattice(printed("4"))
    assert lattice.logps[lattice.best_path()].sum() > np.log(0.5)


def test_a_detector_of_signs_alone_plugs_in():
    detector = Constant([0, 1])
    detector.classes_ = ("-", "+")
    assert read(printed("+"), Reader(detector)) == "+"


def test_the_side_of_the_images_follows_the_detector():
    x, y = load_digits(return_X_y=True)
    seen = []

    class Recorder(LogisticRegression):
        def predict_proba(self, X):
            seen.append(X)
            return super().predict_proba(X)

    Reader(Recorder(solver="newton-cg").fit(x[:200], y[:200]), ink=16).lattice(printed("10"))
    assert seen[0].shape[1] == 64
    assert 8 < seen[0].max() <= 16


class Constant:
    classes_ = ("yes", "no")

    def __init__(self, answer):
        self.answer = answer

    def predict_proba(self, rows):
        return [self.answer] * len(rows)


def test_any_object_with_the_two_members_plugs_in_but_is_not_saved(tmp_path):
    reader = Reader(Constant([0, 1]), ink=1)
    assert read(printed("1 1"), reader) == "nono"
    with pytest.raises(PatrecError, match="Constant"):
        reader.save(tmp_path / "m.patrec")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Reader(LogisticRegression()), "must be fitted"),
        (lambda: Reader(Constant([0, 1])), "ink=255"),
        (lambda: Reader(Constant([0, 1]), ink=0), "paper=255"),
        (lambda: Reader(Constant([0, 1]), "edges"), "choose from"),
        (lambda: Reader(LogisticRegression().fit(np.eye(2), [0, 1])), "square"),
        (lambda: Reader(Constant([1]), ink=1).lattice(printed("1")), "each row and class"),
        (lambda: Reader(Constant([np.nan, 1]), ink=1).lattice(printed("1")), "finite"),
    ],
)
def test_an_unusable_detector_is_explained(make, message):
    with pytest.raises(InputError, match=message):
        make()


def test_the_shipped_model_is_small_and_knows_its_alphabet():
    assert sorted(load("handwriting").alphabet) == sorted("0123456789+-×÷/=().,:")
    assert len(files("patrec.models").joinpath("handwriting.patrec").read_bytes()) < 3_000_000


@pytest.mark.parametrize("text", ["0123456789", "12:30", "3/4/2021", "1,250.75", "-(6+1)=-7"])
def test_the_shipped_model_reads_print(text):
    assert read(printed(text)) == text


def scribble():
    page = Image.new("L", (200, 110), "white")
    ImageDraw.Draw(page).line(np.random.default_rng(0).uniform(20, 90, 40).tolist(), "black", 3)
    return page


@pytest.mark.parametrize("image", [printed("hello"), printed("2+k=5"), printed("MEN"), scribble()])
def test_letters_and_scribbles_are_improbable(image):
    lattice = load("handwriting").lattice(image)
    assert lattice.logps[lattice.best_path()].min() < np.log(0.05)


def test_only_small_marks_can_be_skipped():
    lattice = load("handwriting").lattice(printed("81.5"))
    left, top, right, bottom = lattice.places[lattice.labels < 0].T
    assert 0 < np.maximum(right - left, bottom - top).max() < 18


def test_reading_imports_nothing_heavy(tmp_path, monkeypatch):
    monkeypatch.delenv("PATREC_KERNELS", raising=False)
    printed("1+2").save(tmp_path / "sum.png")
    script = "import sys, patrec.models as m; m.load('handwriting').lattice(sys.argv[1]); print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", script, tmp_path / "sum.png"], capture_output=True, check=True
    )
    assert not {b"numba", b"scipy", b"skimage", b"sklearn", b"torch"} & set(done.stdout.split())


def test_a_long_scrawl_gives_a_lean_lattice():
    page = Image.new("L", (1200, 60), "white")
    ImageDraw.Draw(page).line([(x, 15 + 30 * (x // 9 % 2)) for x in range(20, 1180, 9)], "black", 3)
    assert len(load("handwriting").lattice(page).labels) <= 6000
