"""Name the figures on a page by written grammars, add one of your own, and learn shapes from examples."""

import numpy as np
from PIL import Image, ImageDraw

import patrec

page = Image.new("L", (600, 220), "white")
pen = ImageDraw.Draw(page)
pen.regular_polygon((110, 110, 95), 5, rotation=10, fill="black")
pen.ellipse((230, 50, 390, 160), outline="black", width=3)
pen.line([(440, 170), (570, 160), (490, 50), (443, 160)], "black", 3)  # It does not quite close.

for figure in patrec.recognize(page, model="outline").figures:
    print(figure.label if figure else "unknown", "-", figure.detected)

pentagon = patrec.Grammar.from_text('%closed\npentagon -> ("obtuse" "line"){5}')
print(patrec.recognize(page, [pentagon, "triangle", "circle"]).label)

FORMS = {
    "boot": [0, 4, 4 + 6j, 9 + 7j, 9 + 10j, 10j],
    "fish": [3j, 5, 10 + 2j, 13, 13 + 6j, 10 + 4j, 5 + 6j],
}
rng = np.random.default_rng(0)


def sketch(name):
    """At any size and angle, and never twice the same."""
    corners = np.array(FORMS[name]) + rng.normal(0, 0.3, (len(FORMS[name]), 2)) @ [1, 1j]
    corners = (corners - corners.mean()) * rng.uniform(5, 10) * np.exp(7j * rng.random()) + (100 + 100j)
    image = Image.new("L", (200, 200), "white")
    ImageDraw.Draw(image).polygon([(corner.real, corner.imag) for corner in corners], "black")
    return image


model = patrec.train([(sketch(name), name) for name in FORMS for _ in range(3)])
print(*(patrec.recognize(sketch(name), model=model).label for name in FORMS))
