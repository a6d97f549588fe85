"""One file in a kind's folder is a method, with no other edit."""

import importlib
import sys

import networkx
import pytest
from click.testing import CliRunner

import patrec
from patrec.cli import cli
from patrec_base import InputError
from patrec_syntax import Grammar, infer
from patrec_syntax.inference import methods

SUCCESSORS = '''
"""The successor method (Richetin and Vernadat): a symbol may follow another if it does so in some sample."""

from collections import Counter
from itertools import pairwise

from patrec_syntax import Grammar, Nonterminal, Primitive, Rule
from patrec_syntax.inference.task import whole_number


def learn(task, *, least=1):
    pairs = Counter(pair for string in task.positives for pair in pairwise([None, *string, None]))
    totals = Counter(before for before, _ in pairs.elements())
    rules = [
        Rule(_after(before), [Primitive(symbol), _after(symbol)] if symbol else [], count / totals[before])
        for (before, symbol), count in pairs.items()
        if count >= whole_number("least", least)
    ]
    return Grammar(rules, "S", comment=f"Learned from {task} by successors.")


def _after(symbol):
    return Nonterminal(f"after {symbol}" if symbol else "S")
'''
FIXED = """
from patrec_syntax import Grammar


def learn(task):
    return Grammar.from_text({!r})
"""


@pytest.fixture
def add(tmp_path, monkeypatch):
    """Puts a file where the folder of a kind will list it."""
    added = []

    def add_file(folder, name, text):
        package = importlib.import_module(f"patrec_syntax.inference.{folder}")
        monkeypatch.setattr(package, "__path__", [*package.__path__, str(tmp_path)])
        (tmp_path / f"{name}.py").write_text(text)
        importlib.invalidate_caches()
        added.append(f"{package.__name__}.{name}")

    yield add_file
    for module in added:
        sys.modules.pop(module, None)


def test_infer_finds_it_and_sees_to_options_negatives_and_smoothing(add):
    add("strings", "next_symbol", SUCCESSORS)
    assert "next-symbol" in methods()
    grammar = infer(["ab", "abab", "abb"], method="Next Symbol", least=1)
    assert [bool(grammar.parse(text)) for text in ("ababbb", "ba")] == [True, False]
    assert infer(["ab"], method="next-symbol", smooth=True).parse("ba")
    with pytest.raises(InputError, match="accepts the negative sample `a b a b a b`"):
        infer(["ab", "abab"], ["ababab"], "next-symbol")
    with pytest.raises(InputError, match="its options are least"):
        infer(["ab"], method="next-symbol", k=2)


def test_the_commands_find_it(add, tmp_path, monkeypatch):
    add("strings", "next_symbol", SUCCESSORS)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "samples.txt").write_text("ab\nabab\n")
    (tmp_path / "data.tsv").write_text("text\tlabel\nab\tx\nabab\tx\naabb\ty\naaab\ty\n")
    learned = CliRunner().invoke(cli, "infer samples.txt --method next-symbol --option least=1")
    assert learned.output.startswith("# Learned from 2 samples by successors.")
    trained = CliRunner().invoke(cli, "train data.tsv -o model.patrec --method next-symbol")
    assert trained.exit_code == 0, trained.output
    model = patrec.load("model.patrec")
    assert [model.classify(text).label for text in ("ababab", "aaabbb")] == ["x", "y"]


def test_train_gives_the_other_classes_to_a_method_that_needs_negatives(add):
    add("strings", "next_symbol", SUCCESSORS + "NEEDS_NEGATIVES = True")
    model = patrec.train({"x": ["ab", "abab"], "y": ["c"]}, method="next-symbol")
    assert model.grammars["x"].comment == "Learned from 2 positive and 1 negative samples by successors."


@pytest.mark.parametrize(
    ("folder", "text", "sample"),
    [
        ("trees", '%kind tree\nT -> "f"("x")', "(f x)"),
        ("graphs", '%kind graph\nG -> "edge"(a b)', networkx.path_graph(2)),
    ],
)
def test_so_too_for_trees_and_graphs(add, folder, text, sample):
    add(folder, "fixed", FIXED.format(text))
    assert infer([sample], method="fixed") == Grammar.from_text(text)


def test_a_function_will_do_in_place_of_a_file():
    namespace = {}
    exec(SUCCESSORS, namespace)
    assert infer(["ab"], method=namespace["learn"], smooth=True).parse("ba")
    model = patrec.train({"x": ["ab", "abab"], "y": ["aabb", "aaab"]}, method=namespace["learn"])
    assert model.classify("ababab").label == "x"
    with pytest.raises(InputError, match="must return a Grammar"):
        infer(["ab"], method=lambda task: None)
