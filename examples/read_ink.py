"""Learn to read lines of pen strokes from their labels alone, then read one under a grammar."""

import numpy as np

import patrec

FORMS = {
    "1": [[(0.1, 0), (0.1, 1)]],
    "7": [[(0, 0), (0.6, 0), (0.2, 1)]],
    "0": [[(0.3, 0), (0, 0.3), (0, 0.7), (0.3, 1), (0.6, 0.7), (0.6, 0.3), (0.3, 0)]],
    "+": [[(0.3, 0.2), (0.3, 0.8)], [(0, 0.5), (0.6, 0.5)]],
    "-": [[(0, 0.5), (0.6, 0.5)]],
    "=": [[(0, 0.35), (0.6, 0.35)], [(0, 0.65), (0.6, 0.65)]],
}
rng = np.random.default_rng(0)


def write(text):
    """Strokes, each a list of [x, y], as a shaky hand would make them."""
    return [
        (40 * (np.add(stroke, (place, 0)) + rng.normal(0, 0.02, np.shape(stroke)))).tolist()
        for place, symbol in enumerate(text)
        for stroke in FORMS[symbol]
    ]


labels = ["".join(rng.choice(list(FORMS), rng.integers(2, 7))) for _ in range(80)]
model = patrec.train([(write(label), label) for label in labels], reader=True)

strokes = write("10+7=17")
strokes.append(strokes.pop(3))  # The bar of the plus is added last.
equation = patrec.Grammar.from_regex(r"[017]+([-+][017]+)*=[017]+")
result = patrec.recognize(strokes, equation, model)
print(result.text)
for found in result.primitives:
    print(found.symbol, "is made of the strokes", *found.strokes)
