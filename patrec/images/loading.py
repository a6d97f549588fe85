"""Any image, as it is seen on a screen: upright, opaque, and with eight bits a channel."""

import io
import os
import struct
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import IO, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps

from patrec_base import InputError, PatrecError, limits, past_limit

ImageLike: TypeAlias = str | os.PathLike[str] | IO[bytes] | Image.Image | NDArray[Any]

# Pillow would start Ghostscript for EPS, and an IPTC file can hold one.
_NEEDING_A_PROGRAM = {"EPS", "IPTC"}
# That is how Pillow's decoders decline a file.
_OF_ANOTHER_FORMAT = (IndexError, SyntaxError, TypeError, struct.error)
_DAMAGE: tuple[type[Exception], ...] = (*_OF_ANOTHER_FORMAT, ArithmeticError, AttributeError, EOFError)
_DAMAGE += (LookupError, OSError, RuntimeError, ValueError, Image.DecompressionBombError)
_PIXELS_AT_ONCE = 1_000_000


def load_image(source: ImageLike) -> Image.Image:
    """The image in mode L or RGB, turned as its EXIF data say.

    Raises InputError if it is not an image, and LimitError if it has too many pixels.
    """
    if isinstance(source, np.ndarray):
        image = _from_array(np.asarray(source))
    elif isinstance(source, Image.Image):
        with _decoding(name := getattr(source, "filename", None) or "the input"):
            image = _upright(source, name).copy()
    elif isinstance(source, str | os.PathLike) or hasattr(source, "read"):
        image = _from_file(source)
    else:
        given = type(source).__name__ + "; wrap them in io.BytesIO" * isinstance(source, bytes)
        raise InputError(f"an image is a path, a file, a PIL image or an array, not {given}")
    if image.mode.startswith(("I", "F")):
        return _from_array(np.asarray(image))
    if image.has_transparency_data:
        return _opaque(image)
    if image.mode in ("L", "RGB"):
        return image
    return image.convert("L" if image.mode == "1" else "RGB")


def _from_file(source: str | os.PathLike[str] | IO[bytes]) -> Image.Image:
    with (
        Path(source).open("rb") if isinstance(source, str | os.PathLike) else nullcontext(source) as file,
        _decoding(name := getattr(file, "name", "the input")),
    ):
        can_seek = hasattr(file, "seekable") and file.seekable()
        return _upright(_header(file if can_seek else io.BytesIO(file.read()), name), name)


def _header(file: IO[bytes], name: str) -> Image.Image:
    """`Image.open` would apply Pillow's own limit on pixels, which only a global of the process can raise."""
    file.seek(0)
    start = file.read(16)
    if isinstance(start, str):
        raise InputError(f"{name} is open as text; open an image with the mode 'rb'")
    for register in (Image.preinit, Image.init):
        register()
        for format, (decoder, accepts) in list(Image.OPEN.items()):
            with suppress(*_OF_ANOTHER_FORMAT):
                if format not in _NEEDING_A_PROGRAM and (not accepts or accepts(start) is True):
                    file.seek(0)
                    return decoder(file, "")
    raise InputError(f"{name} is not an image in a format that is read, such as PNG, JPEG or TIFF")


def _upright(image: Image.Image, name: str) -> Image.Image:
    _check_size(*image.size, name)
    if image.format == "TIFF" and getattr(image, "tile", None) and _is_large_for_pillow(image):
        # Pillow applies its limit again if it has to make room for a TIFF's pixels itself.
        tags = image.getexif()
        image.im = Image.new(image.mode, (tags[ExifTags.Base.ImageWidth], tags[ExifTags.Base.ImageLength])).im
    image.load()
    # Damaged metadata are no reason to refuse sound pixels.
    with suppress(*_DAMAGE):
        if image.getexif().get(ExifTags.Base.Orientation, 1) != 1:
            return ImageOps.exif_transpose(image)
    return image


def _is_large_for_pillow(image: Image.Image) -> bool:
    return image.width * image.height > (Image.MAX_IMAGE_PIXELS or limits.pixels)


def _check_size(width: int, height: int, name: str) -> None:
    if not width * height:
        raise InputError(f"{name} has no pixels")
    if width * height > limits.pixels:
        raise past_limit(f"{name} has {width:,} × {height:,} pixels", "pixels")


@contextmanager
def _decoding(name: str) -> Iterator[None]:
    try:
        yield
    except PatrecError:
        raise
    except MemoryError:  # A damaged length makes a decoder ask for any amount.
        raise InputError(f"{name} is a damaged image, or too large for the memory") from None
    except _DAMAGE as error:
        raise InputError(f"{name} is a damaged image: {error}") from error


def _from_array(pixels: NDArray[Any]) -> Image.Image:
    if pixels.ndim == 3 and pixels.shape[2] == 1:
        pixels = pixels[..., 0]
    shaped = pixels.ndim == 2 or (pixels.ndim == 3 and pixels.shape[2] <= 4)
    if not shaped or not pixels.size or pixels.dtype.kind not in "buif":
        raise InputError(
            f"an image is height × width (× channels) numbers, not {pixels.dtype} of shape {pixels.shape}"
        )
    _check_size(pixels.shape[1], len(pixels), "the array")
    # Bytes that are all 0 or 1 are a mask, and not a black page.
    return Image.fromarray(pixels if pixels.dtype == np.uint8 and pixels.max() > 1 else _as_bytes(pixels))


def _as_bytes(pixels: NDArray[Any]) -> NDArray[np.uint8]:
    """Make the brightest value white. Black stays black, so that a blank page's noise is not stretched."""
    darkest, brightest = min(float(pixels.min()), 0), float(pixels.max())
    if not np.isfinite(brightest - darkest):
        raise InputError("the image holds NaN or infinity")
    scaled, rows = np.empty(pixels.shape, np.uint8), _PIXELS_AT_ONCE // pixels.shape[1] + 1
    for top in range(0, len(pixels), rows):
        band = (pixels[top : top + rows].astype(float) - darkest) / (brightest - darkest or 1)
        scaled[top : top + rows] = np.rint(255 * band)
    return scaled


def _opaque(image: Image.Image) -> Image.Image:
    """Fill what is transparent: with more paper if most is opaque, and else with the opposite of the ink."""
    image = image.convert("LA") if image.mode == "La" else image
    image = image if image.mode == "RGBA" else image.convert("RGBA")
    alpha = image.getchannel("A")
    strongest = int(np.flatnonzero(alpha.histogram())[-1])
    counts = np.cumsum(
        image.convert("L").histogram(alpha.point([255 * (2 * value >= strongest) for value in range(256)]))
    )
    shade = int(counts.searchsorted(counts[-1] / 2))
    if counts[-1] < image.width * image.height / 2 or np.isin(counts, (0, counts[-1])).all():
        shade = 0 if shade > 127 else 255
    page = Image.new("RGB", image.size, (shade,) * 3)
    page.paste(image, mask=alpha)
    return page
