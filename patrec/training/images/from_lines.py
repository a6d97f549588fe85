"""Learning to read from images of labelled lines, with no boxes: Viterbi training.

The parser lays each label over the segments of its line, and the detector is fitted again to what it found.
The shipped model gives the first alignment, and its convolutions are the features of all later ones.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.random import Generator
from PIL import Image

from patrec.datasets import Example
from patrec.images import FEATURES, Segments, Unreadable, find_line, load_image, segment
from patrec.images.pixels.morphology import rim
from patrec.images.pixels.resampling import about_middle, warp
from patrec.images.segmenters import Segmenter
from patrec.models import NOT_A_SYMBOL, SPECK, UNLABELLED, Reader, load
from patrec.models.readers.detector import clipped_logs
from patrec.models.readers.odds import symbol_odds
from patrec.recognition.batches import portable
from patrec.training.images.detector import features_for, fitted_reader
from patrec.training.labels.grammar import label_grammar
from patrec.training.labels.symbols import align
from patrec_base import Array, InputError
from patrec_base.batches import spread
from patrec_stat import Scorer, make_detector, scorer_of
from patrec_stat.scoring.stage import run
from patrec_syntax import Lattice
from patrec_syntax.inference.task import String

_ROUNDS = 4
_FEWEST_LINES, _MOST_LINES = 200, 1500
_ROWS_SEEN = 600_000
_WRONG_KEPT = 0.12
_NEAR_MISS = 0.8
_SHARE_DOUBTED = 0.03


class _Turn(NamedTuple):
    """One use of a line. It has a generator of its own, so it goes the same way whoever takes it."""

    image: Any
    label: String
    is_repeat: bool
    seed: tuple[int, int]

    def packed(self) -> "_Turn":
        return self._replace(image=portable(self.image))


@dataclass(frozen=True, eq=False)
class _Harvest:
    """What one line has to teach."""

    codes: Array
    rows: Array | None
    """The same segments as the user's detector sees them."""
    labels: Array
    misfit: float


def reader_from_lines(
    lines: Sequence[tuple[Example, String]],
    estimator: Any,
    effort: float,
    seed: int,
    segmenter: Segmenter,
) -> Reader:
    """`estimator` is None for the default, which is new last layers on the shipped network."""
    shipped = scorer_of(cast(Reader, load("handwriting")).detector)
    alphabet = sorted({symbol for _, label in lines for symbol in label})
    teacher = _Teacher(shipped, alphabet, segmenter, None if estimator is None else features_for(estimator))
    kept = _harvests(teacher, _rounds(lines, effort, seed), seed)
    labels = np.concatenate([one.labels for one in kept])
    if missing := sorted(set(alphabet) - set(labels.tolist())):
        raise InputError(f"nothing was learned of {', '.join(missing)}: check the images that have it")
    shares = {name: (labels == name).sum() for name in alphabet}
    grammars = {"line": label_grammar([label for _, label in lines], shares)}
    if estimator is not None:
        return fitted_reader(
            estimator, np.concatenate([one.rows for one in kept]), labels, segmenter, grammars
        )
    head = _head(kept, _ROWS_SEEN, seed)
    detector = Scorer(head.classes_, shipped.n_features_in_, (shipped.stages[0], *head.stages))
    return Reader(detector, "patches", segmenter=segmenter, grammars=grammars)


def _rounds(lines: Sequence[tuple[Example, String]], effort: float, seed: int) -> list[list[_Turn]]:
    """The lines in a random order, and again for as long as the rounds need more."""
    count = max(1, round(effort * np.clip(len(lines), _FEWEST_LINES, _MOST_LINES)))
    order = np.resize(np.random.default_rng(seed).permutation(len(lines)), _ROUNDS * count).tolist()
    turns = [
        _Turn(lines[at][0].pattern, lines[at][1], turn >= len(lines), (seed, turn + 1))
        for turn, at in enumerate(order)
    ]
    return [turns[first : first + count] for first in range(0, len(turns), count)]


def _harvests(teacher: "_Teacher", rounds: list[list[_Turn]], seed: int) -> list[_Harvest]:
    """Each round is aligned by a head that was fitted to those before it."""
    kept: list[_Harvest] = []
    for number, turns in enumerate(rounds, 1):
        if kept:
            teacher = replace(teacher, head=_head(kept, _ROWS_SEEN / 4, seed))
        found = spread(teacher.harvest, turns, f"Aligning labels, round {number}", pack=_Turn.packed)
        if not (trusted := _trusted(list(filter(None, found)))):
            raise InputError("no label could be laid over its image: each must show one line of writing")
        # Guesses at symbols that the shipped model lacks are good enough to start from, and no more.
        is_guesswork = number == 2 and not set(teacher.alphabet) <= set(teacher.shipped.classes_)
        kept = trusted if is_guesswork else kept + trusted
    return kept


