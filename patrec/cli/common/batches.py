"""What the commands that take many inputs share: `--jobs`, `--scheduler`, and printing what workers found."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from functools import wraps
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import click

from patrec.cli.common.output import complain
from patrec_base import InputError
from patrec_base.batches import Jobs, ordered_map
from patrec_base.progress import track

if TYPE_CHECKING:
    from patrec.report.markup import Html

Item = TypeVar("Item")

_SECONDS_TO_CONNECT = 10
_WRITES, _MOST_TOGETHER = 2000, 200
_ERASE_LINE = "\r\x1b[2K"


class Printout(NamedTuple):
    """What became of one input. It is all text, which passes quickly between processes."""

    verdicts: tuple[str, ...]
    text: str | None
    """For standard output."""
    complaint: str | None = None
    html: "Html | None" = None


def jobs(command: Callable[..., Any]) -> Callable[..., Any]:
    """The command gets `jobs`, which is a client if a scheduler is named."""

    @click.option(
        "--jobs", metavar="N", type=click.IntRange(min=1), help="How many cores to use.  [default: all]"
    )
    @click.option("--scheduler", metavar="ADDRESS", help="Run on the Dask cluster of this scheduler.")
    @wraps(command)
    def with_jobs(scheduler: str | None, jobs: int | None, **others: Any) -> Any:
        if scheduler is None:
            return command(jobs=jobs, **others)
        if jobs is not None:
            raise click.UsageError("--jobs is for this machine and --scheduler for a cluster; give one")
        with _client(scheduler) as client:
            return command(jobs=client, **others)

    return with_jobs


def _client(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--scheduler needs the extra `cluster`: pip install 'patrec[cluster]'") from None
    if not address.strip():
        raise InputError("--scheduler needs an address, such as tcp://127.0.0.1:8786")
    try:
        return Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError, RuntimeError) as fault:
        raise InputError(f"there is no Dask scheduler at {address}: {fault}") from fault


def printed(
    work: Callable[[Item], Printout],
    items: Iterable[Item],
    jobs: Jobs,
    description: str,
    count: int | None,
    **handling: Any,
) -> Iterator[Printout]:
    """Print what each item gives, in order, and pass it on. `handling` is for `ordered_map`."""
    # Writing costs as much as a short parse, so a long file's results go out together. A pipe's do not wait.
    waiting, together = list[str](), 1 + min((count or 0) // _WRITES, _MOST_TOGETHER)
    with closing(ordered_map(work, items, jobs, count=count, **handling)) as results:
        # On a terminal, the results themselves show the progress.
        shown = results if sys.stdout.isatty() else track(results, description, count, is_patient=True)
        try:
            for printout in shown:
                if printout.complaint:
                    _write(waiting)
                    click.echo(_ERASE_LINE * sys.stderr.isatty(), nl=False, err=True)  # A bar may be there.
                    complain(printout.complaint)
                if printout.text is not None:
                    waiting.append(printout.text)
                if len(waiting) >= together:
                    _write(waiting)
                yield printout
        finally:
            _write(waiting)


def _write(waiting: list[str]) -> None:
    """Empties the list."""
    if waiting:
        text = "\n".join(waiting)
        waiting.clear()
        click.echo(text)


def count_inputs(files: Iterable[str], has_lines: Callable[[str], bool]) -> int | None:
    """About how many the files hold. None if one is a pipe."""
    total = 0
    for file in files:
        lines: int | None = 1
        if has_lines(file):
            from patrec_syntax.inputs.streams import count_lines

            with suppress(OSError):
                lines = count_lines(file)
        if lines is None:
            return None
        total += lines
    return total
