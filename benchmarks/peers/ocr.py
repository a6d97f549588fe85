"""Reading photos beside PP-OCRv4 and Tesseract, and what decoding under a pattern adds to PP-OCRv4's network.

Each engine is loaded beforehand and told that the image is one line, so PP-OCRv4 runs neither its detector
nor its test for upturned text. Engines misread different photos, so the check is against the labels.
"""

import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

from PIL import Image

import patrec
from benchmarks.peers.contest import Contest
from patrec.datasets import read_examples

PLATE = r"[A-Z]{2}\d{3}[A-Z]{2}"
PLATES, PHOTOS = 20, 40
SPELLINGS = str.maketrans("xX*−", "×××-", " \n")


def contests(data: Path) -> Iterator[Contest]:
    from rapidocr_onnxruntime import RapidOCR

    engine = RapidOCR(intra_op_num_threads=1, inter_op_num_threads=1)
    yield decoding(data, engine)
    yield reading(
        data,
        "rapidocr-onnxruntime, PP-OCRv4",
        lambda path: engine(path, use_det=False, use_cls=False)[0][0][0],
    )

    import tesserocr

    languages = subprocess.run(["tesseract", "--list-langs"], capture_output=True, text=True, check=True)
    with tesserocr.PyTessBaseAPI(languages.stdout.split('"')[1], psm=tesserocr.PSM.SINGLE_LINE) as tesseract:

        def read(path):
            with Image.open(path) as image:
                tesseract.SetImage(image)
            return tesseract.GetUTF8Text()

        yield reading(data, f"tesserocr, Tesseract {tesserocr.tesseract_version().split()[1]}", read)


def decoding(data: Path, engine) -> Contest:
    reader, grammar = engine.text_rec, patrec.Grammar.from_regex(PLATE)
    images = [engine.load_img(one.pattern) for one in read_examples(data / "plates/labels.jsonl")[:PLATES]]
    lines = [reader.resize_norm_img(image, 320 / 48)[None] for image in images]
    scores, alphabet = [reader.session(line)[0][0] for line in lines], reader.postprocess_op.character

    def keeps_what_fits(texts, outputs):
        """Where the network's own reading fits the pattern, it is the best that does."""
        free = [reader.postprocess_op(output)[0][0] for output in outputs]
        kept = [text == own for text, own in zip(texts, free, strict=True) if re.fullmatch(PLATE, own)]
        return any(kept) and all(kept) and all(re.fullmatch(PLATE, text) for text in texts)

    return Contest(
        f"CTC decoding of a plate under a pattern, {len(scores[0])} frames × {len(alphabet):,}",
        "rapidocr-onnxruntime, PP-OCRv4's network alone",
        20,
        lambda: [patrec.recognize(patrec.Lattice.from_ctc(one, alphabet), grammar).text for one in scores],
        lambda: [reader.session(line)[0] for line in lines],
        keeps_what_fits,
        items=PLATES,
    )


def reading(data: Path, peer: str, read) -> Contest:
    photos = read_examples(data / "sums/labels.jsonl")[:PHOTOS]

    def right(texts):
        return sum(text.translate(SPELLINGS) == one.label for text, one in zip(texts, photos, strict=True))

    return Contest(
        "a photo from `sums` to its reading",
        peer,
        2,
        lambda: [
            result.text if (result := patrec.recognize(one.pattern, "arithmetic")) else "" for one in photos
        ],
        lambda: [read(one.pattern) for one in photos],
        lambda ours, theirs: right(ours) >= right(theirs) > 0,
        items=PHOTOS,
        remark=lambda ours, theirs: f"of {PHOTOS}, {right(ours)} right against {right(theirs)}",
    )
