import pickle
import random
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import patrec
from patrec.classes.strings.matcher import StringMatcher
from patrec.classes.strings.scorers import score_of
from patrec.models.archive import read_archive, write_archive
from patrec_base import InputError
from patrec_syntax import Grammar, Lattice
from patrec_syntax.inference import methods

TOY = {"alternating": ["ab", "abab", "ababab", "abababab"], "runs": ["aabb", "aaab", "abbb", "aaabbc"]}


@cache
def toy(method="auto"):
    return patrec.train(TOY, method=method)


def accuracy(model, pairs):
    return np.mean([model.classify(text, reject=False).label == label for text, label in pairs])


def noisy_copies(shapes, count, seed):
    draw = random.Random(seed)

    def copy(text):
        return "".join(
            draw.choice(["", draw.choice("abcd"), name * 2]) if draw.random() < 0.2 else name for name in text
        )

    return [(copy(draw.choice(own)), label) for label, own in shapes.items() for _ in range(count)]


def random_texts(count, low, high, seed, alphabet="ab"):
    draw = random.Random(seed)
    return ["".join(draw.choices(alphabet, k=draw.randint(low, high))) for _ in range(count)]


@pytest.mark.parametrize("method", ["auto", "canonical", "left-to-right", "ecgi", "edsm", "discriminative"])
def test_scores_are_those_of_parsing_also_after_saving(method, tmp_path):
    model = toy(method)
    model.save(tmp_path / "toy.patrec")
    loaded = patrec.load(tmp_path / "toy.patrec")
    for text in ["", "c", "abab", "bbaac"]:
        parsed = {name: score_of(one.parse(text, edits=one.edits)) for name, one in loaded.grammars.items()}
        assert model.scores(text) == loaded.scores(text) == pytest.approx(parsed)
    for text in ["ax", "xyz"]:
        assert np.isfinite(list(loaded.scores(text).values())).all()
        assert loaded.scores(Lattice.from_symbols(text)) == pytest.approx(loaded.scores(text))
    assert pickle.loads(pickle.dumps(loaded)).scores("ab") == loaded.scores("ab")


@pytest.mark.parametrize("method", sorted(set(methods()) - {"auto", "inside-outside", "treebank"}))
def test_every_method_gives_finite_scores(method):
    model = patrec.train({"x": ["ab", "ab"], "y": ["cc"]}, method=method, effort=0.01)
    assert [model.classify(text).label for text in ("ab", "cc")] == ["x", "y"]
    assert all(np.isfinite(list(model.scores(text).values())).all() for text in ("", "ca", "az"))


def test_one_string_is_enough_and_a_new_symbol_is_survived():
    model = patrec.train([("abab", "only")])
    assert np.isfinite(model.scores("ac")["only"])
    assert model.classify("ac").label == "only"


def test_empty_strings_are_patterns():
    model = patrec.train([("", "none"), ("a", "some"), ("aa", "some"), ("ab", "some")], effort=0.01)
    assert [model.classify(text).label for text in ("", "ab")] == ["none", "some"]
    assert patrec.train([("", "x"), ("", "y"), ("", "y")]).classify("").label == "y"


def test_the_model_remembers_how_text_is_cut(tmp_path):
    patrec.train({"en": ["the cat", "the dog"], "fr": ["le chat", "le chien"]}).save(tmp_path / "m.patrec")
    result = patrec.load(tmp_path / "m.patrec").classify(" le  chat")
    assert (result.label, result.text) == ("fr", "le chat")
    assert [found.place for found in result.primitives] == [(1, 3), (5, 9)]
    assert toy().scores("a b ab") == toy().scores(["a", "b", "a", "b"]) == toy().scores("abab")
    assert patrec.train({"x": [[10, 2], [10]], "y": [[1, 0, 2], [1]]}).classify("10 2").label == "x"


def test_a_lattice_is_read_by_the_winning_grammar():
    unsure = Lattice.from_probs([[1, 0], [0.55, 0.45], [1, 0], [0, 1], [1, 0], [0, 1]], "ab")
    result = toy().classify(unsure)
    assert (result.label, result.text, result.detected) == ("alternating", "ababab", "aaabab")
    assert (result.primitives[1].probability, result.primitives[1].detected) == (pytest.approx(0.45), "a")


def test_written_grammars_of_any_type_take_a_place():
    model = toy().with_grammars(
        {
            "runs": Grammar.from_text("S -> a b c | a S B c \n c B -> B c \n b B -> b b"),
            "call": Grammar.from_text('S -> "sin" "(" /[0-9]+/ ")"'),
            "cyclic": Grammar.from_text("S -> T | c c \n T -> S"),
        }
    )
    texts = "aabbcc", "sin(12)", "cc", "abab"
    assert [model.classify(text).label for text in texts] == ["runs", "call", "cyclic", "alternating"]
    assert model.scores("aabb")["runs"] == -np.inf
    with pytest.raises(InputError, match="is of trees"):
        toy().with_grammars({"runs": Grammar.from_text('%kind tree\nS -> "x"')})


