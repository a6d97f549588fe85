"""The methods of inference, found by listing the folder of each kind.

A method is one file in `strings`, `trees` or `graphs`, with a function `learn(task, *, options) -> Grammar`.
A method for strings or trees sets `NEEDS_NEGATIVES = True` if it learns nothing without them: `train` then
gives it the other classes.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from inspect import signature
from typing import Any

from patrec_base import InputError
from patrec_base.folders import module_in, names_in
from patrec_syntax.grammar import Grammar
from patrec_syntax.inference.task import Task
from patrec_syntax.rules.diagnostics import did_you_mean

KINDS = ("string", "tree", "graph")
_OTHER_NAMES = {
    "baum-welch": ("hmm", "fully-connected", "ergodic"),
    "chunk-merge": ("chunking", "chunking-and-merging", "chunk-and-merge", "mdl"),
    "edsm": ("blue-fringe", "blue-fringe-edsm"),
    "k-testable": ("n-gram", "n-grams"),
    "left-to-right": ("left-right",),
}


@dataclass(frozen=True)
class Method:
    kind: str
    name: str
    learn: Callable[..., Grammar]
    needs_negatives: bool

    @property
    def options(self) -> list[str]:
        return list(signature(self.learn).parameters)[1:]

    def __call__(self, task: Task[Any], **options: Any) -> Grammar:
        """A grammar of strings is held to the negatives and smoothed here, so that no method need do it."""
        from patrec_syntax.inference.finishing import finished

        grammar = self.learn(task, **options)
        if not isinstance(grammar, Grammar):
            raise InputError(f"the method `{self.name}` must return a Grammar, not {grammar!r:.60}")
        return finished(grammar, task, self.name) if self.kind == "string" else grammar


def methods(kind: str = "string") -> list[str]:
    """The names of the methods that learn from strings, trees or graphs."""
    if kind not in KINDS:
        raise InputError(f"the kind of a sample is string, tree or graph, not {kind!r}")
    return names_in(f"{__package__}.{kind}s")


def learner(kind: str, method: str | Callable[..., Grammar], options: Iterable[str] = ()) -> Method:
    """By its name, or from a function like `learn`. Raises InputError for an unknown method or option."""
    names = methods(kind)
    if callable(method):
        found = Method(kind, getattr(method, "__name__", repr(method)), method, needs_negatives=False)
    else:
        name = chosen_name(method, names, f"{kind}s")
        module: Any = module_in(f"{__package__}.{kind}s", name)
        found = Method(kind, name, module.learn, getattr(module, "NEEDS_NEGATIVES", False))
    check_options(found.name, options, found.options)
    return found


def chosen_name(method: str, known: Sequence[str], patterns: str) -> str:
    """The one of the known methods that the user means. Letter case and punctuation do not matter.

    >>> [chosen_name(name, methods(), "strings") for name in ("Baum–Welch", "ktails", "blue fringe")]
    ['baum-welch', 'k-tails', 'edsm']
    """
    if name := _among(method, known):
        return name
    kinds = [kind for kind in KINDS if _among(method, methods(kind))]
    hint = f"it learns from {kinds[0]}s;" if kinds else did_you_mean(str(method), known)
    choices = f"{hint or ''} choose from {', '.join(sorted(set(known)))}".strip()
    raise InputError(f"there is no method `{method}` for {patterns}; {choices}")


def check_options(method: str, given: Iterable[str], own: Sequence[str] = ()) -> None:
    """Raises InputError if a method is given an option that is not its own."""
    for option in given:
        if option not in own:
            takes = f"its options are {', '.join(own)}" if own else "it takes none"
            raise InputError(f"the method `{method}` has no option `{option}`; {takes}")


def _among(method: str, known: Sequence[str]) -> str | None:
    spellings = {other: name for name in known for other in _OTHER_NAMES.get(name, ())}
    bare = {other.replace("-", ""): name for other, name in (spellings | {one: one for one in known}).items()}
    return bare.get(re.sub(r"[\W_]", "", str(method).lower()))
