"""Wall time of each batch command with one job and with two, start-up included. Run it on an idle machine.

python -m benchmarks.jobs DATA [SCALE]
"""

import json
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.timing import print_table, print_versions

PATREC = [sys.executable, str(Path(__file__).parents[1] / "cli.py")]


def timed(arguments: list[object], jobs: int, model: Path) -> tuple[float, bytes]:
    """The seconds, and all that it printed or wrote."""
    model.unlink(missing_ok=True)
    started = time.perf_counter()
    done = subprocess.run([*PATREC, *map(str, arguments), f"--jobs={jobs}"], capture_output=True)
    seconds = time.perf_counter() - started
    if done.returncode > 1:
        sys.exit(done.stderr.decode())
    return seconds, done.stdout + (model.read_bytes() if model.exists() else b"")


def commands(data: Path, scratch: Path, model: Path, scale: float) -> dict[str, list[object]]:
    rng, lines = random.Random(0), round(200_000 * scale)
    sums = ("+".join(f"({rng.randrange(999)}×{rng.randrange(99)})" for _ in range(4)) for _ in range(lines))
    (scratch / "sums.txt").write_text("\n".join(sums), encoding="utf-8")
    rows = [json.loads(line) for line in (data / "sums/labels.jsonl").read_text("utf-8").splitlines()]
    rows = [
        row | {"file": str(data / "sums" / row["file"])} for row in rng.choices(rows, k=round(400 * scale))
    ]
    (scratch / "photos.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return {
        f"`recognize`, {len(rows):,} photos": [
            "recognize",
            *(row["file"] for row in rows),
            "-g",
            "arithmetic",
        ],
        f"`parse -f`, {lines:,} lines": ["parse", "arithmetic", "-f", scratch / "sums.txt"],
        f"`evaluate`, {len(rows):,} photos": ["evaluate", scratch / "photos.jsonl", "-g", "arithmetic"],
        f"`train`, GREC at effort {0.4 * scale:g}": [
            *("train", data / "iam/GREC/data/train.cxl", "-o", model, "--effort", 0.4 * scale)
        ],
    }


def main(data: str, scale: str = "1") -> None:
    print_versions("numpy", "numba")
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder, "model.patrec")

        def row(name: str, arguments: list[object]) -> list[str]:
            # Two jobs go first, so that filling Numba's cache cannot flatter them.
            (two, theirs), (one, ours) = (timed(arguments, jobs, model) for jobs in (2, 1))
            return [
                name,
                f"{one:.1f} s",
                f"{two:.1f} s",
                f"{one / two:.2f}×",
                "yes" if ours == theirs else "NO",
            ]

        work = commands(Path(data).resolve(), Path(folder), model, float(scale))
        print_table(["work", "1 job", "2 jobs", "ratio", "same output"], map(row, work, work.values()))


if __name__ == "__main__":
    main(*sys.argv[1:])
