"""Write two HTML pages here: why one photo was read as it was, and what went wrong among several."""

from PIL import Image, ImageDraw, ImageFont

import patrec


def photograph(text):
    image = Image.new("L", (40 + 26 * len(text), 70), 235)
    ImageDraw.Draw(image).text((20, 12), text, 30, ImageFont.load_default(36))
    return image


patrec.recognize(photograph("(12+7)=19"), "arithmetic").report("why.html")

texts = ["1+2=3", "40-8", "7++2"]  # The last breaks the grammar.
evaluation = patrec.evaluate([(photograph(text), text) for text in texts], "arithmetic")
evaluation.report("errors.html")
print(evaluation)
