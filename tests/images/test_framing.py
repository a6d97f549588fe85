"""A reading does not depend on what surrounds the paper, or on how closely it is seen."""

import io

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter, ImageOps

from patrec.images import Unreadable, find_line
from patrec.images.page.sheet import without_surround
from patrec.models import load
from tests.images.pages import grainy, printed, read, write

TEXT = "25+4=3.0"
PHOTO = Image.fromarray(grainy(printed(TEXT, ink="#303030", paper="#c8c8c8"), 2))


def pasted(colour):
    page = Image.new("RGB", (1200, 900), colour)
    page.paste(PHOTO, (500, 300))
    return page


def half_shaded():
    page = printed(TEXT, paper="#c8c8c8")
    light = np.interp(range(page.width), [0, 55, 60, page.width], [1, 1, 0.9, 0.8])
    return ImageOps.expand(Image.fromarray(grainy(page, 0, light)), 10, 200)


def boxed(text):
    return ImageOps.expand(ImageOps.expand(printed(text), 2, "black"), 20, "white")


def compressed(image):
    file = io.BytesIO()
    image.save(file, "JPEG")
    return Image.open(file)


SURROUNDS = {
    "black corners": lambda: PHOTO.rotate(3, Image.Resampling.BICUBIC, expand=True),
    "black corners, cut off": lambda: PHOTO.rotate(-4),
    "black corners, compressed": lambda: compressed(PHOTO.rotate(-7, Image.Resampling.BICUBIC, expand=True)),
    "black corners and black ink": lambda: printed(TEXT).rotate(5, expand=True),
    "a black border": lambda: ImageOps.expand(PHOTO, 30, "black"),
    "a grainy desk": lambda: grainy(ImageOps.expand(PHOTO, 150, 60), 8),
    "corners like one end of the paper": lambda: half_shaded(),
    "a white page": lambda: pasted("white"),
    "a blue page": lambda: pasted("navy"),
    "a drawn box": lambda: boxed(TEXT),
    "a drawn box, turned": lambda: boxed(TEXT).rotate(2, Image.Resampling.BICUBIC, True, fillcolor="white"),
}


@pytest.mark.parametrize("surround", SURROUNDS)
def test_a_surround_is_not_read(surround):
    assert read(SURROUNDS[surround]()) == TEXT


def test_a_turned_blank_page_has_no_ink():
    with pytest.raises(Unreadable, match="no ink was found"):
        find_line(Image.new("L", (300, 100), 220).rotate(5, expand=True))


@pytest.mark.parametrize("blur", [0, 3, 6])
def test_a_straight_stroke_is_no_sheet(blur):
    page = Image.new("L", (200, 200), "white")
    ImageDraw.Draw(page).rectangle([90, 30, 110, 170], "black")
    page = page.filter(ImageFilter.GaussianBlur(blur))
    assert without_surround(page)[0] is page


def bold(text, size, margin):
    page = Image.new("L", (4 * size, 2 * size))
    ImageDraw.Draw(page).text((size // 4, 0), text, 255, font_size=size, stroke_width=size // 18)
    return ImageOps.expand(page.crop(page.getbbox()), margin)


@pytest.mark.parametrize("size", [40, 200, 600])
@pytest.mark.parametrize("text", ["0", "8", "4", "80", "2 . 4"])
def test_bold_writing_may_fill_an_image_of_any_size(text, size):
    chalk = bold(text, size, size // 8)
    assert read(chalk) == read(ImageOps.invert(chalk)) == text.replace(" ", "")


def test_a_pencil_beside_small_writing_is_no_close_up():
    page = write(Image.new("L", (1300, 1000), 230), TEXT, (300, 480), 30)
    ImageDraw.Draw(page).line([1000, 0, 1150, 600], 90, 40)
    assert read(page) == TEXT


@pytest.mark.parametrize(
    ("image", "ink"),
    [(pasted("white"), lambda shade: shade < 128), (bold("42", 600, 90), lambda shade: shade > 128)],
    ids=["pasted", "close up"],
)
def test_places_are_in_the_whole_image(image, ink):
    lattice = load("handwriting").lattice(image)
    places = lattice.places[lattice.best_path()]
    around = [*places[:, :2].min(axis=0), *places[:, 2:].max(axis=0)]
    box = Image.fromarray(ink(np.asarray(image.convert("L")))).getbbox()
    assert around == pytest.approx(box, abs=0.03 * (box[2] - box[0]))
