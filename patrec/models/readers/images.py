"""The reader of images: a detector's opinion of every candidate segment of a line, as a lattice."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np

from patrec.images import Line, Segments, find_line
from patrec.images.features import MNIST_MARGIN
from patrec.images.segmenters import DEFAULT, Segmenter, cut_of
from patrec.images.segments import cut_marks, whole_marks
from patrec.ink import as_ink
from patrec.models.archive import Archive, write_archive
from patrec.models.contents import checked_number
from patrec.models.grammars import StoredGrammars
from patrec.models.readers.detector import (
    NOT_A_SYMBOL,
    SPECK,
    UNLABELLED,
    Detector,
    classes_of,
    clipped_logs,
    lean,
    probabilities_of,
)
from patrec.models.readers.inputs import Inputs
from patrec.models.readers.odds import speck_odds, symbol_odds
from patrec.patterns import kind_of, opened
from patrec_base import InputError
from patrec_stat import pack, scorer_of, unpack
from patrec_stat.arrays import Floats, Ints, Mask
from patrec_syntax import Grammar, Lattice

# In heights of a usual symbol.
_LARGEST_SPECK, _WIDEST_SYMBOL = 0.4, 2.6
_SURELY_A_SYMBOL = 0.97
_BATCH = 512
_PIXEL_SETTINGS = ("ink", "paper", "margin")
_USUAL_SETTINGS: dict[str, Any] = {"paper": 0.0, "margin": MNIST_MARGIN, "segmenter": DEFAULT}
"""For a model file that lacks them."""


class Reader:
    """A model that reads one line of symbols from an image.

    `features` names what the detector was fitted on: `pixels`, `gradients` or `patches`. Pixels are square
    images like MNIST's, as rows, with values from `paper` to `ink`, and a `margin` around each symbol as a
    share of its size. Without `ink` or `margin`, the reader takes the usual form in which the detector best
    reads printed samples of its own classes.

    `segmenter` cuts symbols that touch: a name or a function, as `patrec.images.segmenters` describes.
    Where the detector lacks the classes NOT_A_SYMBOL and SPECK, the size and shape of a segment stand in.
    """

    KIND: ClassVar[str] = "reader"

    def __init__(
        self,
        detector: Detector,
        features: str = "pixels",
        *,
        ink: float | None = None,
        paper: float = 0.0,
        margin: float | None = None,
        segmenter: Segmenter = DEFAULT,
        grammars: Mapping[str, Grammar] | None = None,
    ) -> None:
        self._classes, self.alphabet = classes_of(detector)
        cut_of(segmenter)
        self.detector, self.segmenter = detector, segmenter
        self.grammars = StoredGrammars(grammars or {})
        self._is_symbol = np.isin(self._classes, self.alphabet)
        self._inputs = Inputs.suiting(detector, features, paper, ink, margin)

    def __repr__(self) -> str:
        return f"<Reader of {' '.join(self.alphabet)}>"

    def lattice(self, x: Any) -> Lattice:
        """Every plausible reading of an image, or of ink once it is drawn.

        Raises Unreadable unless it shows one line of writing.
        """
        drawing, x = None, opened(Path(x) if isinstance(x, str) else x)
        if kind_of(x) == "ink":
            from patrec.ink.drawing import draw

            drawing = draw(as_ink(x))
        segments, probabilities, is_scored = self._detect(find_line(drawing.image if drawing else x))
        logps = np.where(is_scored[:, None], self._logps(segments, probabilities), -np.inf)
        boxes = segments.line.places(segments.boxes)
        places = drawing.places(boxes) if drawing else boxes
        return lean(Lattice.from_spans(segments.spans, logps, (*self.alphabet, None), places))

    def _logps(self, segments: Segments, probabilities: Floats) -> Floats:
        """Log probabilities of each symbol, and last of a speck (segments × alphabet + 1)."""
        columns = dict(zip(self._classes, probabilities.T, strict=True))
        symbols = np.column_stack([columns[label] for label in self.alphabet])
        if NOT_A_SYMBOL not in columns:
            symbols *= symbol_odds(segments, self.alphabet)
        skipped = [columns[name] for name in (SPECK, UNLABELLED) if name in columns]
        specks = sum(skipped) if skipped else speck_odds(segments, self.alphabet)
        logps = clipped_logs(np.column_stack([symbols, specks]))
        if UNLABELLED not in columns:  # No grammar may get its way by ignoring a real stroke.
            logps[segments.extents.max(axis=1) > _LARGEST_SPECK, -1] = -np.inf
        return logps

    def _detect(self, line: Line) -> tuple[Segments, Floats, Mask]:
        """The segments, their probabilities, and which have any. What is surely one symbol is not cut."""
        whole = whole_marks(line)
        first = self._probabilities(whole, np.arange(len(whole)))
        is_symbol = (first @ self._is_symbol > _SURELY_A_SYMBOL) & (whole.extents[:, 0] < _WIDEST_SYMBOL)
        # A detector that has never seen a wrong cut takes anything for a symbol.
        is_settled = np.asarray(whole.marks[is_symbol].any(axis=0) & (NOT_A_SYMBOL in self._classes))
        segments = cut_marks(whole, ~is_settled, self.segmenter)
        if segments is whole:
            return whole, first, np.ones(len(whole), bool)
        known = {marks.tobytes(): row for row, marks in enumerate(whole.marks)}
        rows = np.array([known.get(marks.tobytes(), -1) for marks in segments.marks])
        is_known = (rows >= 0) & ~segments.cuts.any(axis=1)
        is_next = ~is_known & ~segments.marks[:, is_settled].any(axis=1)
        probabilities = first[rows]
        probabilities[is_next] = self._probabilities(segments, np.flatnonzero(is_next))
        return segments, probabilities, is_known | is_next

    def _probabilities(self, segments: Segments, chosen: Ints) -> Floats:
        if not len(chosen):
            return np.zeros((0, len(self._classes)))
        batches = np.array_split(chosen, len(chosen) // _BATCH + 1)
        answers = [probabilities_of(self.detector, self._inputs.rows(segments, batch)) for batch in batches]
        return np.concatenate(answers, dtype=float)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a model file. Raises PatrecError if the detector or the segmenter cannot be stored."""
        if callable(self.segmenter):
            raise InputError(
                "a model file holds no code, and so only a segmenter's name: "
                "make the function the `cut` of a file in patrec/images/segmenters"
            )
        scorer, arrays = pack(scorer_of(self.detector))
        keys = _PIXEL_SETTINGS if self._inputs.features == "pixels" else ["ink"]
        settings = {key: getattr(self._inputs, key) for key in ("features", *keys)}
        settings |= {} if self.segmenter == DEFAULT else {"segmenter": self.segmenter}
        write_archive(Archive(self.KIND, settings | {"scorer": scorer}, arrays, self.grammars.texts()), path)

    @classmethod
    def from_archive(cls, archive: Archive) -> Self:
        """The reader that `save` wrote."""
        settings = _USUAL_SETTINGS | dict(archive.settings)
        return cls(
            unpack(settings["scorer"], archive.arrays),
            settings["features"],
            segmenter=settings["segmenter"],
            grammars=StoredGrammars(archive.grammars),
            **{key: checked_number(settings[key], -1e9) for key in _PIXEL_SETTINGS},
        )
