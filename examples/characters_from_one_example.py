"""Learn characters from one example each, then see which strokes of a careless one make which component."""

import numpy as np

import patrec
from patrec.classes.characters import components
from patrec.datasets import Example

PARTS = {
    "口": [[(0, 0), (0, 1)], [(0, 0), (1, 0), (1, 1)], [(0, 1), (1, 1)]],
    "十": [[(0, 0.5), (1, 0.5)], [(0.5, 0), (0.5, 1)]],
    "木": [[(0, 0.3), (1, 0.3)], [(0.5, 0), (0.5, 1)], [(0.5, 0.3), (0, 0.8)], [(0.5, 0.3), (1, 0.8)]],
}
TOP, BOTTOM, LEFT, RIGHT = (20, 0, 60, 35), (0, 45, 100, 55), (0, 25, 35, 45), (45, 0, 55, 100)
LAYOUTS = {
    "呆": [("口", TOP), ("木", BOTTOM)],
    "杏": [("木", (0, 0, 100, 60)), ("口", (20, 65, 60, 35))],
    "古": [("十", (0, 0, 100, 55)), ("口", (20, 55, 60, 45))],
    "叶": [("口", LEFT), ("十", RIGHT)],
    "林": [("木", (0, 0, 45, 100)), ("木", RIGHT)],
}


def reference(label):
    """The strokes, and a tree whose leaves number them."""
    strokes, children = [], []
    for part, (x, y, width, height) in LAYOUTS[label]:
        children.append({"element": part, "children": [len(strokes) + n for n in range(len(PARTS[part]))]})
        strokes += [np.add(np.multiply(stroke, (width, height)), (x, y)) for stroke in PARTS[part]]
    return Example(strokes, label, extras={"tree": {"element": label, "children": children}})


model = patrec.train([reference(label) for label in LAYOUTS])

rng = np.random.default_rng(0)
ink = [(3 * np.array(one) + rng.normal(0, 6, np.shape(one))).tolist() for one in reference("杏").pattern]
ink = [ink[4], ink[5] + ink[6][::-1], *ink[:4]]  # The box comes first, and two of its strokes are joined.
result = patrec.recognize(ink, model=model)
print(result.text, "and then", *(candidate.label for candidate in result.candidates[1:3]))
for part in components(result):
    print(part.name, "is made of the strokes", *part.strokes)