@dataclass(frozen=True)
class _Teacher:
    """Aligns by the `head` that was last fitted, or before there is one by the shipped model."""

    shipped: Scorer
    alphabet: list[str]
    segmenter: Segmenter
    features: str | None
    head: Scorer | None = None

    def harvest(self, turn: _Turn) -> _Harvest | None:
        """None if the label cannot be laid over the line."""
        image, label, rng = load_image(turn.image), turn.label, np.random.default_rng(turn.seed)
        try:
            segments = segment(find_line(_distorted(image, rng) if turn.is_repeat else image), self.segmenter)
        except Unreadable:
            return None
        everything = np.arange(len(segments))
        codes = run(self.shipped.stages[:1], FEATURES["patches"](segments, everything).astype(np.float32))
        logps = clipped_logs(self._probabilities(segments, codes))
        lattice = Lattice.from_spans(segments.spans, logps, (*self.alphabet, None), everything[:, None])
        if not (alignment := align(lattice, label)):
            return None
        assert lattice.places is not None
        (arcs, logp), is_wanted = alignment, rng.random(len(segments)) < _WRONG_KEPT
        chosen, names = _labelled(segments, lattice.places[arcs, 0], label, is_wanted)
        rows = FEATURES[self.features](segments, chosen) if self.features else None
        return _Harvest(codes[chosen].astype(np.float16), rows, names, lattice.best_ahead()[0] - logp)

    def _probabilities(self, segments: Segments, codes: Array) -> Array:
        """Of each symbol of the alphabet, and last of a mark that labels leave out."""
        scorer = self.head or Scorer(self.shipped.classes_, codes.shape[1], self.shipped.stages[1:])
        columns = dict(zip(scorer.classes_.tolist(), scorer.predict_proba(codes).T, strict=True))
        left_out = [
            name for name in (SPECK, UNLABELLED, *".,:-=") if name in columns and name not in self.alphabet
        ]
        skip = sum(columns[name] for name in left_out) + 1e-3 * columns.get(NOT_A_SYMBOL, np.ones(len(codes)))
        guesses = 0.05 * symbol_odds(segments, self.alphabet) * np.ones((1, len(self.alphabet)))
        return np.column_stack(
            [*(columns.get(name, guess) for name, guess in zip(self.alphabet, guesses.T, strict=True)), skip]
        )


def _labelled(segments: Segments, right: Array, label: String, is_wanted: Array) -> tuple[Array, Array]:
    """The segments to learn from, and their labels. `right` has the segment of each symbol."""
    ink = segments.members * segments.pieces.areas
    shared, sizes = ink @ segments.members[right].T, ink[right].sum(axis=1)
    overlaps = shared / (ink.sum(axis=1)[:, None] + sizes - shared)
    names = np.where(shared.any(axis=1), NOT_A_SYMBOL, UNLABELLED).astype(object)
    # A segment that is nearly a symbol is neither right nor wrong, unless it swallows a thin neighbour.
    is_near = (overlaps.max(axis=1) > _NEAR_MISS) & ((shared > sizes / 2).sum(axis=1) == 1)
    kept = ~is_near & ((names == UNLABELLED) | is_wanted)
    names[right], kept[right] = label, True
    return kept.nonzero()[0], names[kept].astype(str)


def _trusted(found: list[_Harvest]) -> list[_Harvest]:
    """Without the lines that fit worst, whose labels may be wrong, unless they alone have some symbol."""
    ranked = sorted(found, key=lambda one: one.misfit)
    kept = ranked[: len(ranked) - int(_SHARE_DOUBTED * len(ranked))]
    seen = {name for one in kept for name in one.labels}
    return kept + [one for one in ranked[len(kept) :] if not seen.issuperset(one.labels)]


def _head(harvests: list[_Harvest], rows_seen: float, seed: int) -> Scorer:
    codes = np.concatenate([one.codes for one in harvests], dtype=np.float32)
    epochs = int(np.clip(rows_seen // len(codes), 2, 10))
    network = make_detector(
        "mlp", hidden=256, ridge=0.1, anneal=True, epochs=epochs, calibrate=False, random_state=seed
    )
    return scorer_of(network.fit(codes, np.concatenate([one.labels for one in harvests])))


def _distorted(image: Image.Image, rng: Generator) -> Image.Image:
    """Slanted, stretched and tilted a little, on paper of its own colour."""
    axes = np.eye(2) + rng.normal(0, [[0.1, 0.15], [0.015, 0.04]])
    paper = tuple(np.median(rim(np.atleast_3d(np.asarray(image))), axis=0).astype(int).tolist())
    return Image.fromarray(warp(image, *about_middle(axes, image.size), Image.Resampling.BICUBIC, paper))
