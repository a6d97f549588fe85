"""Lines of ink on CROHME: python -m benchmarks.ink CROHME_FOLDER [validation] [test]

Validation stays inside the training file. It holds out every third writer and all of one laboratory, whose
hands and devices are then as new as a user's. Their expressions are taken out of the training part too.
"""

import gzip
import json
import sys
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import patrec
from benchmarks.timing import print_table, print_versions, shown

LABORATORY = "MfrDB/"
COPIES = 3
"""So many lines of one text are validated on, at most."""
Rows = list[dict[str, Any]]


def read(path: Path) -> Rows:
    with gzip.open(path, "rt", encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def split(rows: Rows) -> tuple[Rows, Rows]:
    """Rows to train on, and labelled lines to validate on."""
    writers = [row["writer"] or row["id"].rsplit("-", 1)[0] for row in rows]
    held, others, lines = set(sorted(set(writers))[::3]), [], defaultdict[str, Rows](list)
    for row, writer in zip(rows, writers, strict=True):
        if writer not in held and not row["id"].startswith(LABORATORY):
            others.append(row)
        elif row["label"]:
            lines[row["label"]].append(row)
    # One or two symbols are no expression that could be learned by heart.
    unseen = [
        row
        for row in others
        if len(row["symbols"]) <= 2 or " ".join(symbol["label"] for symbol in row["symbols"]) not in lines
    ]
    return unseen, [row for copies in lines.values() for row in copies[:COPIES]]


def measured(
    training: Rows | Path, tests: Sequence[tuple[str, Rows | Path, str | None]]
) -> Iterator[list[str]]:
    started = time.process_time()
    model = patrec.train(training, reader=True, jobs=1)
    seconds = time.process_time() - started
    for name, lines, grammar in tests:
        best, kept = (patrec.evaluate(lines, grammar, model, reject=reject) for reject in (False, True))
        yield [name, str(best.count), f"{best.accuracy:.1%}", f"{kept.accuracy:.1%}", shown(seconds)]


def rows(data: Path, parts: Sequence[str]) -> Iterator[list[str]]:
    if "validation" in parts:
        training, lines = split(read(data / "train.jsonl.gz"))
        foreign = [row for row in lines if row["id"].startswith(LABORATORY)]
        yield from measured(training, [("validation", lines, None), ("its new laboratory", foreign, None)])
    if "test" in parts:
        tests = [("one-line", None), ("arithmetic", "arithmetic")]
        yield from measured(
            data / "train.jsonl.gz", [(name, data / f"{name}.jsonl.gz", grammar) for name, grammar in tests]
        )


if __name__ == "__main__":
    print_versions("numpy", "scikit-learn")
    print_table(
        ["lines", "count", "right", "right and accepted", "training"],
        rows(Path(sys.argv[1]), sys.argv[2:] or ["validation", "test"]),
    )
