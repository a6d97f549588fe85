"""What the benchmarks share: timing, and printing a table with the machine it was measured on."""

import os
import platform
import subprocess
import time
from collections.abc import Callable, Iterable, Sequence
from importlib.metadata import version
from typing import NamedTuple


class Run(NamedTuple):
    clock: float
    processor: float
    megabytes: float


def run_fresh(command: list[str]) -> Run:
    """What a process takes, in seconds and at its peak. Needs a POSIX system."""
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in ((0,) if "-c" in command else (0, 1)):  # 1: patrec rejects.
        raise SystemExit(f"{command} failed")
    return Run(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def seconds(work: Callable[[], object], rounds: int = 5) -> float:
    """The least processor time of several runs."""
    times = []
    for _ in range(rounds):
        started = time.process_time()
        work()
        times.append(time.process_time() - started)
    return min(times)


def shown(duration: float) -> str:
    return f"{duration:.2f} s" if duration >= 0.1 else f"{duration * 1e3:.2g} ms"


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"| {' | '.join(header)} |\n{'|---' * len(header)}|")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


def print_versions(*packages: str) -> None:
    versions = ", ".join(f"{name} {version(name)}" for name in packages)
    print(f"Python {platform.python_version()} on {platform.machine()}; {versions}\n")
