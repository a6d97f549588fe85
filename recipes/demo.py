"""Compose the images that `patrec demo` reads, from MNIST's test digits and drawn signs.

Each image is the first of its random series that shows what it is there to show, so run this again after
training the shipped model: `python -m recipes.demo DATA patrec/demo`.
"""

import io
import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import click
import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFilter

import patrec
from patrec.recognition.result import Recognition
from patrec.training import compose
from patrec.training.images.camera import clouds
from recipes.handwriting.hand import Hand
from recipes.handwriting.samples import image_tracer, read_images

_TRIES = 2000
_ZOOM = 1.5


def _plain(result: Recognition, text: str) -> bool:
    return bool(result) and result.text == result.detected == text and result.confidence > 0.998


def _overruled(result: Recognition, text: str) -> bool:
    mistakes = sum(found.symbol != found.detected for found in result.primitives)
    one_slip = mistakes == 1 and len(result.detected) == len(text)
    return bool(result) and result.text == text and one_slip and result.confidence > 0.9


def _rejected(result: Recognition, text: str) -> bool:
    return not result and result.detected == text


@dataclass(frozen=True)
class Scene:
    file: str
    text: str
    shows: Callable[[Recognition, str], bool]
    ink: str
    ruled: bool = False


_SCENES = [
    Scene("product.jpg", "12×34=408", _plain, "#1c2c78", ruled=True),
    Scene("decimals.jpg", "7.5÷2.5+6", _plain, "#4a4a50"),
    Scene("overruled.jpg", "(21-9)×3=36", _overruled, "#18181c"),
    Scene("rejected.jpg", "8+×5=", _rejected, "#8c1c24", ruled=True),
]


def _photo(scene: Scene, digits: dict[str, list[Image.Image]], rng: Generator) -> bytes:
    hand = Hand(image_tracer(digits, rng), None, rng.uniform(0.06, 0.08), rng)
    glyphs = [hand.glyph(symbol, symbol) for symbol in scene.text]
    line = Image.fromarray(255 - compose(glyphs, rng.uniform(0.15, 0.35, len(glyphs)), 0, rng).image)
    line = line.resize((round(line.width * _ZOOM), round(line.height * _ZOOM)), Image.Resampling.BICUBIC)
    page = Image.new("RGB", (line.width + 80, line.height + 60), "#f4efe2")
    for y in range(12, page.height, 62) if scene.ruled else ():
        ImageDraw.Draw(page).line([0, y, page.width, y], "#b4c6e0", 2)
    page.paste(scene.ink, (40, 30), line)
    page = page.rotate(rng.uniform(-2, 2), Image.Resampling.BICUBIC).crop(
        (12, 14, page.width - 12, page.height - 14)
    )
    light = 1 - 0.3 * clouds(page.size, 400, rng)[..., None]
    pixels = np.asarray(page.filter(ImageFilter.GaussianBlur(0.6))) * light + rng.normal(0, 3, light.shape)
    file = io.BytesIO()
    Image.fromarray(np.clip(pixels, 0, 255).astype(np.uint8)).save(file, "JPEG", quality=82)
    return file.getvalue()


def _first_that_shows(scene: Scene, digits: dict[str, list[Image.Image]]) -> bytes:
    for seed in range(_TRIES):
        photo = _photo(scene, digits, np.random.default_rng([seed, *scene.text.encode()]))
        if scene.shows(patrec.recognize(Image.open(io.BytesIO(photo)), "arithmetic"), scene.text):
            return photo
    raise click.ClickException(f"none of {_TRIES} images suits {scene.file}")


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("output", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(data: Path, output: Path) -> None:
    """DATA holds mnist/test.npz. The images and labels.jsonl are written to the folder OUTPUT."""
    digits = read_images(data / "mnist/test.npz")
    with (output / "labels.jsonl").open("w", encoding="utf-8") as labels:
        for scene in _SCENES:
            (output / scene.file).write_bytes(_first_that_shows(scene, digits))
            label = None if scene.shows is _rejected else scene.text
            print(json.dumps({"file": scene.file, "label": label}, ensure_ascii=False), file=labels)


if __name__ == "__main__":
    main()
