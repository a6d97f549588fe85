"""Draw the README's picture from what `recognize` returns: `python -m recipes.picture`.

It needs the DejaVu fonts.
"""

from collections.abc import Iterator

from lark import Token, Tree
from PIL import Image, ImageDraw, ImageFont

import patrec

_PHOTO, _PICTURE = "patrec/demo/overruled.jpg", "docs/pictures/result.jpg"
_SIZE, _CORNER, _PHOTO_WIDTH = (1700, 900), (300, 350), 1380
_LEAVES, _LEVEL = 320, 56
_BLUE, _GREY, _PALE, _ORANGE = "#1d4ed8", "#667085", "#98a2b3", "#ea580c"
_NAME, _SYMBOL = ImageFont.truetype("DejaVuSans.ttf", 25), ImageFont.truetype("DejaVuSansMono-Bold.ttf", 36)


def _draw_tree(
    pen: ImageDraw.ImageDraw, node: Tree[Token] | Token, leaves: Iterator[float]
) -> tuple[float, float]:
    """Draw a node over its leaves, and return its place. A node with one child is left out."""
    if isinstance(node, Token):
        return next(leaves), _LEAVES
    places = [_draw_tree(pen, child, leaves) for child in node.children]
    if len(places) == 1:
        return places[0]
    x, y = (places[0][0] + places[-1][0]) / 2, min(y for _, y in places) - _LEVEL
    for child_x, child_y in places:
        pen.line([(child_x, child_y - 20), (child_x, y + 22)], _PALE, 2)
    pen.line([(places[0][0], y + 22), (places[-1][0], y + 22)], _PALE, 2)
    pen.text((x, y), str(node.data), _BLUE, _NAME, "mm")
    return x, y


def main() -> None:
    result = patrec.recognize(_PHOTO, "arithmetic")
    photo, picture = Image.open(_PHOTO), Image.new("RGB", _SIZE, "white")
    scale = _PHOTO_WIDTH / photo.width
    photo_height = round(photo.height * scale)
    picture.paste(photo.resize((_PHOTO_WIDTH, photo_height)), _CORNER)
    pen, middles, below = ImageDraw.Draw(picture), [], _CORNER[1] + photo_height + 32
    for found in result.primitives:
        box = [value * scale + _CORNER[axis % 2] for axis, value in enumerate(found.place)]
        middles.append((box[0] + box[2]) / 2)
        colour = _ORANGE if found.is_overruled else None
        pen.rectangle(box, outline=colour or _BLUE, width=4 if colour else 2)
        pen.text((middles[-1], _LEAVES), found.symbol, colour or "black", _SYMBOL, "mm")
        pen.text((middles[-1], below), found.detected or "", colour or _GREY, _SYMBOL, "mm")
    assert result.tree is not None
    _draw_tree(pen, result.tree, iter(middles))
    pen.text((20, _LEAVES), "under the grammar", "black", _NAME, "lm")
    pen.text((20, below), "the detector alone", _GREY, _NAME, "lm")
    picture.crop((0, 0, _SIZE[0], below + 32)).save(_PICTURE, quality=90, subsampling=0)


if __name__ == "__main__":
    main()
