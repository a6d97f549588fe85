"""The `rapidocr` model: PaddleOCR's networks, as the RapidOCR package ships them.

RapidOCR finds the lines. Its reading network is run here, since only its raw scores can be held to a grammar.
"""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from patrec.images.loading import load_image
from patrec.ocr.page import Page, joined
from patrec_base import Array, InputError, PatrecError
from patrec_syntax import Grammar, Lattice
from patrec_syntax.inputs.frames import Frames

_HEIGHT, _LEAST_WIDTH, _MOST_WIDTH = 48, 320, 4096
_SURE = 0.8
"""An image that reads this surely as one line, on average over its symbols, is likely to be just that."""
_TALL = 1.5
_DETAIL = 4
"""A large line is first shrunk to about so many times the size that is read."""
_DETECTED_SIDE = 2000


class _Line(NamedTuple):
    scores: Array
    boxes: Array
    """Of each frame."""


@dataclass(frozen=True, eq=False)
class RapidOcr:
    """A model made of a CTC network for lines and a detector that finds them."""

    columns: tuple[str, ...]
    """The network's symbols. The first is the blank, and the last is the space."""
    network: Callable[[Array], Array]
    """From (1, blue green red, 48, width) in -1 to 1, to (1, frames, columns) probabilities."""
    detector: Callable[[Image.Image], Sequence[Array]]
    """Each line's four corners, clockwise from its top left, in reading order."""
    grammars: Mapping[str, Grammar] = field(default_factory=dict)

    @classmethod
    def installed(cls) -> "RapidOcr":
        """With the networks inside the package, which are named outright so that it downloads nothing."""
        if not find_spec("onnxruntime"):
            raise _missing()
        from onnxruntime import InferenceSession

        session = InferenceSession(_shipped("rec"), providers=["CPUExecutionProvider"])
        symbols = session.get_modelmeta().custom_metadata_map["character"].splitlines()
        name = session.get_inputs()[0].name
        return cls(("", *symbols, " "), lambda batch: session.run(None, {name: batch})[0], _detect)

    @property
    def alphabet(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.columns[1:]))

    def lattice(self, x: Any) -> Page:
        """The image may be one line, or a photo with lines somewhere in it."""
        image = load_image(x).convert("RGB")
        found = cache(partial(self._found, image))
        return Page(partial(self._rounds, image, found), lambda: self._frames(found()))

    def save(self, path: str | os.PathLike[str]) -> None:
        raise PatrecError("the `rapidocr` model belongs to its package, and cannot be saved")

    def _rounds(self, image: Image.Image, found: Callable[[], list[_Line]]) -> Iterator[Iterator[Lattice]]:
        """The detector is slow and cuts tight crops badly, so the whole image is tried as a line first."""
        width, height = image.size
        whole = self._read(image, np.array([[0, 0], [width, 0], [width, height], [0, height]]))
        peaks = whole.scores.max(axis=1)[whole.scores.argmax(axis=1) > 0]
        is_sure = len(peaks) > 1 and peaks.mean() > _SURE
        if is_sure:
            yield map(self._frames, [[whole]])
        lines = found()
        yield map(self._frames, [*([line] for line in lines + [whole] * (not is_sure)), *_rows(lines)])
        yield from joined(lines, self._frames)

    def _found(self, image: Image.Image) -> list[_Line]:
        lines = []
        for corners in self.detector(image):
            width, height = _sides(corners)
            turns = (0, 1, 3) if height > _TALL * width else (0,)
            readings = [self._read(image, np.roll(corners, turn, axis=0)) for turn in turns]
            lines.append(max(readings, key=lambda line: float(line.scores[:, 1:].max(axis=1).sum())))
        return lines

    def _read(self, image: Image.Image, corners: Array) -> _Line:
        length, height = _sides(corners)
        width = min(max(round(_HEIGHT * length / height), 8), _MOST_WIDTH)
        pixels = np.asarray(_cut_out(image, corners, width), np.float32)
        batch = np.zeros((1, 3, _HEIGHT, max(width, _LEAST_WIDTH)), np.float32)
        batch[0, :, :, :width] = pixels.transpose(2, 0, 1)[::-1] / 127.5 - 1
        scores = self.network(batch)[0]
        along = np.minimum(np.linspace(0, batch.shape[3] / width, len(scores) + 1), 1)[:, None]
        top, bottom = (corners[a] + along * (corners[b] - corners[a]) for a, b in ((0, 1), (3, 2)))
        points = np.array([top[:-1], top[1:], bottom[:-1], bottom[1:]])
        return _Line(scores, np.hstack([points.min(axis=0), points.max(axis=0)]).round().astype(np.int64))

    def _frames(self, lines: Sequence[_Line]) -> Lattice:
        """Between two lines stands a frame that is a space, or less likely a blank."""
        between = np.zeros((1, len(self.columns)), np.float32)
        between[0, [0, -1]] = 0.25, 0.75
        parts = [part for line in lines for part in (_Line(between, line.boxes[:1]), line)][1:]
        if not parts:
            return Frames([], self.columns)
        scores, boxes = map(np.vstack, zip(*parts, strict=True))
        return Frames(scores, self.columns, 0, boxes)


