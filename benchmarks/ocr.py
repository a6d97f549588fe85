"""Accuracy, rejection and speed on other recognisers' output.

python -m benchmarks.ocr PRINTED_CODES_FOLDER PLATES_FOLDER
"""

import sys
import time
from importlib.util import find_spec
from pathlib import Path

import numpy as np

import patrec
from patrec_base import kernel_mode

PLATE = patrec.Grammar.from_regex(r"[A-Z]{2}\d{3}[A-Z]{2}")


def measure(
    name: str, lines: list[np.ndarray], alphabet: list[str], truths: list[str], grammar: object
) -> None:
    rows = []
    for scores, truth in zip(lines, truths, strict=True):
        started = time.process_time()
        result = patrec.recognize(patrec.Lattice.from_ctc(scores, alphabet), grammar)
        right = result.text == truth  # A refused result still has its best guess.
        rows.append(
            (
                result.detected == truth,
                right,
                right and bool(result),
                not result,
                time.process_time() - started,
            )
        )
    alone, right, kept, refused, _ = np.mean(rows, axis=0)
    print(
        f"{name:32} alone {alone:6.1%}  right {right:6.1%}  kept {kept:6.1%}  refused {refused:6.1%}"
        f"  median {1000 * np.median([row[-1] for row in rows]):.2f} ms"
    )


def main(codes: Path, plates: Path) -> None:
    for name, grammar in [("plate", PLATE), ("container", "iso6346"), ("other", PLATE), ("other", "iso6346")]:
        data = np.load(codes / f"{name}.npz")
        lines, alphabet = np.split(data["logp"], data["lengths"].cumsum()[:-1]), data["alphabet"].tolist()
        measure(
            f"{name} under {'a pattern' if grammar is PLATE else grammar}",
            lines,
            alphabet,
            data["truth"],
            grammar,
        )
    for table, model in [("hocr.jsonl", None), *[("labels.jsonl", "rapidocr")] * bool(find_spec("rapidocr"))]:
        outcomes = patrec.evaluate(plates / table, PLATE, model).outcomes
        right = np.mean([outcome.answer == outcome.label for outcome in outcomes])
        kept = np.mean([outcome.correct for outcome in outcomes])
        print(f"plates from {model or 'hOCR':20} right {right:6.1%}  kept {kept:6.1%}")


if __name__ == "__main__":
    with kernel_mode("compiled"):
        main(*map(Path, sys.argv[1:]))
