"""The methods of inference, found by listing the folder of each kind."""

import pkgutil
import re
from collections.abc import Callable, Iterable
from importlib import import_module
from inspect import signature

from patrec_base import InputError
from patrec_syntax.grammar import Grammar
from patrec_syntax.rules.diagnostics import did_you_mean

KINDS = ("string", "tree", "graph")
_OTHER_NAMES = {
    "baum-welch": ("hmm", "fully-connected", "ergodic"),
    "chunk-merge": ("chunking", "chunking-and-merging", "chunk-and-merge", "mdl"),
    "edsm": ("blue-fringe", "blue-fringe-edsm"),
    "k-testable": ("n-gram", "n-grams"),
    "left-to-right": ("left-right",),
}


def methods(kind: str = "string") -> list[str]:
    """The names of the methods that learn from strings, trees or graphs."""
    if kind not in KINDS:
        raise InputError(f"the kind of a sample is string, tree or graph, not {kind!r}")
    folder = import_module(f"{__package__}.{kind}s").__path__
    return sorted(module.name.replace("_", "-") for module in pkgutil.iter_modules(folder))


def learner(kind: str, method: str, options: Iterable[str] = ()) -> Callable[..., Grammar]:
    """A method's `learn`. Raises InputError for an unknown method or option."""
    name, known = _usual_name(str(method)), methods(kind)
    if name not in known:
        others = [f"`{name}` learns from {other}s" for other in KINDS if name in methods(other)]
        hint = others[0] if others else did_you_mean(name, known)
        choices = f"{hint}{' ' if hint.endswith('?') else '; '}" if hint else ""
        raise InputError(
            f"there is no method `{method}` for {kind}s; {choices}choose from {', '.join(known)}"
        )
    learn: Callable[..., Grammar] = import_module(f"{__package__}.{kind}s.{name.replace('-', '_')}").learn
    own = list(signature(learn).parameters)[1:]
    for option in options:
        if option not in own:
            takes = f"its options are {', '.join(own)}" if own else "it takes none"
            raise InputError(f"the method `{name}` has no option `{option}`; {takes}")
    return learn


def _usual_name(method: str) -> str:
    """Letter case and punctuation do not matter.

    >>> _usual_name("Baum–Welch"), _usual_name("ktails"), _usual_name("blue fringe")
    ('baum-welch', 'k-tails', 'edsm')
    """
    usual = {
        spelling.replace("-", ""): name
        for kind in KINDS
        for name in methods(kind)
        for spelling in (name, *_OTHER_NAMES.get(name, ()))
    }
    return usual.get(re.sub(r"[\W_]", "", method.lower()), method.lower())
