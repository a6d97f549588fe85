"""Seeded inputs of any size for `wide`. Each function writes into a folder, and gives the path."""

import json
import math
import random
from pathlib import Path

import networkx as nx
from PIL import Image, ImageDraw

import patrec


def written(path: Path, lines) -> Path:
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return path


def grammar(path: Path, rules: int) -> Path:
    """Layers of phrases, each of which calls the later ones."""
    rng, count = random.Random(0), max(2, rules // 3)

    def later(at):
        return f"N{rng.randrange(at + 1, count + 1)}"

    lines = [
        f'N{at} -> "w{at}" N{at + 1} | {later(at)} "," {later(at)} | "v{at % 50}"' for at in range(count)
    ]
    return written(path.with_suffix(".grammar"), [*lines, f'N{count} -> "."'])


def classes(path: Path, count: int) -> Path:
    """A folder of small grammars, of which the first derives `a0b`."""
    for at in range(count):
        written(path / f"{at}.grammar", [f'S -> "a" S "b" | /{at}+/'])
    return path


def expression(path: Path, symbols: int) -> Path:
    return written(path.with_suffix(".txt"), ["+".join(["(1+2)×3"] * max(1, symbols // 8))])


def dates(path: Path, count: int) -> Path:
    return written(path.with_suffix(".txt"), map("".join, patrec.grammar("date").sample(count)))


def bracketed(path: Path, count: int) -> Path:
    rng = random.Random(0)
    return written(path.with_suffix(".txt"), (_tree(rng, 0) for _ in range(count)))


def strings(path: Path, count: int) -> Path:
    def text(rng, kind):
        return "".join(rng.choices("abcdef", [1 + 2 * (at == kind) for at in range(6)], k=rng.randint(8, 24)))

    return _table(path, count, "text", text)


def trees(path: Path, count: int) -> Path:
    return _table(path, count, "tree", _tree)


def ink(path: Path, count: int) -> Path:
    return _table(path, count, "strokes", lambda rng, kind: [_polygon(rng, kind)[:-1]])


def shapes(path: Path, count: int) -> Path:
    def file(rng, kind):
        image = Image.new("L", (100, 100), 255)
        ImageDraw.Draw(image).polygon(_polygon(rng, kind), fill=0)
        image.save(name := f"{path}-{rng.random()}.png")
        return name

    return _table(path, count, "file", file)


def graphs(path: Path, count: int) -> Path:
    def file(rng, kind):
        graph = nx.gnm_random_graph(10, 10 + 2 * kind, rng)
        nx.set_node_attributes(graph, {node: rng.choice("abc"[: 1 + kind]) for node in graph}, "label")
        nx.write_graphml(graph, name := f"{path}-{rng.random()}.graphml")
        return name

    return _table(path, count, "file", file)


def photos(path: Path, count: int) -> Path:
    folder = Path(patrec.__file__).parent / "demo"
    rows = [json.loads(line) for line in (folder / "labels.jsonl").read_text("utf-8").splitlines()]
    lines = [json.dumps(row | {"file": str(folder / row["file"])}) for row in rows]
    return written(path.with_suffix(".jsonl"), (lines * count)[:count])


def first_pattern(table: Path) -> Path:
    """A file that holds the pattern of a table's first row."""
    _, (key, pattern) = json.loads(table.read_text("utf-8").splitlines()[0]).items()
    if key == "file":
        return Path(pattern)
    return written(table.with_suffix(".json" if key == "strokes" else ".txt"), [pattern])


def _table(path: Path, count: int, key: str, make) -> Path:
    """Of three classes."""
    rng = random.Random(0)
    rows = (json.dumps({"label": "xyz"[at % 3], key: make(rng, at % 3)}) for at in range(count))
    return written(path.with_suffix(".jsonl"), rows)


def _tree(rng: random.Random, kind: int, depth: int = 3) -> str:
    if not depth:
        return rng.choice("uvwxyz"[kind : kind + 4])
    children = (_tree(rng, kind, rng.randrange(depth)) for _ in range(rng.randint(1, 3)))
    return f"({rng.choice('fgh')} {' '.join(children)})"


def _polygon(rng: random.Random, kind: int) -> list[tuple[float, float]]:
    turns = [2 * math.pi * corner / (3 + kind) for corner in range(4 + kind)]
    return [
        (rng.gauss(50 + 35 * math.cos(turn), 3), rng.gauss(50 + 35 * math.sin(turn), 3)) for turn in turns
    ]
