"""Training a reader: see whether the examples are ink, images of lines or images of single symbols."""

from collections.abc import Sequence
from typing import Any

from patrec.datasets import Example
from patrec.images import Unreadable, find_line
from patrec.images.segmenters import DEFAULT, Segmenter, cut_of
from patrec.models import InkReader, Reader
from patrec.patterns import kind_of, opened
from patrec.training.images.from_lines import reader_from_lines
from patrec.training.images.from_symbols import reader_from_symbols
from patrec.training.ink.learning import reader_from_ink
from patrec.training.labels.symbols import cut_labels
from patrec_base import InputError
from patrec_stat import make_detector

DEFAULT_DETECTOR = "mlp"


def reader_from(
    examples: Sequence[Example],
    estimator: Any,
    segmenter: Segmenter | None,
    lines: int | None,
    effort: float,
    seed: int,
) -> Reader | InkReader:
    """Where `estimator` is None, the data get a network that suits them."""
    if _kind(examples) == "ink":
        _refuse_lines(lines)
        if segmenter is not None:
            raise InputError("a segmenter cuts images, and these examples are ink")
        return reader_from_ink(examples, estimator, effort, seed)
    cut_of(segmenter := DEFAULT if segmenter is None else segmenter)
    labelled = [example for example in examples if example.label and example.label.strip()]
    labels = cut_labels([example.label for example in labelled], lambda index: _aspect(labelled[index]))
    if any(len(label) > 1 for label in labels):
        _refuse_lines(lines)
        return reader_from_lines(list(zip(labelled, labels, strict=True)), estimator, effort, seed, segmenter)
    estimator = make_detector(DEFAULT_DETECTOR, random_state=seed) if estimator is None else estimator
    return reader_from_symbols(labelled, estimator, lines, effort, seed, segmenter)


def _kind(examples: Sequence[Example]) -> str:
    names = {kind_of(opened(example.pattern)): example.name for example in reversed(examples)}
    for kind, name in names.items():
        if kind not in ("image", "ink"):
            raise InputError(f"{name} is text or a structure, and a reader learns from images or ink")
    if len(names) > 1:
        raise InputError(
            f"a reader learns from one kind, but {names['image']} is an image and {names['ink']} ink"
        )
    return next(iter(names))


def _refuse_lines(lines: int | None) -> None:
    if lines is not None:
        raise InputError("`lines` is for images of single symbols; for ink or whole lines, set `effort`")


def _aspect(example: Example) -> float:
    try:
        height, width = find_line(example.pattern).ink.shape
    except Unreadable:
        return 1.0
    return float(width / height)
