"""Seeing what kind some samples are of, and bringing them to the form that the methods take."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Set
from numbers import Integral, Real
from typing import Any

from lark import Tree

from patrec_base import InputError
from patrec_syntax.graphs.text import are_graphs, read_graph
from patrec_syntax.inference.task import String, Task, whole_number
from patrec_syntax.inputs.lattice import Lattice
from patrec_syntax.inputs.spelling import as_typed
from patrec_syntax.inputs.trees import FlatTree, as_tree, is_bracketed

# A label touches its bracket, which sets a tree apart from spaced text such as `( a + b )`.
_OPENS_TREE = re.compile(r"\s*\((\s*\()?[^\s()]")
_MARK = re.compile(r"([()\[\]{},])")
_FEW = 2
_ENOUGH_CODES = 5
_MOSTLY_NEW = 2 / 3
_MOST_EFFORT = 1_000_000


def cut_texts(texts: Iterable[str]) -> list[String]:
    """Cut all at spaces if any has one, and otherwise by character.

    >>> cut_texts(["12", "3"]), cut_texts(["sin 1", "12"])
    ([('1', '2'), ('3',)], [('sin', '1'), ('12',)])
    """
    words = [text.split() for text in texts]
    spaced = any(len(parts) > 1 for parts in words)
    return [tuple(parts if spaced else "".join(parts)) for parts in words]


def are_codes(samples: Sequence[Any]) -> bool:
    """Whether these are texts such as plates or telephone numbers, whose spaces part no symbols.

    >>> are_codes(["AB12 CDE", "XY34 FGH", "LM56 NOP", "QR78 STU", "BD51 SMR"])
    True
    >>> are_codes(["12 + 3", "4 + 56", "7 * 8", "90 * 1", "23 + 45"])
    False
    """
    if not all(isinstance(sample, str) for sample in samples) or len(set(samples)) < _ENOUGH_CODES:
        return False
    texts = [text.split() for text in set(samples)]
    return (
        all(any(map(str.isdigit, text)) for text in samples)
        and not any(word.isalpha() and not word.isupper() for words in texts for word in words)
        and len(set(without_spaces(samples))) == len(texts)
        and has_mostly_new_words(texts)
    )


def has_mostly_new_words(texts: Iterable[Sequence[str]]) -> bool:
    """The words that occur once tell how often the next will be new."""
    counts = Counter(word for words in texts for word in words)
    return sum(count == 1 for count in counts.values()) > _MOSTLY_NEW * counts.total()


def without_spaces(texts: Iterable[str]) -> list[str]:
    return ["".join(text.split()) for text in texts]


def kind_of(samples: Sequence[Any]) -> str:
    """Whether the samples are of the kind "string", "tree" or "graph".

    >>> kind_of(["(+ x (* x x))", "x"]), kind_of(["(x + x) * x", "(x + x)"]), kind_of(["(())", "()"])
    ('tree', 'string', 'string')
    """
    if any(isinstance(sample, Tree | FlatTree) for sample in samples):
        return "tree"
    if any(map(is_graph, samples)):
        return "graph"
    if not all(isinstance(sample, str) for sample in samples):
        return "string"
    if are_graphs(samples):
        return "graph"
    spaced = [text for text in samples if len(text.split(maxsplit=1)) > 1]
    # A few broken trees among many are mistakes to report, and no reason to learn from strings.
    opened = [text for text in spaced if _OPENS_TREE.match(text)]
    enough = 0.5 if len(opened) == len(spaced) else 0.8
    return "tree" if sum(map(is_bracketed, opened)) > enough * len(spaced) else "string"


def is_graph(x: object) -> bool:
    """Whether this is a networkx graph, found out without importing networkx."""
    return hasattr(x, "is_multigraph")


def task_for(
    samples: Iterable[Any],
    negatives: Iterable[Any],
    kind: str | None,
    smooth: bool,
    seed: int,
    effort: float,
    cut: bool,
) -> tuple[str, Task[Any]]:
    """The samples' kind, and the task of learning from them. Texts stay whole unless `cut`."""
    check_search(seed, effort)
    positives, refused = _listed(samples, "samples"), _listed(negatives, "negatives")
    if not positives:
        raise InputError("there are no positive samples to learn from")
    given = positives + refused
    kind = kind or kind_of(given)
    ready = _strings(given, cut) if kind == "string" else [_structure(one, kind) for one in given]
    task = Task(tuple(ready[: len(positives)]), tuple(ready[len(positives) :]), smooth, int(seed), effort)
    _refuse_conflicts(task, refused)
    return kind, task


