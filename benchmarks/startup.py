"""Cold starts of the installed command, beside the imports that it cannot do without. Needs a POSIX system.

python -m benchmarks.startup
"""

import os
import statistics
import subprocess
import sys
import time
from importlib.resources import files
from pathlib import Path

from benchmarks.timing import print_table, print_versions, shown


def run(command: list[str]) -> tuple[float, float]:
    """Seconds on the clock, and megabytes at the peak."""
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    return time.perf_counter() - started, usage.ru_maxrss / 1024


def main() -> None:
    patrec, image = (
        str(Path(sys.executable).with_name("patrec")),
        str(files("patrec") / "demo" / "product.jpg"),
    )
    commands = {
        '`python -c "import lark, numpy"`': [sys.executable, "-c", "import lark, numpy"],
        '`patrec parse arithmetic "1+2"`': [patrec, "parse", "arithmetic", "1+2"],
        "`patrec recognize IMAGE -g arithmetic`": [patrec, "recognize", image, "-g", "arithmetic"],
    }
    rounds = [[run(command) for command in commands.values()] for _ in range(11)]
    medians = [[*map(statistics.median, zip(*runs, strict=True))] for runs in zip(*rounds, strict=True)]
    print_versions("lark", "numpy")
    print_table(
        ["command", "time", "ratio", "memory"],
        (
            [name, shown(clock), f"{clock / medians[0][0]:.1f}×", f"{memory:.0f} MB"]
            for name, (clock, memory) in zip(commands, medians, strict=True)
        ),
    )


if __name__ == "__main__":
    main()
