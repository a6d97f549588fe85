"""Training a reader of ink, from lines with marked symbols, from labels alone, or from single symbols."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from patrec.datasets import Example
from patrec.ink import Ink, as_ink
from patrec.ink.groups import group_strokes, padded
from patrec.ink.layout import Layout
from patrec.ink.line import InkLine, boxes_around, standard_line
from patrec.models import InkReader
from patrec.models.readers.detector import Detector, classes_of
from patrec.models.readers.second_look import SecondLook
from patrec.patterns import Unreadable, opened
from patrec.recognition.primitives import strokes_of
from patrec.training.fitting import fitted
from patrec.training.images.glyphs import usual_place
from patrec.training.ink.networks import Lessons
from patrec.training.ink.rows import MarkedInk
from patrec.training.labels.grammar import label_grammar
from patrec.training.labels.symbols import align, cut_labels
from patrec_base import InputError
from patrec_base.batches import spread
from patrec_syntax import Lattice
from patrec_syntax.inference.task import String

_MOST_ROWS_FOR_OTHERS = 60_000
_ROUNDS = 2
_SHARE_TRUSTED = 0.9
_LONGEST_COMPOSED = 8
_ANY = "symbol"

Labelled = tuple[InkLine, String]


def reader_from_ink(examples: Sequence[Example], estimator: Any, effort: float, seed: int) -> InkReader:
    """`estimator` is None for the default, a network that grows with the data."""
    rng = np.random.default_rng(seed)
    marked, unmarked = _sorted_out(examples)
    texts = [label for _, label in unmarked] + [one.label for one in marked if one.is_level]
    hints = [one.label for one in marked if not one.is_level]
    singles = [
        MarkedInk(line, {tuple(range(len(line))): label[0]}) for line, label in unmarked if len(label) == 1
    ]
    marked, unmarked = marked + singles, [(line, label) for line, label in unmarked if len(label) > 1]
    if not marked and not unmarked:
        raise InputError("no example has both ink and a label")
    if len(unmarked) + sum(len(one.symbols) > 1 for one in marked) < len(marked) / 10:
        marked += _composed([one for one in marked if len(one.symbols) == 1], rng)
        texts = hints = []
    aligned = list(_aligned(unmarked, None))
    for _ in range(_ROUNDS if unmarked else 0):
        quick = InkReader(Lessons.of(marked + aligned, effort / 6, rng).network(rng))
        aligned = list(_aligned(unmarked, quick))
    if estimator is None:
        lessons = Lessons.of(marked + aligned, effort, rng)
        detector: Detector = lessons.network(rng)
        specialists = lessons.specialists(classes_of(detector)[1], rng)
    else:
        lessons = Lessons.of(marked + aligned, effort, rng, _MOST_ROWS_FOR_OTHERS)
        detector, specialists = fitted(estimator, lessons.rows, lessons.classes[lessons.labels]), ()
    alphabet = classes_of(detector)[1]
    # The rows were evened out, and the grammar does best if it takes them to be quite even.
    shares = dict.fromkeys(alphabet, 1)
    grammars = {"line": label_grammar(texts, shares, hints)} if texts or hints else {}
    return InkReader(detector, grammars, SecondLook(_layout(marked + aligned, alphabet), specialists))


def _sorted_out(examples: Sequence[Example]) -> tuple[list[MarkedInk], list[Labelled]]:
    """The lines that say which strokes make each symbol, and the others that have a label."""
    marked, others = list[MarkedInk](), list[tuple[str, InkLine]]()
    # Where no row has a label, its lack says nothing.
    has_labels = any(example.label for example in examples)
    for example in examples:
        if not any(map(len, (ink := as_ink(opened(example.pattern))).strokes)):
            continue
        try:
            line = standard_line(ink)
            if symbols := example.extras.get("symbols"):
                is_level = bool(example.label) or not has_labels
                marked.append(MarkedInk(line, _symbols(line, len(ink), symbols), is_level))
            elif example.label and example.label.strip():
                others.append((example.label, line))
        except InputError as error:
            raise InputError(f"{example.name}: {error}") from None
    sides = [line.points.max(axis=(0, 1)) + 0.01 for _, line in others]
    labels = cut_labels([label for label, _ in others], lambda index: sides[index][0] / sides[index][1])
    return marked, [(line, label) for (_, line), label in zip(others, labels, strict=True)]


def _symbols(line: InkLine, count: int, given: Any) -> dict[tuple[int, ...], str]:
    """`given` is what a row has under `symbols`, for ink of `count` strokes."""
    index, symbols = {number: at for at, number in enumerate(line.numbers.tolist())}, {}
    for symbol in given if isinstance(given, list | tuple) else [given]:
        is_named = isinstance(symbol, dict) and symbol.get("label") not in (None, "")
        strokes = symbol.get("strokes") if is_named else None
        if not isinstance(strokes, list) or not all(stroke in range(count) for stroke in strokes):
            shape = '{"label": "x", "strokes": [0, 1]}'
            raise InputError(f"a symbol is {shape}, with strokes from 0 to {count - 1}")
        if group := tuple(sorted({index[stroke] for stroke in strokes if stroke in index})):
            symbols[group] = str(symbol["label"])
    return symbols


def _layout(lines: Sequence[MarkedInk], alphabet: Sequence[str]) -> Layout:
    index, rows = {name: number for number, name in enumerate(alphabet)}, []
    for marked in lines:
        known = {group: index[name] for group, name in marked.symbols.items() if name in index}
        if marked.is_level and len(known) > 1:
            members = padded(list(known), max(map(len, known)))
            rows.append((boxes_around(marked.line.boxes, members), np.array([*known.values()])))
    return Layout.fitted(rows, len(alphabet))


def _aligned(lines: Sequence[Labelled], reader: InkReader | None) -> Iterator[MarkedInk]:
    """Each label laid over its strokes by the parser, but for those that fit worst, which may be wrong."""
    found = list(filter(None, spread(partial(_laid_over, reader), lines, "Aligning labels")))
    least = np.quantile([score for score, _ in found], 1 - _SHARE_TRUSTED) if found else 0
    return (marked for score, marked in found if reader is None or score >= least)


def _laid_over(reader: InkReader | None, labelled: Labelled) -> tuple[float, MarkedInk] | None:
    """With the score for each symbol."""
    line, label = labelled
    try:
        lattice = _by_position(line) if reader is None else reader.whole_lattice(line)
    except Unreadable:
        return None
    if not (alignment := align(lattice, (_ANY,) * len(label) if reader is None else label)):
        return None
    groups = [line.numbers.searchsorted(strokes_of(lattice, arc)).tolist() for arc in alignment[0]]
    return alignment[1] / len(label), MarkedInk(line, dict(zip(map(tuple, groups), label, strict=True)), True)


def _by_position(line: InkLine) -> Lattice:
    """Before anything is learned, strokes go together if they are over each other and follow each other."""
    groups, scores = group_strokes(line), []
    for members in groups.members:
        own = members[members >= 0]
        left, _, right, _ = line.boxes[own[line.boxes[own, 0].argsort()]].T
        overlaps = np.minimum(np.maximum.accumulate(right)[:-1], right[1:]) - left[1:]
        narrower = np.minimum((right - left)[1:], (right - left)[:-1])
        scores.append(
            ((overlaps + 0.1) / (narrower + 0.1)).clip(max=1).sum() - 0.5 * (np.diff(own) > 1).sum()
        )
    return groups.lattice(np.array(scores)[:, None], [_ANY])


def _composed(singles: Sequence[MarkedInk], rng: Generator) -> list[MarkedInk]:
    """Single symbols set side by side, so that there are wrong groups to learn from too."""
    lines = []
    for _ in range(max(len(singles) // 2, 200) if singles else 0):
        strokes, symbols, left = list[Any](), {}, 0.0
        for index in rng.integers(len(singles), size=rng.integers(2, _LONGEST_COMPOSED + 1)):
            (label,), points = singles[index].symbols.values(), singles[index].line.points
            size, middle = (rng.uniform(*bounds) for bounds in usual_place(label))
            points = points * size / (points.max() or 1)
            width, height = points.max(axis=(0, 1))
            symbols[tuple(range(len(strokes), len(strokes) + len(points)))] = label
            strokes += list(points + np.array([left, middle - height / 2]))
            left += width + rng.uniform(0.02, 0.55)
        lines.append(MarkedInk(standard_line(Ink(tuple(strokes))), symbols))
    return lines
