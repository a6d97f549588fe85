"""Learn which symbols Tesseract takes for which, and write patrec/ocr/confusions.json.

    python -m recipes.confusions SCRATCH_FOLDER FONT...

Random strings are printed badly and read by the `tesseract` program. Each mark is paired with its true symbol
by parsing, with the table as it stands. Each choice then lends weight to each symbol, and those
weights are fitted by maximum likelihood.
"""

import json
import string
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from patrec.ocr.confusions import TABLE
from patrec.ocr.hocr import lines_in
from patrec.ocr.marks import Mark, lattice_of, marks_of
from patrec.ocr.markup import Element, elements_of
from patrec_syntax import Grammar, Nonterminal, Primitive, Rule

LINES = 7000
_KINDS = (string.ascii_uppercase, string.digits, string.ascii_lowercase, "-./:,+()#%=")
_SHARES = (0.42, 0.36, 0.16, 0.06)
_LEAST = 0.001
_PRIOR = 3.0
"""So many marks are taken to have been read rightly before any is seen, which matters for rare symbols."""


def random_text(rng: np.random.Generator) -> str:
    """A few runs of one kind of symbol each."""
    kinds = rng.choice(len(_KINDS), rng.integers(2, 6), p=_SHARES)
    runs = [rng.choice(list(_KINDS[kind]), 1 if kind == 3 else rng.integers(1, 5)) for kind in kinds]
    return "".join(np.concatenate(runs))


def printed(text: str, font_file: str, rng: np.random.Generator) -> Image.Image:
    """Tilted, blurred, coarse and noisy."""
    font, paper = ImageFont.truetype(font_file, 32), int(rng.integers(170, 256))
    image = Image.new("L", (int(font.getlength(text)) + 20, 48), paper)
    ImageDraw.Draw(image).text((10, 24), text, int(rng.integers(90)), font, "lm")
    image = image.rotate(rng.uniform(-2, 2), Image.Resampling.BICUBIC, fillcolor=paper)
    scale = rng.uniform(0.28, 0.7)
    small = image.filter(ImageFilter.GaussianBlur(rng.uniform(0.2, 1.4)))
    pixels = np.asarray(small.resize((int(scale * image.width), int(scale * 48)), Image.Resampling.BILINEAR))
    noisy = np.clip(pixels + rng.normal(0, rng.uniform(4, 22), pixels.shape), 0, 255).astype(np.uint8)
    return Image.fromarray(noisy).resize(image.size, Image.Resampling.BILINEAR)


def read_by_tesseract(folder: Path, fonts: list[str]) -> Iterator[tuple[str, Element]]:
    rng = np.random.default_rng(0)
    texts = [random_text(rng) for _ in range(LINES)]
    if not (folder / "lines.hocr").exists():
        images = [printed(text, str(rng.choice(fonts)), rng) for text in texts]
        for number, image in enumerate(images):
            image.save(folder / f"{number}.pgm")
        (folder / "list.txt").write_text("".join(f"{number}.pgm\n" for number in range(LINES)))
        command = ["tesseract", "list.txt", "lines", "--psm", "7", "-c", "lstm_choice_mode=2", "hocr"]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
    elements = elements_of((folder / "lines.hocr").read_text("utf-8")).walk()
    return zip(texts, (element for element in elements if "ocr_page" in element.classes), strict=True)


def paired(text: str, page: Element) -> Iterator[tuple[Mark, str]]:
    """Each mark with the symbol that it is, or "". A line whose marks are too few or many is left out."""
    marks = [mark for line in lines_in(page) for mark in marks_of(line) if mark.seen != " "]
    if abs(len(marks) - len(text)) <= 1:
        lattice = lattice_of(marks)
        parse = Grammar([Rule(Nonterminal("S"), map(Primitive, text))]).parse(lattice)
        for arc in parse.best.path if parse.best else ():
            if lattice.starts[arc] % 2:  # The even nodes lead to the room for a dropped symbol.
                yield marks[lattice.starts[arc] // 2], "".join(lattice.symbols_of([arc])).strip()


def fitted(pairs: list[tuple[Mark, str]]) -> dict[str, dict[str, float]]:
    """For each choice, the weight that it lends to each symbol, itself included."""
    names = sorted({name for mark, truth in pairs for name in (*mark.choices, truth)})
    column = {name: index for index, name in enumerate(names)}
    weights = np.zeros((len(pairs), len(names)), np.float32)
    for row, (mark, _) in zip(weights, pairs, strict=True):
        row[[column[name] for name in mark.choices]] = list(mark.choices.values())
    same = np.eye(len(names), dtype=np.float32)
    truths, table = same[[column[truth] for _, truth in pairs]], same + 0.01
    for _ in range(40):
        scores = weights @ table
        counts = table * (weights.T @ (truths / scores))
        chances = weights.T @ (1 / scores.sum(axis=1, keepdims=True))
        table = (counts + _PRIOR * same + 1e-6) / (chances + _PRIOR)
    # A pair needs more than one sighting to count.
    kept = ((counts > 1.5) & (table > _LEAST)) | (same > 0)
    return {
        name: {names[other]: float(f"{table[index, other]:.2g}") for other in kept[index].nonzero()[0]}
        for index, name in enumerate(names)
        if name.strip() and counts[index].sum() > 1.5
    }


def main(folder: str, *fonts: str) -> None:
    read = read_by_tesseract(Path(folder), sorted(fonts))
    table = fitted([pair for text, page in read for pair in paired(text, page)])
    rows = [json.dumps({name: others}, ensure_ascii=False)[1:-1] for name, others in table.items()]
    TABLE.write_text("{\n" + ",\n".join(rows) + "\n}\n", "utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
