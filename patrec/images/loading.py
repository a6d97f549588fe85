"""Any image, as it is seen on a screen: upright, opaque, and with eight bits a channel."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import IO, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError

from patrec_base import InputError, LimitError

ImageLike: TypeAlias = str | os.PathLike[str] | IO[bytes] | Image.Image | NDArray[Any]


def load_image(source: ImageLike) -> Image.Image:
    """The image in mode L or RGB, turned as its EXIF data say. Raises InputError if it is not an image."""
    if isinstance(source, np.ndarray):
        image = _from_array(source)
    elif isinstance(source, Image.Image):
        with _decoding(getattr(source, "filename", None) or "the input"):
            image = ImageOps.exif_transpose(source)
    elif isinstance(source, str | os.PathLike) or hasattr(source, "read"):
        image = _from_file(source)
    else:
        raise InputError(f"an image is a path, a file, a PIL image or an array, not {type(source).__name__}")
    if 0 in image.size:
        raise InputError("the image has no pixels")
    if image.mode.startswith(("I", "F")):
        return _from_array(np.asarray(image))
    if image.has_transparency_data:
        return _opaque(image.convert("RGBA"))
    if image.mode in ("L", "RGB"):
        return image
    return image.convert("L" if image.mode == "1" else "RGB")


def _from_file(source: str | os.PathLike[str] | IO[bytes]) -> Image.Image:
    with (
        Path(source).open("rb") if isinstance(source, str | os.PathLike) else nullcontext(source) as file,
        _decoding(getattr(file, "name", "the input")),
    ):
        image = Image.open(file)
        ImageOps.exif_transpose(image, in_place=True)
    return image


@contextmanager
def _decoding(name: str) -> Iterator[None]:
    try:
        yield
    except UnidentifiedImageError as error:
        raise InputError(f"{name} is not an image in a known format, such as PNG or JPEG") from error
    except Image.DecompressionBombError as error:
        raise LimitError(f"{name} passes the limit that PIL.Image.MAX_IMAGE_PIXELS sets") from error
    except (OSError, SyntaxError, ValueError, EOFError) as error:
        raise InputError(f"{name} is a damaged image: {error}") from error


def _from_array(pixels: NDArray[Any]) -> Image.Image:
    if pixels.ndim == 3 and pixels.shape[2] == 1:
        pixels = pixels[..., 0]
    shaped = pixels.ndim == 2 or (pixels.ndim == 3 and pixels.shape[2] <= 4)
    if not shaped or not pixels.size or pixels.dtype.kind not in "buif":
        raise InputError(
            f"an image is height × width (× channels) numbers, not {pixels.dtype} of shape {pixels.shape}"
        )
    # Bytes that are all 0 or 1 are a mask, and not a black page.
    is_bytes = pixels.dtype == np.uint8 and pixels.max() > 1
    return Image.fromarray(pixels if is_bytes else _as_bytes(pixels.astype(np.float32)))


def _as_bytes(pixels: NDArray[np.float32]) -> NDArray[np.uint8]:
    """Make the brightest value white. Black stays black, so that a blank page's noise is not stretched."""
    if not np.isfinite(pixels).all():
        raise InputError("the image holds NaN or infinity")
    pixels -= min(pixels.min(), 0)
    pixels *= 255 / (pixels.max() or 1)
    return pixels.round().astype(np.uint8)


def _opaque(image: Image.Image) -> Image.Image:
    """Fill what is transparent: with more paper if most is opaque, and else with the opposite of the ink."""
    alpha = np.asarray(image.getchannel("A"))
    shown = np.asarray(image.convert("L"))[alpha >= alpha.max() / 2]
    shade = int(np.median(shown))
    if shown.size < alpha.size / 2 or shown.min() == shown.max():
        shade = 0 if shade > 127 else 255
    return Image.alpha_composite(Image.new("RGBA", image.size, (shade,) * 3), image).convert("RGB")
