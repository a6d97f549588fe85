"""Matching a string with one grammar a class."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Self

import numpy as np

from patrec.classes.matcher import Matcher, Stored
from patrec.classes.strings.scorers import Costs, Nearest, Scorer, score_of, scorer_for
from patrec.classes.strings.storage import packed, unpacked
from patrec.classes.strings.vocabulary import Described, Vocabulary
from patrec.models.grammars import StoredGrammars
from patrec.recognition.result import Found, place_of
from patrec_base import Array, InputError
from patrec_syntax import Grammar, Lattice, Parse


class StringMatcher(Matcher[Described]):
    """`scorers` has a quick stand-in for each grammar that allows one. Lattices always go to the parser."""

    KIND: ClassVar[str] = "strings:grammars"

    def __init__(self, grammars: Mapping[str, Grammar], vocabulary: Vocabulary, scorers: Sequence[Scorer]):
        self.grammars = grammars
        self._vocabulary = vocabulary
        self._scorers = dict(zip(grammars, scorers, strict=True))

    def describe(self, x: Any) -> Described:
        return self._vocabulary.describe(x)

    def scores(self, description: Described) -> Array:
        symbols = description.symbols
        known = self._vocabulary.known(symbols or ())
        penalty = self._vocabulary.surprise * (len(symbols or ()) - len(known.symbols))

        def score(label: str, scorer: Scorer) -> float:
            if scorer is None or symbols is None:
                return score_of(self._parse(description, label))
            return scorer.score(symbols) if isinstance(scorer, Nearest) else scorer.totals(known)[0] - penalty

        return np.array([score(*each) for each in self._scorers.items()], np.float64)

    def fit(self, description: Described, index: int, score: float) -> float:
        if description.symbols is not None:
            return float(fit_of(score, len(description.symbols)))
        lattice = description.lattice
        return float(fit_of(score - lattice.best_ahead()[0], len(lattice.symbols_of(lattice.best_path()))))

    def explain(self, description: Described, label: str) -> tuple[Parse, tuple[Found, ...]]:
        parse = self._parse(description, label)
        lattice, likeliest = parse.lattice, _likeliest(parse.lattice)
        return parse, tuple(
            Found(symbol, (start, end), 1.0, None)
            if arc is None
            else Found(symbol, place_of(lattice, arc), math.exp(lattice.logps[arc]), likeliest[start, end])
            for symbol, start, end, arc in parse.leaves
        )

    def texts(self, parse: Parse, primitives: Sequence[Found], label: str) -> tuple[str, str]:
        join = (" " if self._vocabulary.is_spaced else "").join
        return join(parse.symbols), join(parse.lattice.symbols_of(parse.lattice.best_path()))

    def with_grammars(self, grammars: Mapping[str, Grammar]) -> Self:
        before, after, shared = StoredGrammars(self.grammars), StoredGrammars(grammars), list[Costs]()

        def scorer(name: str) -> Scorer:
            if after.shares(name, before):
                return self._scorers[name]
            if (kind := grammars[name].kind) != "string":
                raise InputError(f"the classes are of strings, but the grammar for `{name}` is of {kind}s")
            return scorer_for(grammars[name], self._vocabulary, shared)

        return type(self)(grammars, self._vocabulary, [scorer(name) for name in grammars])

    def stored(self) -> Stored:
        settings, arrays = packed(list(self._scorers.values()))
        own = self._vocabulary
        return settings | {
            "alphabet": own.alphabet,
            "spaced": own.is_spaced,
            "surprise": own.surprise,
        }, arrays

    @classmethod
    def restored(cls, grammars: Mapping[str, Grammar], stored: Stored) -> Self:
        settings = stored[0]
        alphabet = tuple(map(str, settings["alphabet"]))
        vocabulary = Vocabulary(alphabet, bool(settings["spaced"]), float(settings["surprise"]))
        if len(vocabulary.index) < len(alphabet) or not 0 <= vocabulary.surprise < math.inf:
            raise InputError("the classifier's alphabet is damaged")
        return cls(grammars, vocabulary, unpacked(stored, vocabulary))

    def _parse(self, description: Described, label: str) -> Parse:
        grammar, lattice = self.grammars[label], description.lattice
        given = lattice if grammar.edits else self._vocabulary.bridged(lattice, grammar.primitives)
        parses = [grammar.parse(given, edits=grammar.edits)]
        # A grammar with primitives of its own may cut the text in its own way.
        if (
            lattice.text is not None
            and description.symbols
            and not self._vocabulary.covers(grammar.primitives)
        ):
            parses.append(grammar.parse(lattice.text, edits=grammar.edits))
        return max(parses, key=lambda parse: parse.logp)


def fit_of(score: Any, length: Any) -> Any:
    """The score for each symbol. The end counts as a few, so that short strings do not look unlikely."""
    return score / (length + 3)


def _likeliest(lattice: Lattice) -> dict[tuple[int, int], str | None]:
    names: list[str | None] = [*lattice.alphabet, None]
    order = lattice.logps.argsort(kind="stable")
    spans, labels = lattice.spans[order].tolist(), lattice.labels[order].tolist()
    return {(start, end): names[label] for (start, end), label in zip(spans, labels, strict=True)}
