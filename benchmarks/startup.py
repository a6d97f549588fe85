"""Cold starts of the installed command, beside the imports that it cannot do without. Needs a POSIX system.

python -m benchmarks.startup
"""

import statistics
import sys
from importlib.resources import files
from pathlib import Path

from benchmarks.timing import print_table, print_versions, run_fresh, shown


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
    rounds = [[run_fresh(command) for command in commands.values()] for _ in range(11)]
    medians = [[*map(statistics.median, zip(*runs, strict=True))] for runs in zip(*rounds, strict=True)]
    print_versions("lark", "numpy")
    print_table(
        ["command", "time", "ratio", "memory"],
        (
            [name, shown(clock), f"{clock / medians[0][0]:.1f}×", f"{memory:.0f} MB"]
            for name, (clock, _, memory) in zip(commands, medians, strict=True)
        ),
    )


if __name__ == "__main__":
    main()
