import math
import pickle
import random
from importlib.resources import files

import numpy as np
import pytest
from PIL import Image, ImageDraw
from pytest import approx  # noqa: PT013

import patrec
from patrec import Grammar, Lattice
from patrec_base import InputError
from tests.syntax import naive

PRODUCT = files("patrec") / "demo" / "product.jpg"


def rows(*choices):
    alphabet = sorted({symbol for row in choices for symbol in row})
    return Lattice.from_probs([[row.get(symbol, 0) for symbol in alphabet] for row in choices], alphabet)


def test_the_grammar_overrules_the_detector_and_says_so():
    result = patrec.recognize(
        rows({"1": 1}, {"4": 0.7, "+": 0.2, "-": 0.1}, {"(": 1}, {"2": 1}, {")": 1}), "arithmetic"
    )
    assert (result.verdict, result.label, result.text, result.detected) == (
        "accepted",
        "arithmetic",
        "1+(2)",
        "14(2)",
    )
    assert (result.confidence, result.logp) == approx((2 / 3, math.log(0.2)))
    second = result.primitives[1]
    assert (second.symbol, second.place, second.probability, second.detected) == (
        "+",
        (1, 2),
        approx(0.2),
        "4",
    )
    assert result.tree.data == "line"


def test_a_forced_reading_is_refused_with_its_best_guess_and_the_place():
    lattice = rows({"1": 1}, {"+": 1}, {"×": 1 - 1e-4, "8": 1e-4}, {"2": 1})
    result = patrec.recognize(lattice, "arithmetic")
    assert (bool(result), result.text, result.place) == (False, "1+82", (2, 3))
    assert 'unexpected "×"' in result.reason
    assert patrec.recognize(lattice, "arithmetic", reject=False).verdict == "accepted"


@pytest.mark.parametrize(("x", "place"), [("1 +×2", (3, 4)), (["1", "+", "×", "2"], (2, 3))])
def test_where_nothing_fits_the_input_itself_is_the_best_guess(x, place):
    result = patrec.recognize(x, "arithmetic", reject=False)
    assert (result.verdict, result.text, result.place, result.tree) == ("rejected", "1+×2", place, None)


@pytest.mark.parametrize("seed", range(40))
def test_confidence_is_the_share_of_the_winning_reading_or_class(seed):
    rng = random.Random(seed)
    (first, one), (second, other) = naive.plain_grammar(rng), naive.plain_grammar(rng)
    lattice, arcs = naive.random_lattice(rng)

    def mass(twin, only=None):
        return sum(
            math.exp(score) * twin.total(string)
            for string, score in naive.spelled(arcs)
            if only in (None, string)
        )

    result = patrec.recognize(lattice, first, reject=False)
    assert result.confidence == approx(mass(one) and mass(one, result.text) / mass(one), abs=1e-4)
    masses = {"first": mass(one), "second": mass(other)}
    result = patrec.recognize(lattice, {"first": first, "second": second}, reject=False)
    if any(masses.values()):
        assert result.label == max(masses, key=masses.get)
        assert result.confidence == approx(masses[result.label] / sum(masses.values()), abs=1e-4)


def test_checks_cycles_and_type_1_have_a_confidence_too():
    digits = rows({"1": 0.5, "2": 0.5}, {"8": 0.6, "6": 0.2, "0": 0.2})
    checked = patrec.recognize(digits, Grammar.from_text("%check luhn\nS -> /[0-9]+/"))
    assert (checked.text, checked.confidence) == ("18", approx(0.75))
    assert patrec.recognize(digits, Grammar.from_text("S -> S | /[12]8/")).confidence == approx(0.5)
    doubled = patrec.recognize(rows({"a": 0.5, "b": 0.5}, {"a": 0.8, "b": 0.2}), "copy")
    assert (doubled.text, doubled.confidence, doubled.tree) == ("aa", approx(0.8), None)


