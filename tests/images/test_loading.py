import io

import numpy as np
import pytest
from PIL import EpsImagePlugin, Image, ImageOps

from patrec.images import Unreadable, load_image
from patrec_base import InputError, LimitError, limits
from tests.images.forms import oriented, saved
from tests.images.pages import printed, read

TEXT = "12+3.5=(47)"
CLEAN = printed(TEXT)
GREY = np.asarray(CLEAN.convert("L"))


def test_paths_are_read_whatever_their_ending(tmp_path):
    CLEAN.save(tmp_path / "café.JPG", "PNG")
    assert read(tmp_path / "café.JPG") == read(str(tmp_path / "café.JPG")) == TEXT


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (io.BytesIO(b""), "not an image"),
        (io.BytesIO(b"1+2"), "not an image"),
        (io.BytesIO(saved(CLEAN).read()[:400]), "damaged"),
        (Image.open(io.BytesIO(saved(CLEAN).read()[:400])), "damaged"),
        (np.zeros(9), "height × width"),
        (np.zeros((0, 9)), "height × width"),
        (np.zeros((3, 40, 40)), "height × width"),
        (np.full((9, 9), np.nan), "NaN"),
        (Image.new("L", (0, 0)), "no pixels"),
        (7, "not int"),
    ],
)
def test_what_is_no_image_is_an_error_and_not_a_rejection(source, message):
    with pytest.raises(InputError, match=message) as caught:
        load_image(source)
    assert not isinstance(caught.value, Unreadable)


@pytest.mark.parametrize("form", [saved, Image.Image.copy, np.asarray])
def test_too_many_pixels_name_the_limit(monkeypatch, form):
    monkeypatch.setattr(limits, "pixels", GREY.size - 1)
    with pytest.raises(LimitError, match="limit `pixels`"):
        load_image(form(CLEAN))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("orientation", [1, 6])
@pytest.mark.parametrize(
    ("format", "options"), [("PNG", {}), ("JPEG", {}), ("TIFF", {}), ("TIFF", {"compression": "tiff_lzw"})]
)
def test_the_limit_of_pillow_neither_applies_nor_changes(monkeypatch, format, options, orientation):
    file = saved(CLEAN, format, exif=oriented(orientation), **options)
    expected = ImageOps.exif_transpose(Image.open(file))
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 100)
    assert np.array_equal(load_image(file), expected)
    assert Image.MAX_IMAGE_PIXELS == 100


def test_the_callers_image_stays_as_it_is():
    image = CLEAN.copy()
    load_image(image).thumbnail((9, 9))
    assert image.size == CLEAN.size


def test_postscript_is_never_opened(monkeypatch):
    monkeypatch.setattr(EpsImagePlugin, "Ghostscript", lambda *_: pytest.fail("Ghostscript was started"))
    with pytest.raises(InputError, match="not an image in a format that is read"):
        load_image(saved(CLEAN, "EPS"))


@pytest.mark.parametrize("format", ["TGA", "ICO", "SGI", "DDS", "DIB", "PCX"])
def test_all_that_pillow_decodes_by_itself_is_read(format):
    file = saved(CLEAN.convert("RGB"), format)
    expected = Image.open(file).convert("RGB")
    assert np.array_equal(load_image(file), expected)


def test_an_impossible_length_is_damage():
    signature = saved(CLEAN, "JPEG2000").read(12)
    box = b"\0\0\0\1ftyp" + (2**60).to_bytes(8)
    with pytest.raises(InputError):
        load_image(io.BytesIO(signature + box + bytes(99)))
