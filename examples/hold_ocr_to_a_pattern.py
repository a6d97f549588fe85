"""Hold a CTC network's output to a pattern and a check digit. A few lines stand in for the network."""

import numpy as np

import patrec

ALPHABET = ["", *"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"]


def network(doubts: list[str]) -> np.ndarray:
    """Logits, one row a frame. Each mark gets a frame with its choices, best first, then a blank."""
    logits = np.zeros((2 * len(doubts), len(ALPHABET)))
    logits[1::2, 0] = 12
    for mark, choices in enumerate(doubts):
        for rank, symbol in enumerate(choices):
            logits[2 * mark, ALPHABET.index(symbol)] = 12 - rank
    return logits


plate = patrec.Grammar.from_regex(r"[A-Z]{2}\d{3}[A-Z]{2}")
for marks, grammar in [
    ("A 8B 1 O0 0 5S S", plate),
    ("C 5S Q U 3 O0 5 4 3 38 3", "iso6346"),
    ("H E L L O", plate),
]:
    frames = patrec.Lattice.from_ctc(network(marks.split()), ALPHABET)
    result = patrec.recognize(frames, grammar)
    answer = f"{result.text} ({result.confidence:.0%})" if result else f"rejected: {result.reason}"
    print(f"{result.detected:12} -> {answer}")