def check_search(seed: int, effort: float) -> None:
    """Raises InputError unless both can steer a search."""
    whole_number("seed", seed, 0, 2**32 - 1)
    if not isinstance(effort, Real) or not 0 < float(effort) <= _MOST_EFFORT:
        raise InputError(f"the effort must be a positive number, up to {_MOST_EFFORT:,}, not {effort!r}")


def shown(sample: Any, samples: Sequence[Any]) -> str:
    """A string or a lattice, as a message names it."""
    if isinstance(sample, Lattice):
        return f"lattice {samples.index(sample) + 1}"
    return f"`{(sample if isinstance(sample, str) else ' '.join(sample)) or 'ε':.200}`"


def symbols_in(sample: Any) -> String | None:
    """None unless it is a row of names and whole numbers."""
    is_row = isinstance(sample, Iterable) and not isinstance(sample, bytes | Mapping | Set)
    if not is_row or is_graph(sample) or getattr(sample, "ndim", 1) != 1:
        return None
    symbols = list(sample)
    is_plain = all(issubclass(kind, str | Integral) for kind in set(map(type, symbols)))
    return tuple(map(str, symbols)) if is_plain else None


def _listed(samples: Iterable[Any] | None, name: str) -> list[Any]:
    if samples is None:
        return []
    is_one = isinstance(samples, str | bytes | os.PathLike | Tree | Lattice) or is_graph(samples)
    if isinstance(samples, Mapping):
        raise InputError(
            f"`{name}` is a list of patterns, not a mapping; repeat a pattern as often as it counts, "
            "or use patrec.train to learn one grammar a class"
        )
    if is_one or not isinstance(samples, Iterable):
        raise InputError(
            f"`{name}` is a list of patterns, not one {type(samples).__name__}; "
            "for a file, use patrec_syntax.read_samples(path)"
        )
    # The order of a set of texts differs from run to run.
    return sorted(samples, key=str) if isinstance(samples, set | frozenset) else list(samples)


def _strings(samples: list[Any], cut: bool) -> list[Any]:
    """A word that a list has as one symbol stays whole in text too, as it will when the grammar parses it."""
    ready: list[Any] = [sample if isinstance(sample, str) else _symbols(sample, cut) for sample in samples]
    if not cut:
        return ready
    ready = [as_typed(one) if isinstance(one, str) else one for one in ready]
    if are_codes(ready):
        return list(map(tuple, without_spaces(ready)))
    words = {symbol for one in ready if isinstance(one, tuple) for symbol in one}
    texts = iter(_brackets_apart(cut_texts(one for one in ready if isinstance(one, str))))
    strings = [next(texts) if isinstance(one, str) else one for one in ready]
    return [
        (one.strip(),) if isinstance(one, str) and one.strip() in words else string
        for one, string in zip(ready, strings, strict=True)
    ]


def _brackets_apart(strings: list[String]) -> list[String]:
    """In `(a + b)`, `(a` is no symbol. If several words are such, brackets and commas are cut off all.

    >>> _brackets_apart(cut_texts(["(a + b)", "f(a, b)"]))
    [('(', 'a', '+', 'b', ')'), ('f', '(', 'a', ',', 'b', ')')]
    """
    words = {word for string in strings for word in string if len(word) > 1}
    if sum(sum(map(word.count, "([{")) != sum(map(word.count, ")]}")) for word in words) <= _FEW:
        return strings
    return [tuple(part for word in string for part in _MARK.split(word) if part) for string in strings]


def _symbols(sample: Any, cut: bool) -> String | Lattice:
    if isinstance(sample, Lattice):
        if cut:
            raise InputError('only method="inside-outside" learns from lattices, and it needs grammar=...')
        return sample
    if (symbols := symbols_in(sample)) is not None and all(symbols):
        return symbols
    raise InputError(f"a string is text or a list of symbols, unlike {sample!r:.60}")


def _structure(sample: Any, kind: str) -> Any:
    if kind == "tree":
        return as_tree(sample)
    if kind == "graph" and isinstance(sample, str):
        return read_graph(sample)
    if kind == "graph" and not is_graph(sample):
        raise InputError(f"a graph is a networkx graph, unlike {sample!r:.60}")
    return sample


def _refuse_conflicts(task: Task[Any], as_given: list[Any]) -> None:
    wanted = set(task.positives) if task.negatives else set()
    conflicts = {
        str(given): None for one, given in zip(task.negatives, as_given, strict=True) if one in wanted
    }
    if conflicts:
        first, more = next(iter(conflicts)) or "ε", len(conflicts) - 1
        others = f", and so are {more} more" if more > 1 else ", and so is one more" * more
        raise InputError(f"conflict: `{first:.200}` is both a positive and a negative sample{others}")
