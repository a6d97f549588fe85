"""Finding the one line on a page, whatever else is there."""

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps

from patrec.images import Unreadable, find_line
from patrec.models import load
from tests.images.pages import grainy, printed, read, write

TEXT = "(25-4)/7=3.0"


def page(size=(800, 600)):
    return Image.new("RGB", size, "#e6e1d2")


def ruled(sheet, spacing, colour="#96afd7", upright=False):
    for at in range(17, max(sheet.size), spacing):
        ImageDraw.Draw(sheet).line([0, at, sheet.width, at + sheet.width // 100], colour, 2)
        if upright:
            ImageDraw.Draw(sheet).line([at, 0, at, sheet.height], colour, 2)
    return sheet


def written(sheet):
    return write(sheet, TEXT, (230, 270), ink="#142878")


def on_a_desk():
    wood = np.random.default_rng(0).normal(80, 10, (120, 10)).astype(np.uint8)
    desk = Image.fromarray(wood).resize((800, 600), Image.Resampling.BICUBIC).convert("RGB")
    ImageDraw.Draw(desk).polygon([90, 70, 740, 35, 770, 540, 40, 570], "#e6e1d2")
    return written(desk)


def specked():
    sheet = written(page())
    for x, y in np.random.default_rng(3).uniform(0, (800, 600), (80, 2)):
        ImageDraw.Draw(sheet).circle((x, y), 1, "#404040")
    return sheet


def underlined():
    sheet = written(page())
    ImageDraw.Draw(sheet).line([235, 329, 480, 331], "#142878", 3)
    return sheet


def cropped_to_the_ink(text, size=48):
    image = printed(text, size)
    return image.crop(ImageOps.invert(image).getbbox())


def patterned():
    crop = ImageOps.expand(cropped_to_the_ink(TEXT), 5, "white").point(lambda shade: 100 + 0.6 * shade)
    rows, columns = np.indices(crop.size[::-1])
    return grainy(crop, light=0.8 + 0.12 * np.sin(rows) * np.sin(columns))


SCENES = {
    "wide margins": lambda: grainy(written(page())),
    "a slope of light": lambda: grainy(written(page()), light=np.linspace(0.3, 1, 800)),
    "a steep slope of light": lambda: grainy(
        printed(TEXT), 0, np.interp(range(printed(TEXT).width), [0, 90], [0.3, 1])
    ),
    "a hard shadow": lambda: grainy(written(page()), light=np.where(np.arange(800) < 360, 0.45, 1)),
    "heavy noise": lambda: grainy(written(page()), 18),
    "patterned paper": lambda: patterned(),
    "faint pencil": lambda: grainy(printed(TEXT, ink="#c4c4c4"), 2),
    "ruled paper": lambda: grainy(written(ruled(page(), 58))),
    "black rules": lambda: grainy(written(ruled(page(), 60, "black"))),
    "squared paper": lambda: grainy(written(ruled(page(), 30, upright=True))),
    "a crop of squared paper": lambda: written(ruled(page(), 30, upright=True)).crop((200, 255, 560, 345)),
    "a desk": on_a_desk,
    "specks": specked,
    "an underline": underlined,
    "skew upwards": lambda: printed(TEXT).rotate(9, Image.Resampling.BICUBIC, expand=True, fillcolor="white"),
    "skew downwards": lambda: printed(TEXT).rotate(
        -6, Image.Resampling.BICUBIC, expand=True, fillcolor="white"
    ),
    "tiny": lambda: printed(TEXT, 20),
    "huge": lambda: printed(TEXT, 500),
    "the tips of the next line": lambda: write(printed(TEXT), "888", (40, 76)),
}


@pytest.mark.parametrize("scene", SCENES)
def test_the_line_is_read(scene):
    assert read(SCENES[scene]()) == TEXT


@pytest.mark.parametrize("text", [TEXT, "7", "17", "2+2", "4.5"])
def test_a_crop_may_have_no_margin(text):
    assert read(cropped_to_the_ink(text)) == text


@pytest.mark.parametrize("size", [10, 14, 16])
def test_tiny_print_without_a_margin_is_not_erased_as_a_rule(size):
    assert read(cropped_to_the_ink("12+34=47", size)) == "12+34=47"


def test_small_writing_in_a_large_photo_is_read_and_placed():
    photo = write(page((4000, 3000)), TEXT, (2500, 700), 40)
    lattice = load("handwriting").lattice(photo)
    path = lattice.best_path()
    assert "".join(lattice.symbols_of(path)) == TEXT
    places = lattice.places[path]
    around = [*places[:, :2].min(axis=0), *places[:, 2:].max(axis=0)]
    assert around == pytest.approx(photo.convert("L").point(lambda shade: shade < 128).getbbox(), abs=3)


BLANKS = {
    "white": lambda: page(),
    "black": lambda: np.zeros((50, 200)),
    "transparent": lambda: Image.new("RGBA", (200, 50)),
    "one pixel": lambda: np.ones((1, 1)),
    "one row": lambda: np.ones((1, 900)),
    "noise": lambda: grainy(page(), 12),
    "a slope of light": lambda: grainy(page((200, 100)), light=np.linspace(0.4, 1, 200)),
    "ruled": lambda: grainy(ruled(page(), 50)),
    "squared": lambda: grainy(ruled(page(), 30, upright=True)),
    "a speck": lambda: write(page(), ".", (300, 300)),
}


@pytest.mark.parametrize("blank", BLANKS)
def test_a_blank_page_has_no_ink(blank):
    with pytest.raises(Unreadable, match="no ink was found"):
        find_line(BLANKS[blank]())


@pytest.mark.parametrize(
    ("second", "place", "size"),
    [("34+1", (230, 330), 48), ("8", (260, 316), 48), ("56", (600, 480), 48), ("1+2=3", (230, 350), 24)],
)
def test_a_second_line_is_refused(second, place, size):
    with pytest.raises(Unreadable, match="several lines"):
        find_line(write(written(page()), second, place, size))


def test_a_column_of_digits_is_refused():
    with pytest.raises(Unreadable, match="several lines"):
        find_line(write(page(), "1\n2\n3", (300, 200)))


@pytest.mark.parametrize("sign", "-=")
def test_a_lone_flat_sign_is_not_blown_up_to_the_height_of_a_digit(sign):
    assert len(find_line(printed(sign)).ink) < 30


@pytest.mark.parametrize("seed", range(12))
def test_noise_is_unreadable_or_improbable(seed):
    rng = np.random.default_rng(seed)
    noise = rng.random(rng.integers((30, 60), 200)) < rng.uniform(0.1, 0.9)
    try:
        lattice = load("handwriting").lattice(noise)
    except Unreadable:
        return
    assert lattice.logps[lattice.best_path()].sum() < -6