def test_an_edited_file_changes_the_scores(tmp_path):
    model = toy("canonical")
    path = model.export(tmp_path)[1]
    path.write_text(path.read_text() + 'S -> "b" "a" "b" "a"\n')
    assert model.with_grammars(tmp_path).scores("baba") == model.scores("baba") | {"runs": 0.0}


def test_auto_finds_prototypes():
    shapes = {label: random_texts(3, 14, 14, seed, "abcd") for seed, label in enumerate("xyz")}
    model = patrec.train(noisy_copies(shapes, 20, 0), effort=0.05)
    assert accuracy(model, noisy_copies(shapes, 40, 1)) >= 0.95


def test_auto_finds_a_regular_language():
    def pairs(*arguments):
        return [(text, "odd" if text.count("a") % 2 else "even") for text in random_texts(*arguments)]

    model = patrec.train(pairs(150, 0, 10, 0), effort=0.2)
    assert model.summary.startswith("edsm")
    assert accuracy(model, pairs(50, 20, 60, 1)) == 1


def test_auto_finds_a_context_free_language():
    def pairs(sizes):
        return [("a" * n + "b" * m, "yes" if n == m else "no") for n in sizes for m in (n - 1, n, n + 1)]

    model = patrec.train(pairs(range(1, 11)), effort=0.3)
    assert model.grammars["yes"].chomsky_type == 2
    assert accuracy(model, pairs([15, 40])) == 1


def test_auto_tells_long_strings_by_their_statistics():
    def pairs(seed):
        texts = zip(random_texts(4, 1500, 1500, seed), random_texts(4, 3000, 3000, seed + 1), strict=True)
        return [
            pair for one, other in texts for pair in [(one.replace("a", "aba")[:3000], "x"), (other, "y")]
        ]

    model = patrec.train(pairs(0))
    assert model.summary.startswith("k-testable")
    assert accuracy(model, pairs(5)) == 1


def test_junk_is_rejected():
    shapes = {"x": ["abcdabcdabcd"], "y": ["ddccbbaaddcc"]}
    model = patrec.train(noisy_copies(shapes, 30, 0), method="left-to-right")
    assert model.classify("abcdabcdabcd")
    assert not model.classify("what is all this?")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"method": "nearest"}, "choose from .*discriminative"),
        ({"options": {"k": 2}}, "`auto` has no option `k`"),
        ({"method": "discriminative", "options": {"k": 2}}, "no option `k`"),
        ({"method": "discriminative", "options": {"margin": -1}}, "`margin` must be"),
    ],
)
def test_bad_choices_are_named(arguments, message):
    with pytest.raises(InputError, match=message):
        patrec.train(TOY, **arguments)


@pytest.mark.parametrize("pattern", [None, 3, b"ab", [[1, 2]], np.zeros((2, 2)), np.array(1)])
def test_other_patterns_are_refused(pattern):
    with pytest.raises(InputError, match="classifies text"):
        toy().classify(pattern)


@pytest.mark.parametrize("method", ["auto", "canonical"])
@pytest.mark.parametrize(
    "damage", [lambda array: array[1:], lambda array: -array, lambda array: array * np.nan]
)
def test_damaged_arrays_never_reach_a_kernel(method, damage):
    matcher = toy(method).matcher
    settings, arrays = matcher.stored()
    for name, array in arrays.items():
        with pytest.raises(InputError, match="damaged"):
            StringMatcher.restored(matcher.grammars, (settings, arrays | {name: damage(array)}))


@pytest.mark.parametrize("method", ["auto", "canonical"])
def test_a_grammar_that_was_edited_inside_the_file_is_heeded(method, tmp_path):
    toy(method).save(path := tmp_path / "m.patrec")
    archive = read_archive(path)
    write_archive(replace(archive, grammars=archive.grammars | {"runs": 'S -> "b" "a" [0.5]'}), path)
    assert patrec.load(path).scores("ba") == pytest.approx(toy(method).scores("ba") | {"runs": np.log(0.5)})


def test_any_weight_that_a_grammar_may_have_can_be_stored(tmp_path):
    heavy = toy().with_grammars({"runs": Grammar.from_text('S -> "a" S [1e20] | "b" [1e-300]')})
    heavy.save(tmp_path / "m.patrec")
    assert patrec.load(tmp_path / "m.patrec").scores("aab")["runs"] == pytest.approx(np.log(1e-260))