@pytest.mark.parametrize("sure", [0.7, 0.9])
def test_confidence_under_a_check_digit_counts_the_many_unlikely_rivals(sure):
    truth = [int(digit) for digit in "79927398713"]
    matrix = np.where(np.eye(10)[truth], sure, (1 - sure) / 9)
    remainders = np.eye(10)[0]
    for place, row in enumerate(matrix[::-1]):
        added = [sum(divmod(digit * (1 + place % 2), 10)) for digit in range(10)]
        remainders = sum(share * np.roll(remainders, value) for share, value in zip(row, added, strict=True))
    grammar = Grammar.from_text("%check luhn\nS -> /[0-9]{11}/")
    result = patrec.recognize(Lattice.from_probs(matrix, range(10)), grammar)
    assert result.confidence == approx(sure**11 / remainders[0], abs=0.06)


def test_a_checked_class_competes_with_all_its_readings():
    grammars = {
        "checked": Grammar.from_text("%check luhn\nS -> /[0-9]{4}/"),
        "round": Grammar.from_regex(r"\d\d00"),
    }
    result = patrec.recognize(Lattice.from_probs(np.full((4, 10), 0.1), range(10)), grammars)
    assert (result.label, result.confidence) == ("checked", approx(10 / 11, abs=0.05))


def test_the_rotations_of_a_closed_pattern_are_one_reading():
    ring = Grammar.from_text("%closed\nS -> /[ab]+/")
    assert [patrec.recognize(list(x), ring).confidence for x in ("aabb", "abab")] == approx([1, 1])
    assert patrec.recognize(rows({"a": 0.7, "b": 0.3}, {"a": 0.4, "b": 0.6}), ring).confidence == approx(0.54)


def test_classes_take_the_names_of_their_grammars():
    assert [
        patrec.recognize(text, ["date", "time", "anbn"]).label for text in ("1/2/2024", "12:30", "ab", "?")
    ] == ["date", "time", "anbn", None]
    assert patrec.recognize("b", [Grammar.from_text("S -> a"), Grammar.from_text("S -> b")]).label == "S 2"


@pytest.mark.parametrize(
    "opened", [str, lambda path: path, Image.open, lambda path: np.asarray(Image.open(path))]
)
def test_an_image_in_any_form(opened):
    result = patrec.recognize(opened(PRODUCT), "arithmetic")
    assert (result.verdict, result.text) == ("accepted", "12×34=408")
    lefts = [found.place[0] for found in result.primitives]
    assert lefts == sorted(lefts)


def test_without_a_grammar_the_detector_reads_alone():
    result = patrec.recognize(PRODUCT)
    assert (result.verdict, result.label, result.text) == ("accepted", None, "12×34=408")
    with pytest.raises(InputError, match="needs a grammar"):
        patrec.recognize("1+2")


def test_a_blank_page_is_rejected():
    result = patrec.recognize(Image.new("L", (200, 80), "white"), "arithmetic")
    assert (result.verdict, result.text) == ("rejected", "")
    assert "no ink was found" in result.reason


def test_marks_that_are_no_symbols_are_refused_even_if_their_best_reading_fits():
    page = Image.new("L", (300, 100), "white")
    ImageDraw.Draw(page).text((20, 20), "MAKE", "black", font_size=48)
    result = patrec.recognize(page)
    assert (result.verdict, result.reason) == ("rejected", "a mark looks like none of the model's symbols")
    assert patrec.recognize(page, reject=False).verdict == "accepted"


def test_a_detector_that_only_guesses_is_refused():
    class Guesser:
        classes_ = np.arange(4)

        def predict_proba(self, rows):
            return np.full((len(rows), 4), 0.25)

    page = Image.new("L", (300, 100), "white")
    ImageDraw.Draw(page).text((20, 20), "2 0 3", "black", font_size=48)
    result = patrec.recognize(page, model=Guesser())
    assert (result.verdict, result.confidence) == ("rejected", approx(4**-3, rel=0.5))
    assert "too unsure" in result.reason


