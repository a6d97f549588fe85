"""Learning grammars from examples.

    samples ─► task ─► registry ─► a method ─► finishing

`strings`, `trees` and `graphs` hold the methods, one file each, and `algorithms` what they are built from.
"""

from collections.abc import Callable, Iterable
from typing import Any

from patrec_syntax.grammar import Grammar
from patrec_syntax.inference.registry import learner, methods
from patrec_syntax.inference.samples import task_for

__all__ = ["infer", "methods"]


def infer(
    samples: Iterable[Any],
    negatives: Iterable[Any] = (),
    method: str | Callable[..., Grammar] = "auto",
    smooth: bool = False,
    seed: int = 0,
    *,
    effort: float = 1.0,
    kind: str | None = None,
    **options: Any,
) -> Grammar:
    """Learn a grammar of the samples' kind. Its `comment` says how it was learned.

    Args:
        samples: texts, lists of symbols, trees or networkx graphs. Texts are all cut at spaces if any has
            one, unless they are codes such as `AB12 CDE`, and otherwise by character.
        negatives: patterns that the grammar must reject.
        method: one of `methods(kind)`, or a function `learn(task, *, options)`. `options` are its own.
        smooth: give every pattern over the alphabet some probability, for scoring.
        effort: scales the work that a search may do.
        kind: "string", "tree" or "graph". By default, bracketed text is a tree and a networkx graph a graph.

    Raises:
        InputError: there is no sample, one is also a negative, or the method does not suit them.
    """
    # A given grammar cuts text into its own primitives.
    kind, task = task_for(samples, negatives, kind, smooth, seed, effort, cut=options.get("grammar") is None)
    return learner(kind, method, options)(task, **options)
