"""The `rapidocr` model around a mock engine, and around the real one where it is installed."""

import numpy as np
import pytest
from PIL import Image, ImageDraw

import patrec
from patrec.ocr import rapid
from patrec.ocr.rapid import RapidOcr
from patrec_base import InputError

COLUMNS = ("", "A", "B", "8", "1", " ")
CODE = patrec.Grammar.from_regex("[AB]{2}[18]")


def network(batch):
    """The red in each eighth of a line's height names a column. B and 8 look alike to it."""
    reds = (batch[0, 2, 24, 4::8] + 1) * 127.5
    is_named = np.abs(reds / 10 - np.round(reds / 10)) < 0.1
    columns = np.where(is_named & (reds < 55), np.round(reds / 10), 0).astype(int)
    scores = np.eye(len(COLUMNS))[columns] + 1e-5
    scores[columns == 3, 2] = 0.2
    return (scores / scores.sum(axis=1, keepdims=True))[None]


def strip(text):
    reds = [red for symbol in text for red in (10 * COLUMNS.index(symbol), 255)]
    return Image.fromarray(np.array([[(red, 255, 255) for red in reds]], np.uint8).repeat(48, 0).repeat(8, 1))


def photo(*placed):
    image, quads = Image.new("RGB", (400, 400), "white"), []
    for text, left, top in placed:
        image.paste(strip(text), (left, top))
        right, bottom = left + 16 * len(text), top + 48
        quads.append(np.array([[left, top], [right, top], [right, bottom], [left, bottom]], float))
    return image, RapidOcr(COLUMNS, network, lambda _: quads)


def test_a_crop_needs_no_detector():
    result = patrec.recognize(strip("A81"), CODE, RapidOcr(COLUMNS, network, None))
    assert (result.verdict, result.detected, result.text) == ("accepted", "A81", "AB1")
    assert [found.place for found in result.primitives] == [(0, 0, 8, 48), (16, 0, 24, 48), (32, 0, 40, 48)]


def test_the_line_that_fits_is_found_in_a_photo():
    image, model = photo(("1111", 10, 10), ("AA1", 200, 300))
    result = patrec.recognize(image, CODE, model)
    assert (result.text, result.primitives[0].place) == ("AA1", (200, 300, 208, 348))


def test_pieces_of_one_row_and_two_lines_are_joined():
    image, model = photo(("111", 10, 10), ("811", 80, 12))
    assert patrec.recognize(image, patrec.Grammar.from_regex("[18]+"), model).text == "111811"
    image, model = photo(("ABA", 10, 10), ("AB1", 10, 70))
    assert patrec.recognize(image, patrec.Grammar.from_regex("ABAAB1"), model).verdict == "accepted"


def test_other_text_and_no_text_are_refused():
    image, model = photo(("1111", 10, 10))
    assert "nats less likely" in patrec.recognize(image, CODE, model).reason
    assert patrec.recognize(image, model=model).text == "1111"
    assert patrec.recognize(photo()[0], CODE, photo()[1]).reason == "no ink was found that reads as text"


def test_without_the_extra_the_error_says_how_to_install_it(monkeypatch):
    monkeypatch.setattr(rapid, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"pip install 'patrec\[ocr\]'"):
        RapidOcr.installed()


def test_the_real_engine_finds_a_plate_among_other_text():
    pytest.importorskip("rapidocr")
    image = Image.new("RGB", (640, 480), "white")
    ImageDraw.Draw(image).text((30, 30), "CITY MOTORS", "black", font_size=50)
    ImageDraw.Draw(image).text((300, 380), "KT482XA", "black", font_size=40)
    result = patrec.recognize(image, patrec.Grammar.from_regex(r"[A-Z]{2}\d{3}[A-Z]{2}"), "rapidocr")
    assert (result.verdict, result.text) == ("accepted", "KT482XA")
