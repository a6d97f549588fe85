"""The whole path: pattern, lattice, one parse a class, Bayes' rule, and rejection."""

import math
import os
import warnings
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from patrec.lookup import Grammars, classes
from patrec.recognition.confidence import BEAM, MODEL_BEAM, log_likelihood, reading_share
from patrec.recognition.rejection import mere_guess, misfit, too_unlikely, unrecognised
from patrec.recognition.result import Found, Recognition, place_of
from patrec_base import InputError
from patrec_stat.decisions import decide, posteriors
from patrec_syntax import Edits, Grammar, Lattice, Nonterminal, Parse, Primitive, Rule
from patrec_syntax.inputs.lattice import SKIP
from patrec_syntax.parsing.failure import either
from patrec_syntax.rules.expressions import Group, Repeat

if TYPE_CHECKING:
    from patrec.models import Model

_IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".bmp", ".tif", ".tiff", ".webp", ".heic", ".pgm", ".pbm")


def recognize(x: Any, grammar: Grammars | None = None, model: Any = None, reject: bool = True) -> Recognition:
    """Recognise an image (a path, a PIL image or an array), text, a list of symbols or a lattice.

    A `str` is a path if it names a file or ends like an image's name, and otherwise it is text.

    Args:
        grammar: a Grammar, a path or a library name; or a list or dict of them, one a class. Without one,
            the model's own grammars are used, and if it has none, any string of its symbols will do.
        model: a model, its path or its name, or any fitted classifier of square images. The default is
            `handwriting`.
        reject: refuse a reading that the grammar had to force.
    """
    if isinstance(x, str) and (x.lower().endswith(_IMAGE_SUFFIXES) or os.path.isfile(x)):  # noqa: PTH113
        x = Path(x)
    return Recognizer(grammar, model, reject)(x)


class Recognizer:
    """`recognize` for many patterns, with its grammars and model loaded once. Here a `str` is always text."""

    def __init__(self, grammar: Grammars | None = None, model: Any = None, reject: bool = True) -> None:
        self._given = {} if grammar is None else classes(grammar)
        self._model = model
        self._reject = reject

    @cached_property
    def model(self) -> "Model":
        from patrec.models import Model, Reader, load

        if self._model is None or isinstance(self._model, str | os.PathLike):
            return load(self._model or "handwriting")
        return self._model if isinstance(self._model, Model) else Reader(self._model)

    @cached_property
    def grammars(self) -> dict[str, Grammar]:
        """By the name of their class. Empty if neither the caller nor the model has any."""
        return self._given or dict(self.model.grammars)

    def __call__(self, x: Any) -> Recognition:
        if isinstance(x, str | Lattice) or _is_symbols(x):
            if not self.grammars:
                raise InputError(
                    "text, symbols and lattices need a grammar, and an image needs a file that exists"
                )
            return self._decide(x, self.grammars, from_model=False)
        from patrec.images import Unreadable

        grammars = self.prepare_for_images()
        try:
            lattice = self.model.lattice(x)
        except Unreadable as fault:
            return Recognition("rejected", reason=str(fault))
        result = self._decide(lattice, grammars, from_model=True)
        return result if self.grammars else replace(result, label=None)

    def prepare_for_images(self) -> dict[str, Grammar]:
        """Load the model and give the grammars. Raises InputError if it can spell no string of one."""
        return self._grammars_for_images

    @cached_property
    def _grammars_for_images(self) -> dict[str, Grammar]:
        alphabet = self.model.alphabet
        for name, grammar in self.grammars.items():
            _compare_alphabets(name, grammar, alphabet)
        return self.grammars or {"": _anything(alphabet)}

    def _decide(self, x: Any, grammars: dict[str, Grammar], from_model: bool) -> Recognition:
        parses = {name: grammar.parse(x) for name, grammar in grammars.items()}
        undecided = [parse for parse in parses.values() if parse.verdict == "undecided"]
        result = self._best_fit(parses, from_model) if any(parses.values()) else _best_guess(parses)
        if undecided:
            return replace(result, verdict="undecided", reason=str(undecided[0].failure), place=None)
        return result

    def _best_fit(self, parses: dict[str, Parse], from_model: bool) -> Recognition:
        label, confidence = _winner(parses, MODEL_BEAM if from_model else BEAM)
        parse = parses[label]
        free = parse.lattice.best_path()
        primitives = _found(parse.lattice, [leaf.arc for leaf in parse.leaves if leaf.arc is not None])
        objection = None
        if self._reject:
            objection = too_unlikely(parse, free)
        if self._reject and from_model:
            objection = objection or unrecognised(parse.lattice, free) or mere_guess(confidence)
        return Recognition(
            verdict="rejected" if objection else "accepted",
            label=label,
            text=parse.grammar.join(parse.symbols),
            confidence=confidence,
            primitives=primitives,
            detected=parse.grammar.join(parse.lattice.symbols_of(free)),
            reason=objection.reason if objection else None,
            place=objection.place if objection else None,
            parse=parse,
        )


