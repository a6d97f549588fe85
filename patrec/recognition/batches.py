"""Recognising many patterns, and what patterns and results need to pass between processes."""

import io
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from patrec.datasets import Example
from patrec.lookup import Grammars
from patrec.patterns import opened
from patrec.recognition.recognizer import Recognizer, path_if_file
from patrec.recognition.result import Explanation, Recognition
from patrec_base import InputError, PatrecError
from patrec_base.batches import Jobs, check_jobs, ordered_map
from patrec_base.errors import FAULTS, explain
from patrec_base.progress import track


def recognize_many(
    patterns: Iterable[Any],
    grammar: Grammars | None = None,
    model: Any = None,
    reject: bool = True,
    *,
    jobs: Jobs = None,
) -> Iterator[Recognition]:
    """`recognize` for each pattern, in order and as the results are asked for.

    A pattern that cannot be read gets the verdict "error" and a `reason`, and the rest go on.

    Args:
        jobs: how many cores to use, by default all, or a `dask.distributed.Client`.

    >>> [result.verdict for result in recognize_many(["1+2", "1+", "missing.png"], "arithmetic")]
    ['accepted', 'rejected', 'error']
    """
    check_jobs(jobs)
    if isinstance(patterns, str | os.PathLike) or not isinstance(patterns, Iterable):
        raise InputError("give a list or an iterator of patterns; for one, use `recognize`")
    recognizer = Recognizer(grammar, model, reject)
    if model is not None:
        _ = recognizer.model  # A bad model is one fault, and not one for each pattern.
    return _results(recognizer, patterns, jobs)


def _results(recognizer: Recognizer, patterns: Iterable[Any], jobs: Jobs) -> Iterator[Recognition]:
    total = len(patterns) if isinstance(patterns, Sized) else None
    waiting: deque[Any] = deque()

    def noted() -> Iterator[Any]:
        for x in map(path_if_file, patterns):
            waiting.append(x)
            yield x

    work = partial(_attempt, recognizer)
    briefs = ordered_map(work, noted(), jobs, count=total, pack=portable, lost=_failure)
    with closing(briefs), closing(track(briefs, "Recognising", total, is_patient=True)) as tracked:
        for number, brief in enumerate(tracked, 1):
            if number == total:  # `zip` never asks for more, which would leave the workers and the bar.
                tracked.close()
                briefs.close()
            yield brief.restored(recognizer, waiting.popleft())


def _attempt(recognizer: Recognizer, x: Any) -> "Brief":
    try:
        # A class is most often all that is wanted, and explaining it costs more than finding it.
        return Brief(recognizer(x), is_explained=not recognizer.classifier)
    except FAULTS as fault:
        return _failure(x, fault)


def _failure(x: Any, fault: Exception) -> "Brief":
    return Brief(Recognition("error", reason=explain(fault)), is_explained=True)


def portable(x: Any) -> Any:
    """The pattern, for a machine that lacks the file."""
    if not isinstance(x := opened(x), os.PathLike):
        return x
    image = _NamedBytes(Path(x).read_bytes())
    image.name = os.fspath(x)
    return image


def portable_example(example: Example) -> Example:
    return replace(example, pattern=portable(example.pattern))


class _NamedBytes(io.BytesIO):
    name: str


@dataclass(frozen=True)
class Brief:
    """A result that travels without its pattern and, unless `is_explained`, without its explanation."""

    result: Recognition
    is_explained: bool = False
    has_travelled: bool = False

    def __reduce__(self) -> tuple[Any, ...]:
        result = self.result if self.is_explained else _explained_by(self.result, lambda: None)
        return Brief, (result, self.is_explained, True)

    def restored(self, recognizer: Recognizer, x: Any) -> Recognition:
        """With the pattern. An explanation that was left behind is worked out here if it is asked for."""
        if not self.has_travelled:
            return self.result
        with suppress(PatrecError, OSError):
            x = opened(x)
        again = (lambda: self.result) if self.is_explained else cache(partial(recognizer, x))
        return replace(_explained_by(self.result, again), pattern=x)


def _explained_by(result: Recognition, source: Callable[[], Recognition | None]) -> Recognition:
    def explanation(figure: int | None) -> Explanation:
        if (whole := source()) is None:
            return Explanation()
        one = whole if figure is None else whole.figures[figure]
        return Explanation(one.text, one.detected, one.primitives, one.parse)

    figures = tuple(replace(one, explain=partial(explanation, at)) for at, one in enumerate(result.figures))
    return replace(result, explain=partial(explanation, None), figures=figures)
