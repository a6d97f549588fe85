"""Training a reader of ink, from lines with marked symbols, from labels alone, or from single symbols."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from patrec.datasets import Example
from patrec.ink import Ink, as_ink
from patrec.ink.groups import group_strokes
from patrec.ink.line import InkLine, standard_line
from patrec.models import NOT_A_SYMBOL, InkReader
from patrec.patterns import Unreadable, opened
from patrec.recognition.primitives import strokes_of
from patrec.training.fitting import fitted
from patrec.training.images.glyphs import usual_place
from patrec.training.ink.rows import GroupTable, MarkedInk
from patrec.training.labels.grammar import label_grammar
from patrec.training.labels.symbols import align, cut_labels
from patrec_base import InputError
from patrec_base.batches import spread
from patrec_stat import make_detector, scorer_of
from patrec_syntax import Lattice
from patrec_syntax.inference.task import String

_ROWS_A_SYMBOL = 40
_FEWEST_ROWS, _MOST_ROWS = 15_000, 1_500_000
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
    texts = [label for _, label in unmarked] + [tuple(one.symbols.values()) for one in marked]
    singles = [
        MarkedInk(line, {tuple(range(len(line))): label[0]}) for line, label in unmarked if len(label) == 1
    ]
    marked, unmarked = marked + singles, [(line, label) for line, label in unmarked if len(label) > 1]
    if not marked and not unmarked:
        raise InputError("no example has both ink and a label")
    if len(unmarked) + sum(len(one.symbols) > 1 for one in marked) < len(marked) / 10:
        marked += _composed([one for one in marked if len(one.symbols) == 1], rng)
        texts = []
    aligned = list(_aligned(unmarked, None))
    for _ in range(_ROUNDS if unmarked else 0):
        quick, _ = _reader(marked + aligned, None, effort / 6, rng)
        aligned = list(_aligned(unmarked, quick))
    reader, shares = _reader(marked + aligned, estimator, effort, rng)
    return InkReader(reader.detector, {"line": label_grammar(texts, shares)} if texts else {})


def _sorted_out(examples: Sequence[Example]) -> tuple[list[MarkedInk], list[Labelled]]:
    """The lines that say which strokes make each symbol, and the others that have a label."""
    marked, others = list[MarkedInk](), list[tuple[str, InkLine]]()
    for example in examples:
        if not any(map(len, (ink := as_ink(opened(example.pattern))).strokes)):
            continue
        try:
            line = standard_line(ink)
            if symbols := example.extras.get("symbols"):
                marked.append(_marked(line, len(ink), symbols))
            elif example.label and example.label.strip():
                others.append((example.label, line))
        except InputError as error:
            raise InputError(f"{example.name}: {error}") from None
    sides = [line.points.max(axis=(0, 1)) + 0.01 for _, line in others]
    labels = cut_labels([label for label, _ in others], lambda index: sides[index][0] / sides[index][1])
    return marked, [(line, label) for (_, line), label in zip(others, labels, strict=True)]


def _marked(line: InkLine, count: int, given: Any) -> MarkedInk:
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
    return MarkedInk(line, symbols)


def _reader(
    lines: Sequence[MarkedInk], estimator: Any, effort: float, rng: Generator
) -> tuple[InkReader, dict[str, float]]:
    """A reader without a grammar, and how common each symbol was among its rows."""
    if not any(line.symbols for line in lines):
        raise InputError("no label could be matched with its strokes: each symbol needs a stroke of its own")
    symbols = sum(len(line.symbols) for line in lines)
    wanted = effort * np.clip(_ROWS_A_SYMBOL * symbols, _FEWEST_ROWS, 2 * _MOST_ROWS)
    table = GroupTable(lines, rng)
    rows, labels = table.rows(
        int(min(wanted, _MOST_ROWS if estimator is None else _MOST_ROWS_FOR_OTHERS)), rng
    )
    if estimator is None:
        network = _network(len(rows), max(1, round(wanted / len(rows))), int(rng.integers(2**31)))
        detector: Any = replace(
            scorer_of(network.fit(rows, labels)), classes_=table.classes[np.unique(labels)]
        )
    else:
        detector = fitted(estimator, rows, table.classes[labels])
    counts = zip(table.classes.tolist(), np.bincount(labels).tolist(), strict=False)
    return InkReader(detector), {name: count for name, count in counts if count and name != NOT_A_SYMBOL}


def _network(rows: int, epochs: int, seed: int) -> Any:
    width = 768 if rows > 1_000_000 else 384 if rows > 100_000 else 192
    # The rate falls in steps, and few rows would make only one.
    return make_detector(
        "mlp",
        hidden=(width, width // 2),
        anneal=True,
        epochs=max(epochs, 4 if rows < 100_000 else 1),
        batch_size=256,
        calibrate=False,
        random_state=seed,
    )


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
    return alignment[1] / len(label), MarkedInk(line, dict(zip(map(tuple, groups), label, strict=True)))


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
