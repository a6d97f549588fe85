import io

import numpy as np
import pytest
from PIL import EpsImagePlugin, ExifTags, Image, ImageOps

from patrec.images import Unreadable, load_image
from patrec_base import InputError, LimitError, limits
from tests.images.pages import printed, read

TEXT = "12+3.5=(47)"
CLEAN = printed(TEXT)
GREY = np.asarray(CLEAN.convert("L"))


def saved(image, format="PNG", **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    file.seek(0)
    return file


def on_transparency(colour, mode="RGBA"):
    image = Image.new(mode, CLEAN.size, colour)
    image.putalpha(Image.fromarray(255 - GREY))
    return image


def turned(orientation, transposition):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    return saved(CLEAN.transpose(transposition), "JPEG", exif=exif)


def with_transparent_rim():
    return ImageOps.expand(CLEAN.convert("RGBA"), 8, (0, 0, 0, 0))


FORMS = {
    "EXIF quarter turn": lambda: turned(6, Image.Transpose.ROTATE_90),
    "EXIF half turn, opened": lambda: Image.open(turned(3, Image.Transpose.ROTATE_180)),
    "EXIF mirror": lambda: turned(2, Image.Transpose.FLIP_LEFT_RIGHT),
    "16 bits": lambda: saved(Image.fromarray(GREY.astype(np.uint16) * 200 + 9000)),
    "12 bits in 16": lambda: saved(Image.fromarray(GREY.astype(np.uint16) * 16), "TIFF"),
    "palette": lambda: saved(CLEAN.quantize(16), "GIF"),
    "palette with transparency": lambda: saved(on_transparency("white").quantize(16)),
    "CMYK": lambda: saved(CLEAN.convert("CMYK"), "JPEG"),
    "one bit": lambda: saved(Image.fromarray(GREY > 128)),
    "dark on transparency": lambda: saved(on_transparency("black")),
    "white on transparency": lambda: saved(on_transparency("white")),
    "grey on transparency": lambda: saved(on_transparency(120, "LA")),
    "paper with a transparent rim": lambda: saved(with_transparent_rim()),
    "chalk on a board": lambda: printed(TEXT, ink="#e8e8e0", paper="#284632"),
    "yellow on white": lambda: printed(TEXT, ink="yellow"),
    "red on green of the same luminance": lambda: printed(TEXT, ink=(255, 0, 0), paper=(0, 130, 0)),
    "floats": lambda: GREY / 255,
    "floats about zero": lambda: GREY / 127.5 - 1,
    "booleans": lambda: GREY < 128,
    "a mask in bytes": lambda: (GREY < 128).astype(np.uint8),
    "one channel": lambda: GREY[..., None].astype(np.int64),
    "colour array": lambda: np.asarray(CLEAN),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_an_image_reads_as_the_clean_one(form):
    assert read(FORMS[form]()) == TEXT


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
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    file = saved(CLEAN, format, exif=exif, **options)
    expected = ImageOps.exif_transpose(Image.open(file))
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 100)
    assert np.array_equal(load_image(file), expected)
    assert Image.MAX_IMAGE_PIXELS == 100


def test_postscript_is_never_opened(monkeypatch):
    monkeypatch.setattr(EpsImagePlugin, "Ghostscript", lambda *_: pytest.fail("Ghostscript was started"))
    with pytest.raises(InputError, match="not an image in a format that is read"):
        load_image(saved(CLEAN, "EPS"))
