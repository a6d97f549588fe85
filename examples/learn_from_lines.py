"""Learn to read photos of codes from their labels alone: no boxes, and no mention of the dash after each."""

import numpy as np
from PIL import Image, ImageDraw, ImageFont

import patrec

rng = np.random.default_rng(0)


def photograph(text):
    font = ImageFont.load_default(int(rng.integers(30, 40)))
    image = Image.new("L", (int(font.getlength(text)) + 60, 70), 235)
    ImageDraw.Draw(image).text((20, 12), text + " -", 30, font)
    return image


labels = ["".join(rng.choice(list("EKX0247"), rng.integers(3, 6))) for _ in range(30)]
model = patrec.train([(photograph(label), label) for label in labels], reader=True, effort=0.15)
print(patrec.recognize(photograph("K2X47"), model=model).text)
