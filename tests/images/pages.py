"""Pictures of lines for tests, in Pillow's own font."""

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from patrec.models import load


def write(page, text, place, size=48, ink="black"):
    ImageDraw.Draw(page).text(place, text, ink, font_size=size)
    return page


def printed(text, size=48, ink="black", paper="white", mode="RGB"):
    width = round(ImageFont.load_default(size).getlength(text))
    return write(Image.new(mode, (width + size, 2 * size), paper), text, (size // 2, size // 3), size, ink)


def touching(text):
    page, x = Image.new("L", (400, 110), "white"), 20
    for character in text:
        left, _, right, _ = ImageFont.load_default(64).getmask(character).getbbox()
        write(page, character, (x - left, 15), 64)
        x += right - left - 2
    return page


def grainy(page, deviation=4, light=1.0):
    pixels = np.asarray(page.convert("L")) * light
    noise = np.random.default_rng(0).normal(0, deviation, pixels.shape)
    return np.clip(pixels + noise, 0, 255).astype(np.uint8)


def read(image, model=None):
    """What the model makes of an image with no grammar."""
    lattice = (model or load("handwriting")).lattice(image)
    return "".join(lattice.symbols_of(lattice.best_path()))
