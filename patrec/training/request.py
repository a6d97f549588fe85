"""`train`: checking what is asked, and handing it to the learner for the data's kind."""

import os
import warnings
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, Literal, overload

from patrec.classes.matcher import Course
from patrec.datasets import Data, Example, read_examples
from patrec.images import load_image
from patrec.images.segmenters import Segmenter
from patrec.models import Classifier, InkReader, Reader
from patrec.models.policy import Loss, Priors
from patrec.patterns import kind_of, opened
from patrec.training.classifier import classifier_from
from patrec.training.reader import DEFAULT_DETECTOR, reader_from
from patrec_base import InputError
from patrec_base.batches import Jobs, check_jobs, ordered_map, using
from patrec_base.errors import FAULTS
from patrec_base.progress import track
from patrec_stat import make_detector
from patrec_syntax.inference.samples import check_search


@overload
def train(data: Data, *, reader: Literal[False] = False, **choices: Any) -> Classifier: ...
@overload
def train(data: Data, *, reader: Literal[True], **choices: Any) -> Reader | InkReader: ...
@overload
def train(data: Data, *, reader: bool, **choices: Any) -> Classifier | Reader | InkReader: ...
def train(  # type: ignore[misc]
    data: Data,
    *,
    reader: bool = False,
    method: str = "auto",
    detector: Any = None,
    options: Mapping[str, Any] | None = None,
    priors: Priors | None = None,
    loss: Loss | None = None,
    reject_below: float | None = None,
    segmenter: Segmenter | None = None,
    lines: int | None = None,
    effort: float = 1.0,
    seed: int = 0,
    jobs: Jobs = None,
    on_bad_file: Callable[[Exception], None] | None = None,
) -> Classifier | Reader | InkReader:
    """Learn one grammar a class, from strings, trees, graphs, ink or images of shapes.

    Args:
        data: a path, a list of `(pattern, label)` pairs, or a dict of patterns by class.
        reader: learn instead to read lines of symbols under any grammar.
        method: how the grammars are learned. By default it is chosen by validation.
        detector: a name in `patrec_stat.METHODS`, or any unfitted classifier with `predict_proba`.
        options: those of the detector if one is named or a reader is trained, and otherwise of the method.
        priors: "equal", or a number for each class. By default, classes are as common as in the data.
        loss: a dict by (true class, decision), or a matrix over the sorted classes with true ones as rows.
        reject_below: reject a decision with less confidence than this.
        segmenter: how a reader of images cuts symbols that touch: a name or a function.
        lines: how many lines a reader composes from single symbols.
        effort: scales the work that a search may do.
        jobs: how many cores to use, by default all, or a `dask.distributed.Client`. The model is the same.
        on_bad_file: is told of each pattern's file that is left out as unreadable. The default warns.

    Raises:
        InputError: the data or an argument cannot be used.
    """
    check_search(seed, effort)
    check_jobs(jobs)
    given = dict(options or {})
    if reader:
        if method != "auto" or any(choice is not None for choice in (priors, loss, reject_below)):
            raise InputError(
                "a method, priors, a loss and reject_below are for classes, and a reader has none"
            )
        detector = DEFAULT_DETECTOR if detector is None and given else detector
    elif lines is not None or segmenter is not None:
        does = "has a segmenter" if lines is None else "composes lines"
        raise InputError(f"only a reader {does}: add --reader (reader=True)")
    estimator = None if detector is None else _estimator(detector, given, seed)
    examples = _readable(data, jobs, on_bad_file)
    with using(jobs):
        if reader:
            return reader_from(examples, estimator, segmenter, lines, effort, seed)
        course = Course((), (), (), method, estimator, given if detector is None else {}, seed, effort)
        return classifier_from(examples, course, priors, loss, reject_below)


def _readable(data: Data, jobs: Jobs, on_bad_file: Callable[[Exception], None] | None) -> list[Example]:
    """The examples with their files opened, always on this machine. If none can be, that is an error."""
    examples = read_examples(data)
    files = [example.pattern for example in examples if isinstance(example.pattern, os.PathLike)]
    results = ordered_map(_checked, files, jobs if isinstance(jobs, int) else None)
    found = dict(zip(files, track(results, "Reading files", len(files), is_patient=True), strict=True))
    faults = [found[file] for file in files if isinstance(found[file], Exception)]
    if len(faults) == len(examples):
        raise faults[0]
    for fault in faults:
        if on_bad_file:
            on_bad_file(fault)
        else:
            warnings.warn(f"{fault}; it is left out", stacklevel=3)
    loaded = (
        replace(one, pattern=found[one.pattern]) if isinstance(one.pattern, os.PathLike) else one
        for one in examples
    )
    return [one for one in loaded if not isinstance(one.pattern, Exception)]


def _checked(file: os.PathLike[str]) -> Any:
    """The pattern, or what is wrong with the file. An image stays a path, since it takes much memory."""
    try:
        if kind_of(pattern := opened(file)) == "image":
            load_image(pattern)
    except FAULTS as fault:
        return fault
    return pattern


def _estimator(detector: Any, options: Mapping[str, Any], seed: int) -> Any:
    if isinstance(detector, str):
        estimator = make_detector(detector, **options)
        if hasattr(estimator, "random_state") and "random_state" not in options:
            estimator.random_state = seed
        return estimator
    if options:
        raise InputError("options go with a detector's name; set an estimator's parameters on the estimator")
    if isinstance(detector, type):
        raise InputError(f"a detector is an instance, not a class: write {detector.__name__}()")
    if not hasattr(detector, "predict_proba"):
        raise InputError(f"a detector needs predict_proba, which this {type(detector).__name__} lacks")
    if not hasattr(detector, "fit"):
        raise InputError(
            f"this {type(detector).__name__} has no fit to train with; if it is fitted already, "
            "use it as it is: recognize(x, model=detector)"
        )
    return detector
