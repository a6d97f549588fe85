"""The whole path: pattern, primitives, one parse a class, Bayes' rule, and rejection."""

import os
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from patrec.lookup import Grammars, classes
from patrec.patterns import FILE_SUFFIXES, Unreadable, kind_of, opened
from patrec.recognition.alphabets import anything, compare_alphabets
from patrec.recognition.decision import decide_among
from patrec.recognition.result import Recognition
from patrec.shapes.alphabet import is_outline_grammar
from patrec_base import InputError
from patrec_syntax import Grammar, Lattice

if TYPE_CHECKING:
    from patrec.models import Classifier, Model

_FOR_FILES = "; it was taken as text, so give a file as a `Path`, and several to `recognize_many`"


def recognize(x: Any, grammar: Grammars | None = None, model: Any = None, reject: bool = True) -> Recognition:
    """Recognise a file, an image, ink, text, a list of symbols, a lattice, a tree or a graph.

    A `str` is a path if it names a file or ends like a pattern file's name, and otherwise it is text.

    Args:
        grammar: a Grammar, a path or a library name; or a list or dict of them, one a class. Without one,
            the model's own grammars are used, and if it has none, any string of its symbols will do.
        model: a model, its path or its name, or any fitted classifier of square images. The default is
            `handwriting`.
        reject: refuse a reading that the grammar had to force, or a pattern that fits no class.

    Raises:
        InputError: the pattern, a grammar or the model cannot be used, or they do not go together.
        LimitError: the work would pass one of `patrec.limits`.
        OSError: a file cannot be opened.
    """
    if isinstance(x, Grammar) or hasattr(x, "grammars"):
        raise InputError("the pattern comes first, as in recognize(x, grammar=..., model=...)")
    return Recognizer(grammar, model, reject)(path_if_file(x))


def path_if_file(x: Any) -> Any:
    is_file = isinstance(x, str) and (_names_files(x) or os.path.isfile(x))  # noqa: PTH113
    return Path(x) if is_file else x


def _names_files(x: Any) -> bool:
    first = x[0] if isinstance(x, list | tuple) and x else x
    return isinstance(first, str) and first.lower().endswith(FILE_SUFFIXES)


class Recognizer:
    """`recognize` for many patterns, with its grammars and model loaded once. Here a `str` is always text."""

    def __init__(self, grammar: Grammars | None = None, model: Any = None, reject: bool = True) -> None:
        self.given = {} if grammar is None else classes(grammar)
        is_of_shapes = model is None and self.given and all(map(is_outline_grammar, self.given.values()))
        self._model = "outline" if is_of_shapes else model
        self._reject = reject

    def __getstate__(self) -> dict[str, Any]:
        """A model that has a name is loaded again by it. Any other goes along, since its file may not."""
        if self._model is None or (isinstance(self._model, str) and not Path(self._model).is_file()):
            return {"given": self.given, "_model": self._model, "_reject": self._reject}
        return {"model": self.model} | vars(self)

    @cached_property
    def model(self) -> "Model | Classifier":
        """It is loaded on first use."""
        from patrec.models import Classifier, Model, Reader, load

        model = self._model
        if model is None or isinstance(model, str | os.PathLike):
            model = load("handwriting" if model is None else model)
        if isinstance(model, Classifier):
            return model.among(self.given) if self.given else model
        return model if isinstance(model, Model) else Reader(model)

    @cached_property
    def classifier(self) -> "Classifier | None":
        """The model, if it is one that `train` learned with one grammar a class."""
        if self._model is None:
            return None
        from patrec.models import Classifier

        return self.model if isinstance(self.model, Classifier) else None

    @cached_property
    def grammars(self) -> Mapping[str, Grammar]:
        """By the name of their class. Empty if neither the caller nor the model has any."""
        return self.given or self.model.grammars

    @property
    def takes_text(self) -> bool:
        """Whether only text can be meant, so that a file of any name holds one pattern a line."""
        if self.classifier:
            return self.classifier.kind in ("strings", "trees")
        return any(grammar.kind == "tree" for grammar in self.given.values())

    def __call__(self, x: Any) -> Recognition:
        x = opened(x)
        if isinstance(x, np.ndarray) and x.ndim == 1 and x.dtype.kind == "U":
            x = x.tolist()  # Symbols, as a classifier's `predict` gives them.
        elif getattr(x, "ndim", None) == 1:
            from patrec.datasets import Example

            x = Example(x, "").pattern  # A flat row is a square image, as in training.
        try:
            result = self._each_figure(x)
        except Unreadable as fault:
            return Recognition("rejected", reason=str(fault), pattern=x)
        hint = _FOR_FILES if result.reason and _names_files(x) else ""
        return replace(result, pattern=x, reason=result.reason and result.reason + hint)

    def prepare(self) -> Mapping[str, Grammar]:
        """Load the model for images and ink, and give the grammars to read them under.

        Raises InputError if the model can spell no string of one.
        """
        return self.grammars if self.classifier else self._grammars_for_model

    def _each_figure(self, x: Any) -> Recognition:
        """A model of shapes has `figures`, which cuts an image or ink into patterns, largest first."""
        source: Any = self.classifier.matcher if self.classifier else self._model is not None and self.model
        if kind_of(x) not in ("image", "ink") or not hasattr(source, "figures"):
            return self._recognize(x)
        results = tuple(map(self._recognize, source.figures(x)))
        return replace(results[0], figures=results)

    def _recognize(self, x: Any) -> Recognition:
        if self.classifier:
            return self.classifier.classify(x, self._reject)
        if isinstance(x, Lattice) and not self.given and self._model is None:
            result = decide_among({"": anything(x.alphabet)}, x, self._reject, from_model=False)
            return replace(result, label=None, candidates=())
        if (kind := kind_of(x)) not in ("image", "ink"):
            if not self.grammars:
                hint = ", and an image needs a file that exists" if isinstance(x, str) else ""
                raise InputError(f"a {kind} needs a grammar or a trained model{hint}")
            return decide_among(self.grammars, x, self._reject, from_model=False)
        grammars = self.prepare()
        result = decide_among(grammars, self._reader.lattice(x), self._reject, from_model=True)
        return result if self.grammars else replace(result, label=None, candidates=())

    @property
    def _reader(self) -> "Model":
        return self.model  # type: ignore[return-value]

    @cached_property
    def _grammars_for_model(self) -> Mapping[str, Grammar]:
        alphabet = self._reader.alphabet
        for name, grammar in self.grammars.items():
            compare_alphabets(name, grammar, alphabet)
        return self.grammars or {"": anything(alphabet)}