def test_a_primitive_that_the_detector_never_emits_is_named():
    with pytest.raises(InputError, match='never reads "INV"'):
        patrec.recognize(PRODUCT, Grammar.from_text('S -> "INV" /[0-9]+/'))
    with pytest.warns(UserWarning, match=r'never reads "\*"'):
        result = patrec.recognize(PRODUCT, Grammar.from_text('S -> /[0-9]+/ (("*" | "=") /[0-9]+/)*'))
    assert 'unexpected "×"' in result.reason


def test_a_missing_image_or_grammar_is_an_error_and_never_text():
    with pytest.raises(FileNotFoundError):
        patrec.recognize("missing.PNG", "arithmetic")
    with pytest.raises(InputError, match="did you mean `arithmetic`"):
        patrec.recognize("1", "aritmetic")


@pytest.mark.parametrize("x", ["sum.PNG", ["a.png", "b.png"]])
def test_names_of_files_that_were_taken_as_text_get_a_hint(x):
    recognizer = patrec.Recognizer("arithmetic")
    assert "give a file as a `Path`" in recognizer(x).reason
    assert "Path" not in recognizer("1+").reason


def test_the_chart_gives_the_same_confidence_where_the_automaton_declines(monkeypatch):
    lattice = rows({"1": 0.6, "7": 0.4}, {"+": 0.9, "4": 0.1}, {"2": 1.0})
    monkeypatch.setattr("patrec.recognition.confidence.lattice_total", lambda *_: None)
    assert patrec.recognize(lattice, "arithmetic").confidence == approx(0.54)


def test_evaluation_by_reading_and_by_class(tmp_path):
    table = tmp_path / "labels.csv"
    table.write_text("text,label\n12:30,time\n1/2/2024,date\n3/4/2020,time\n99,date\n")
    by_class = patrec.evaluate(table, ["date", "time"])
    assert (by_class.count, by_class.accuracy, by_class.rejected) == (4, 0.5, 0.25)
    table.write_text(
        f"file,label\n{PRODUCT},12×34=408\n{PRODUCT},12×34=409\nmissing.png,1\n", encoding="utf-8"
    )
    outcomes = patrec.evaluate(table, "arithmetic").outcomes
    assert [(one.verdict, one.correct) for one in outcomes] == [
        ("accepted", True),
        ("accepted", False),
        ("error", False),
    ]


def test_a_label_that_is_a_primitive_stays_whole(tmp_path):
    (table := tmp_path / "labels.csv").write_text("text,label\nalpha,alpha\nab,ab\n")
    assert patrec.evaluate(table, Grammar.from_text('S -> "alpha" | "a" "b"')).accuracy == 1


def test_a_ring_from_another_start_is_not_overruled():
    ring = Grammar.from_text('%closed\nS -> "a" "b" "c"')
    result = patrec.recognize(rows({"b": 1}, {"c": 1}, {"a": 1}), ring)
    assert (result.text, result.detected) == ("abc", "abc")
    assert (
        patrec.recognize(rows({"b": 1}), {"one": ring, "two": ring}).reason
        == "it reads `b`, which no grammar describes"
    )


def test_a_lattice_without_a_grammar_gives_the_detectors_own_reading():
    result = patrec.recognize(patrec.Lattice.from_probs([[0.9, 0.1], [0.2, 0.8]], "ab"))
    assert (result.verdict, result.text, result.label) == ("accepted", "ab", None)


def test_a_recogniser_survives_pickling():
    assert pickle.loads(pickle.dumps(patrec.Recognizer("arithmetic")))("1+2").label == "arithmetic"


def test_an_array_of_labels_is_a_list_of_symbols():
    assert patrec.recognize(np.array(["1", "+", "2"]), "arithmetic").text == "1+2"


@pytest.mark.parametrize("grammar", [3, [None], b"date", [["date"]]])
def test_what_is_no_grammar_is_refused(grammar):
    with pytest.raises(patrec.InputError, match="a path or a library name"):
        patrec.recognize("1", grammar)