def _rows(lines: Sequence[_Line]) -> list[list[_Line]]:
    """Lines that go on from each other, for the detector often cuts at a wide space."""
    rows: list[list[_Line]] = []
    for line in sorted(lines, key=lambda line: line.boxes[0, 0]):
        left, top, _, bottom = line.boxes[0]
        for row in rows:
            _, above, right, below = row[-1].boxes[-1]
            if above < (top + bottom) / 2 < below and abs(left - right) < 2 * (bottom - top):
                row.append(line)
                break
        else:
            rows.append([line])
    return [row for row in rows if len(row) > 1]


def _cut_out(image: Image.Image, corners: Array, width: int) -> Image.Image:
    """A line, level and of the network's height. A transform samples too sparsely to shrink it too."""
    length, height = _sides(corners)
    factor = max(1, height // (_DETAIL * _HEIGHT), length // (_DETAIL * _MOST_WIDTH))
    source = image.reduce(factor) if factor > 1 else image
    size, quad = _sides(corners / factor), (corners[[0, 3, 2, 1]] / factor).ravel().tolist()
    cut = source.transform(size, Image.Transform.QUAD, quad, Image.Resampling.BICUBIC)
    return cut.resize((width, _HEIGHT), Image.Resampling.BILINEAR)


def _sides(corners: Array) -> tuple[int, int]:
    width, height = np.linalg.norm(corners[[1, 3]] - corners[0], axis=1)
    return max(round(width), 1), max(round(height), 1)


def _detect(image: Image.Image) -> Sequence[Array]:
    image = image.reduce(factor := max(1, max(image.size) // _DETECTED_SIDE))
    # It scales the shorter side up to hundreds of pixels, which a thin strip would make huge.
    page = Image.new(
        "RGB", (max(image.width, image.height // 2, 32), max(image.height, image.width // 2, 32))
    )
    page.paste(image.resize((1, 1), Image.Resampling.BOX).resize(page.size))
    page.paste(image)
    boxes = getattr(_engine()(page, use_det=True, use_cls=False, use_rec=False), "boxes", None)
    return [] if boxes is None else list(factor * np.asarray(boxes, np.float64))


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    return RapidOCR(params={"Global.log_level": "error", "Det.model_path": _shipped("det")})


def _shipped(task: str) -> str:
    package = find_spec("rapidocr")
    files = (
        sorted(Path(package.origin).parent.glob(f"models/*_{task}_*.onnx"))
        if package and package.origin
        else []
    )
    if not files:
        raise _missing()
    return str(files[0])


def _missing() -> InputError:
    return InputError("the model `rapidocr` needs the extra `ocr`: pip install 'patrec[ocr]'")
