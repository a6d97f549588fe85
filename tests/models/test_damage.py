"""Model files that are sound zips with unsound contents: each is refused, or loads and predicts."""

import copy
import json
import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import patrec
from patrec.models.archive import read_archive, write_archive
from patrec_base import InputError, LimitError, kernel_mode

FIXTURES = Path(__file__).with_name("fixtures")
MISSING = object()
ODD_VALUES = [
    MISSING,
    None,
    True,
    -1,
    0,
    3,
    2**40,
    10**400,
    1e-300,
    1e300,
    0.5,
    np.nan,
    np.inf,
    "x",
    "",
    [],
    [[]],
    {},
]
ODD_GRAMMARS = [
    "",
    "S -> S",
    "S -> a S | ε",
    '%kind tree\nS -> "x"',
    '%kind graph\nS -> "C"(a)',
    'S -> "99999.1"',
]


def odd_arrays(array):
    yield from (MISSING, array[:-1], array[..., :-1], array[:0], array[..., :0], array.ravel(), array[None])
    yield from (array.T, array[::-1], array.sum(), np.concatenate([array, array]), np.zeros_like(array))
    for dtype in ("U1", "?", "u1", "u8", "f2", ">f8", "g", "c16", "m8[s]", [("a", "i4")]):
        yield array.real.astype(dtype)
    for value in (-1, 0, 1000, 2**31, 2**62, 1e-320, 1e30, 1e300, np.nan):
        changed = array.astype(np.result_type(array, np.array(value)), order="C")
        changed.reshape(-1)[array.size // 2 :][:1] = value
        yield changed


def odd_grammars(text):
    lines = text.split("\n")
    yield from (MISSING, *ODD_GRAMMARS, text[: len(text) // 2], f"{text}\n# edited", f"%closed\n{text}")
    yield from (
        "\n".join(lines[:cut] + lines[cut + 1 :]) for cut in range(0, len(lines), len(lines) // 4 + 1)
    )


def routes(value, route=()):
    """The keys that lead to each value within settings, but for the middle of long lists."""
    keys = list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else []
    for key in keys if isinstance(value, dict) or len(keys) < 5 else [keys[0], keys[-1]]:
        yield (*route, key)
        yield from routes(value[key], (*route, key))


def damages(archive):
    """Each is the archive's part, the route to a value in it, and what takes that value's place."""
    yield from (("settings", route, odd) for route in routes(archive.settings) for odd in ODD_VALUES)
    with np.errstate(all="ignore"):
        for name, array in archive.arrays.items():
            yield from [("arrays", (name,), odd) for odd in odd_arrays(array)]
    for name, text in archive.grammars.items():
        yield from (("grammars", (name,), odd) for odd in odd_grammars(text))


def damaged(archive, part, route, odd):
    container = whole = copy.deepcopy(getattr(archive, part))
    for key in route[:-1]:
        container = container[key]
    if odd is MISSING:
        del container[route[-1]]
    else:
        container[route[-1]] = odd
    return replace(archive, **{part: whole})


def is_refused(archive, case, path):
    write_archive(archive, path)
    pattern = FIXTURES / case["file"] if "file" in case else case.get("strokes") or case["text"]
    try:
        result = patrec.recognize(pattern, case.get("grammar"), patrec.load(path))
        assert 0 <= result.confidence <= 1
        assert result.text is None or isinstance(result.text, str)
    except (InputError, LimitError):
        return True
    return False


@pytest.mark.filterwarnings("ignore::RuntimeWarning", "ignore:the model never reads")
@pytest.mark.parametrize("path", sorted(FIXTURES.glob("*.patrec")), ids=lambda path: path.stem)
def test_damage_is_refused_or_harmless(path, tmp_path):
    archive, case = read_archive(path), json.loads(path.with_suffix(".json").read_text("utf-8"))["cases"][0]
    chosen = random.Random(0).sample(list(damages(archive)), 25)
    # Uncompiled, a kernel raises IndexError where it would read out of bounds.
    with kernel_mode("python"):
        assert sum(is_refused(damaged(archive, *one), case, tmp_path / path.name) for one in chosen) > 5
