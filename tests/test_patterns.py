"""Files of patterns, damaged at random: each is read or refused, and nothing else happens."""

import json
import random
import re
from functools import partial

import pytest

import patrec
from patrec.images import load_image
from patrec.patterns import kind_of, opened
from patrec_base import InputError, LimitError
from tests.images.forms import oriented, saved
from tests.images.pages import printed
from tests.ocr.test_hocr import FORMS, OTHER_ENGINES, document, word

INKML = """<ink xmlns="http://www.w3.org/2003/InkML"><definitions><traceFormat xml:id="f">
<channel name="Y" orientation="-ve"/><channel name="X" units="cm"/></traceFormat>
<context xml:id="c" traceFormatRef="#f">
<canvasTransform><mapping type="identity"/></canvasTransform></context>
<trace xml:id="d">5 5, 6 #1F</trace></definitions><context contextRef="#c"/><traceView traceDataRef="#d"/>
<traceGroup contextRef="#c"><trace xml:id="t" continuation="begin">10 0,'9'1.5,"1"-1,* *,!3!4e1</trace>
<trace continuation="end" priorRef="#t">1 2, 3 4</trace><trace type="penUp">0 0</trace></traceGroup></ink>"""
JSON = {"strokes": [[[0, 0, 1], [3, 9, 2]], {"x": [1, 2], "y": [3, 4]}, {"points": [{"x": 1, "y": 2.5}]}]}
TEXTS = {
    ".inkml": INKML,
    ".json": json.dumps(JSON),
    ".hocr": document(*map(word, FORMS.values()), *OTHER_ENGINES.values()),
}
ODD = ["", "-1", "0", "1e308", "nan", "9" * 400, "null", "[]", "{}", "*", "?", "#"]
SMALL = printed("7+1", 20)
IMAGES = {
    format: partial(saved, SMALL.convert(mode), format, exif=oriented(6), **options)
    for format, mode, options in [
        ("PNG", "RGBA", {}),
        ("JPEG", "RGB", {}),
        ("GIF", "P", {}),
        ("BMP", "P", {}),
        ("TIFF", "L", {}),
        ("PPM", "L", {}),
        ("WEBP", "RGB", {}),
    ]
}


def mutated_text(data, rng):
    """Whole tags, words and numbers are replaced, so that the result is often still well formed."""
    tokens = re.findall(r"<[^>]*>|[^<]+" if rng.random() < 0.3 else r"[\w.#-]+|.", data.decode(), re.DOTALL)
    for _ in range(rng.randint(1, 3)):
        tokens[rng.randrange(len(tokens))] = rng.choice(rng.choice([ODD, tokens]))
    return "".join(tokens).encode()


def mutated_bytes(data, rng):
    data = bytearray(data[: rng.randint(1, len(data))] if rng.random() < 0.2 else data)
    for _ in range(rng.randint(1, 3)):
        data[rng.randrange(min(len(data), rng.choice([40, 200, 9999])))] = rng.choice(
            [0, 1, 255, rng.randrange(256)]
        )
    return bytes(data)


def is_read(path, data):
    path.write_bytes(data)
    try:
        pattern = opened(path)
        load_image(pattern) if kind_of(pattern) == "image" else patrec.recognize(pattern, "number")
    except (InputError, LimitError):
        return False
    return True


@pytest.mark.filterwarnings("ignore::UserWarning:PIL")
@pytest.mark.parametrize("kind", [*TEXTS, *IMAGES])
def test_a_damaged_file_is_read_or_refused(kind, tmp_path, monkeypatch):
    monkeypatch.setattr(patrec.limits, "pixels", 2_000_000)
    rng, path = random.Random(0), tmp_path / f"a{kind}"
    data, mutated = (
        (TEXTS[kind].encode(), mutated_text) if kind in TEXTS else (IMAGES[kind]().read(), mutated_bytes)
    )
    assert is_read(path, data)
    assert sum(not is_read(path, mutated(data, rng)) for _ in range(40)) > 1
