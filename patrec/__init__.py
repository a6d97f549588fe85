"""Syntactic pattern recognition: a detector says what each primitive may be, and a grammar decides.

>>> import patrec
>>> unsure = patrec.Lattice.from_probs([[1, 0, 0], [0, 0.6, 0.4], [1, 0, 0]], "7(×")
>>> result = patrec.recognize(unsure, "arithmetic")
>>> result.detected, result.text, result.verdict
('7(7', '7×7', 'accepted')
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from patrec.classes.graphs.labelling import label_graph
    from patrec.lookup import grammar
    from patrec.models import Classifier, Reader, load
    from patrec.recognition.batches import recognize_many
    from patrec.recognition.evaluation import Evaluation, evaluate
    from patrec.recognition.recognizer import Recognizer, recognize
    from patrec.recognition.result import Recognition
    from patrec.training import train
    from patrec_base import InputError, LimitError, PatrecError, limits
    from patrec_syntax import Edits, Grammar, GrammarError, Lattice, OutOfBudget, infer

__version__ = "0.1.0"

__all__ = [
    "Classifier",
    "Edits",
    "Evaluation",
    "Grammar",
    "GrammarError",
    "InputError",
    "Lattice",
    "LimitError",
    "OutOfBudget",
    "PatrecError",
    "Reader",
    "Recognition",
    "Recognizer",
    "evaluate",
    "grammar",
    "infer",
    "label_graph",
    "limits",
    "load",
    "recognize",
    "recognize_many",
    "train",
]

# Each name is imported on first use, so that a command pays only for what it needs.
_HOMES = {
    "patrec.classes.graphs.labelling": ["label_graph"],
    "patrec.lookup": ["grammar"],
    "patrec.models": ["Classifier", "Reader", "load"],
    "patrec.recognition.batches": ["recognize_many"],
    "patrec.recognition.evaluation": ["Evaluation", "evaluate"],
    "patrec.recognition.recognizer": ["Recognizer", "recognize"],
    "patrec.recognition.result": ["Recognition"],
    "patrec.training": ["train"],
    "patrec_base": ["InputError", "LimitError", "PatrecError", "limits"],
    "patrec_syntax": ["Edits", "Grammar", "GrammarError", "Lattice", "OutOfBudget", "infer"],
}


if not TYPE_CHECKING:  # A type checker would take any misspelt name for one of these.

    def __getattr__(name: str) -> Any:
        for module, names in _HOMES.items():
            if name in names:
                return globals().setdefault(name, getattr(import_module(module), name))
        raise AttributeError(f"module 'patrec' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
