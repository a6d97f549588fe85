"""Recognition from CTC scores: confidence, rejection and the example."""

import runpy
from pathlib import Path

import numpy as np
import pytest

import patrec
from patrec import Grammar, Lattice

LOGITS = 2 * np.random.default_rng(0).normal(size=(5, 5))


@pytest.mark.parametrize(
    ("text", "tolerance"),
    [
        ("S -> /[01]{1,2}[18]/", 1e-9),
        ('S -> "1" S [0.5] | T S [0.2] | "8"\nT -> /[01]/', 1e-9),
        ('S -> "0" S "1" | "8" | "1"', 0.02),
        ("%check luhn\nS -> /[0-9]{2}/", 0.02),
    ],
)
def test_confidence_is_the_readings_share_of_all_alignments(text, tolerance):
    grammar, frames = Grammar.from_text(text), Lattice.from_ctc(LOGITS, "-018x")
    result, plain = patrec.recognize(frames, grammar, reject=False), frames.select(slice(None))
    own = grammar.parse(plain, where=lambda symbols: symbols == result.symbols).total()
    assert result.confidence == pytest.approx(np.exp(own - grammar.parse(plain).total()), abs=tolerance)


def test_classes_are_weighed_by_their_totals():
    grammars = {"zeros": Grammar.from_regex("0+"), "ones": Grammar.from_regex("1+")}
    frames = Lattice.from_ctc(LOGITS, "-018x")
    totals = np.exp([grammar.parse(frames).total() for grammar in grammars.values()])
    assert patrec.recognize(frames, grammars).confidence == pytest.approx(totals.max() / totals.sum())


def test_a_symbol_outside_the_grammar_counts_towards_rejection():
    frames = Lattice.from_ctc([[0, 0, 9], [9, 0, 0]], ["", "1", "x"])
    result = patrec.recognize(frames, Grammar.from_regex("1"))
    assert (result.verdict, result.detected, result.text) == ("rejected", "x", "1")


def test_the_example_runs(capsys):
    runpy.run_path(str(Path(__file__).parents[2] / "examples" / "hold_ocr_to_a_pattern.py"))
    plate, container, other = capsys.readouterr().out.splitlines()
    assert "-> AB100SS" in plate
    assert "-> CSQU3054383" in container
    assert "-> rejected" in other
