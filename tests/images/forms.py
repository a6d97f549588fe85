"""One picture, dark on white, in each form that people save or pass it in."""

import io

import numpy as np
from PIL import ExifTags, Image, ImageOps


def saved(image, format="PNG", **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    file.seek(0)
    return file


def oriented(orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    return exif


def turned(grey, orientation, transposition, format="JPEG"):
    return saved(Image.fromarray(grey).transpose(transposition), format, exif=oriented(orientation))


def on_transparency(grey, colour, mode="RGBA"):
    image = Image.new(mode, grey.shape[::-1], colour)
    image.putalpha(Image.fromarray(255 - grey))
    return image


def coloured(grey, ink="black", paper="white"):
    return ImageOps.colorize(Image.fromarray(grey), ink, paper)


FORMS = {
    "EXIF quarter turn": lambda grey: turned(grey, 6, Image.Transpose.ROTATE_90),
    "EXIF quarter turn in a TIFF": lambda grey: turned(grey, 8, Image.Transpose.ROTATE_270, "TIFF"),
    "EXIF half turn, opened": lambda grey: Image.open(turned(grey, 3, Image.Transpose.ROTATE_180)),
    "EXIF mirror": lambda grey: turned(grey, 2, Image.Transpose.FLIP_LEFT_RIGHT),
    "damaged EXIF": lambda grey: saved(coloured(grey), exif=b"Exif\0\0not a table"),
    "16 bits": lambda grey: saved(Image.fromarray(grey.astype(np.uint16) * 200 + 9000)),
    "12 bits in 16": lambda grey: saved(Image.fromarray(grey.astype(np.uint16) * 16), "TIFF"),
    "palette": lambda grey: saved(coloured(grey).quantize(16), "GIF"),
    "palette with transparency": lambda grey: saved(on_transparency(grey, "white").quantize(16)),
    "CMYK": lambda grey: saved(coloured(grey).convert("CMYK"), "JPEG"),
    "WebP": lambda grey: saved(coloured(grey), "WEBP"),
    "one bit": lambda grey: saved(Image.fromarray(grey > 128)),
    "dark on transparency": lambda grey: saved(on_transparency(grey, "black")),
    "white on transparency": lambda grey: saved(on_transparency(grey, "white")),
    "grey on transparency": lambda grey: saved(on_transparency(grey, 120, "LA")),
    "a transparent rim": lambda grey: saved(ImageOps.expand(coloured(grey).convert("RGBA"), 8, (0, 0, 0, 0))),
    "chalk on a board": lambda grey: coloured(grey, "#e8e8e0", "#284632"),
    "yellow on white": lambda grey: coloured(grey, "yellow"),
    "red on green of the same luminance": lambda grey: coloured(grey, (255, 0, 0), (0, 130, 0)),
    "floats": lambda grey: grey / 255,
    "floats about zero": lambda grey: grey / 127.5 - 1,
    "huge floats": lambda grey: grey * 1e300,
    "booleans": lambda grey: grey < 128,
    "a mask in bytes": lambda grey: (grey < 128).astype(np.uint8),
    "one channel": lambda grey: grey[..., None].astype(np.int64),
    "colour array": lambda grey: np.asarray(coloured(grey)),
}
