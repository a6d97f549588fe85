"""Time patrec beside each peer that is installed, on the same input, and check that their answers agree.

    pip install -r benchmarks/peers/requirements.txt
    python -m benchmarks.peers DATA [FILE]...

DATA is the folder of data sets, with its archives unpacked in it. Each other file here has a function
`contests(data)`; name some to run only those. Times are of the processor, on one thread, with kernels
compiled.
"""

import os

for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OMP_THREAD_LIMIT"):
    os.environ[variable] = "1"

import pkgutil  # noqa: E402
import platform  # noqa: E402
import sys  # noqa: E402
from importlib import import_module, metadata  # noqa: E402
from pathlib import Path  # noqa: E402

from benchmarks.peers.contest import Contest, best_time  # noqa: E402
from patrec_base import kernel_mode  # noqa: E402


def main(data: Path, chosen: list[str]) -> int:
    files = [one.name for one in pkgutil.iter_modules([str(Path(__file__).parent)])]
    versions = ", ".join(map(with_version, ("patrec", "numpy", "numba")))
    print(f"{processor()}; Python {platform.python_version()}, {versions}\n")
    print("| work | patrec | peer | its time | ratio | target |\n|---|---|---|---|---|---|")
    agreed = []
    for name in chosen or [name for name in files if name not in ("__main__", "contest")]:
        try:
            agreed += [run(contest) for contest in import_module(f"benchmarks.peers.{name}").contests(data)]
        except (ModuleNotFoundError, FileNotFoundError) as missing:
            print(f"skipped the rest of {name}: {missing}", file=sys.stderr)
    return 0 if all(agreed) else 1


def run(contest: Contest) -> bool:
    with kernel_mode("compiled"):
        ours, our_answer = best_time(contest.ours, contest.clock, warm=True)
    theirs, their_answer = best_time(contest.theirs, contest.clock, warm=False)
    agrees, ratio = contest.agree(our_answer, their_answer), theirs / ours
    target = "" if contest.target is None else f"{contest.target:g}×{', missed' * (ratio < contest.target)}"
    verdict = f"{ratio:,.{int(ratio < 10) + int(ratio < 1)}f}×" if agrees else "**the answers differ**"
    remark = f" ({contest.remark(our_answer, their_answer)})" if contest.remark else ""
    cells = (
        contest.work.replace("|", r"\|") + remark,
        shown(ours / contest.items),
        with_version(contest.peer),
        shown(theirs / contest.items),
        verdict,
        target,
    )
    print(f"| {' | '.join(cells)} |", flush=True)
    return agrees


def shown(seconds: float) -> str:
    unit, scale = ("s", 1) if seconds >= 0.1 else ("ms", 1e3) if seconds >= 1e-4 else ("µs", 1e6)
    return f"{seconds * scale:.3g} {unit}"


def with_version(peer: str) -> str:
    name, comma, use = peer.partition(",")
    try:
        return f"{name} {metadata.version(name)}{comma}{use}"
    except metadata.PackageNotFoundError:
        return peer


def processor() -> str:
    info = Path("/proc/cpuinfo")
    names = [
        line.partition(":")[2]
        for line in (info.read_text() if info.exists() else "").splitlines()
        if "model name" in line
    ]
    return names[0].strip() if names else platform.processor()


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2:]) if sys.argv[1:] else __doc__)