def _winner(parses: dict[str, Parse], beam: float) -> tuple[str, float]:
    names = list(parses)
    if len(names) == 1:
        return names[0], reading_share(parses[names[0]], beam)
    scores = [[log_likelihood(parse, beam) for parse in parses.values()]]
    choice = int(decide(scores)[0])
    return names[choice], float(posteriors(scores)[0, choice])


def _best_guess(parses: dict[str, Parse]) -> Recognition:
    """No reading fits, so the detector's own is all there is. The grammar it follows furthest explains."""
    objections = {name: misfit(parse, parse.lattice.best_path()) for name, parse in parses.items()}
    name = max(objections, key=lambda name: objections[name].place or ())
    parse, objection = parses[name], objections[name]
    free = parse.lattice.best_path()
    text = parse.grammar.join(parse.lattice.symbols_of(free))
    reason = (
        objection.reason if len(parses) == 1 else f"it fits no grammar; under `{name}`, {objection.reason}"
    )
    primitives = _found(parse.lattice, [arc for arc in free if parse.lattice.labels[arc] != SKIP])
    return Recognition("rejected", None, text, 0.0, primitives, text, reason, objection.place, parse)


def _found(lattice: Lattice, arcs: Sequence[int]) -> tuple[Found, ...]:
    likeliest: dict[tuple[int, int], str | None] = {}
    names: list[str | None] = [*lattice.alphabet, None]
    order = np.argsort(-lattice.logps, kind="stable")
    for start, end, label in np.array([lattice.starts, lattice.ends, lattice.labels]).T[order].tolist():
        likeliest.setdefault((start, end), names[label])
    return tuple(
        Found(symbol, place_of(lattice, arc), float(np.exp(lattice.logps[arc])), likeliest[start, end])
        for arc, symbol, start, end in zip(
            arcs,
            lattice.symbols_of(arcs),
            lattice.starts[arcs].tolist(),
            lattice.ends[arcs].tolist(),
            strict=True,
        )
    )


def _is_symbols(x: Any) -> bool:
    return isinstance(x, list | tuple) and all(isinstance(item, str | int) for item in x)


def _anything(alphabet: Sequence[str]) -> Grammar:
    symbol = Group(tuple((Primitive(name),) for name in alphabet))
    return Grammar([Rule(Nonterminal("line"), [Repeat(symbol, 1, None)])])


def _compare_alphabets(name: str, grammar: Grammar, alphabet: Sequence[str]) -> None:
    missing = [symbol for symbol in grammar.primitives if symbol not in alphabet and not symbol.isspace()]
    if not missing:
        return
    message = f"the model never reads {either(missing)}, which `{name}` uses; it reads {' '.join(alphabet)}"
    only_these = Edits(insert={None: math.inf} | dict.fromkeys(alphabet, 1e6))
    if grammar.parse([], edits=only_these, budget=0).verdict == "rejected":
        raise InputError(f"no image can fit the grammar: {message}")
    warnings.warn(message, stacklevel=5)
