"""Matching a string with one grammar a class."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar, Self

import numpy as np

from patrec.classes.matcher import Matcher, Stored
from patrec.classes.strings.chance import Chance
from patrec.classes.strings.scorers import Costs, Nearest, Scorer, score_of, scorer_for
from patrec.classes.strings.storage import packed, unpacked
from patrec.classes.strings.vocabulary import Described, Vocabulary
from patrec.models.contents import checked_number, checked_texts, require
from patrec.models.grammars import StoredGrammars
from patrec.recognition.primitives import Found, place_of
from patrec_base import Array
from patrec_syntax import Lattice, Parse
from patrec_syntax.inference.task import String
from patrec_syntax.regular.automaton import Automaton


class StringMatcher(Matcher[Described]):
    """Each grammar that allows it has a scorer, which is a quick stand-in. Lattices go to the parser."""

    KIND: ClassVar[str] = "strings:grammars"

    def __init__(
        self,
        grammars: StoredGrammars,
        vocabulary: Vocabulary,
        scorers: Mapping[str, Scorer],
        chance: Chance | None = None,
    ) -> None:
        """`scorers` has those that are made already."""
        self.grammars, self._vocabulary, self._chance, shared = grammars, vocabulary, chance, list[Costs]()
        self._scorers = {
            name: scorers[name] if name in scorers else scorer_for(grammars[name], vocabulary, shared)
            for name in grammars
        }
        self._smooth: dict[str, bool] = {}

    def describe(self, x: Any) -> Described:
        return self._vocabulary.describe(x)

    def scores(self, description: Described) -> Array:
        return self._scores(description, self._scorers)

    def fit(self, description: Described, index: int, score: float) -> float:
        """It is inf if a grammar that could have rejected takes all the symbols.

        It is -inf if none is known, or if chance explains their order far better.
        """
        (lattice, symbols), own = (description.lattice, description.symbols), self._vocabulary
        if symbols is None:
            length = len(lattice.symbols_of(lattice.best_path()))
            return float(own.fit(score - lattice.best_ahead()[0], length))
        label = list(self._scorers)[index]
        if self._is_chance(symbols, label, score):
            return -math.inf
        if not (unread := self._unread(description, label)):
            return float(own.fit(score, len(symbols))) if self._is_smooth(label) else math.inf
        # One new symbol is no sign of a stranger, though the held-out strings may have had none.
        return float(own.fit(score + own.surprise, len(symbols) - 1)) if unread < len(symbols) else -math.inf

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

    def with_grammars(self, grammars: StoredGrammars) -> Self:
        grammars.check_kind("string")
        kept = {name: self._scorers[name] for name in grammars if grammars.shares(name, self.grammars)}
        return type(self)(grammars, self._vocabulary, kept, self._chance)

    def stored(self) -> Stored:
        settings, arrays = packed(list(self._scorers.values()))
        own = self._vocabulary
        cutting = {"alphabet": list(own.alphabet), "spaced": own.is_spaced}
        fitting = {"surprise": own.surprise, "usual_length": own.usual_length}
        settings |= {"chance": self._chance and self._chance.stored(), "learned": self.grammars.digests()}
        return settings | cutting | fitting, arrays

    @classmethod
    def restored(cls, grammars: StoredGrammars, stored: Stored) -> Self:
        settings = stored[0]
        alphabet = tuple(checked_texts(settings["alphabet"]))
        surprise, length = checked_number(settings["surprise"]), checked_number(settings["usual_length"], 1)
        vocabulary = Vocabulary(alphabet, bool(settings["spaced"]), surprise, length)
        require(len(vocabulary.index) == len(alphabet), "its alphabet has a symbol twice")
        chance = Chance.restored(settings["chance"], len(alphabet)) if settings.get("chance") else None
        # The first files had no digests.
        learned = checked_texts(settings["learned"]) if "learned" in settings else grammars.digests()
        scorers = unpacked(stored, vocabulary)
        require(len(scorers) == len(learned), "its arrays lack a class")
        kept = {name: scorers[place] for name, place in grammars.unedited(learned).items()}
        return cls(grammars, vocabulary, kept, chance)

    def _scores(self, description: Described, labels: Iterable[str]) -> Array:
        symbols = description.symbols
        known = self._vocabulary.known(symbols or ())
        penalty = self._vocabulary.surprise * (len(symbols or ()) - len(known.symbols))

        def score(label: str, scorer: Scorer) -> float:
            if scorer is None or symbols is None:
                return score_of(self._parse(description, label))
            return scorer.score(symbols) if isinstance(scorer, Nearest) else scorer.totals(known)[0] - penalty

        return np.array([score(label, self._scorers[label]) for label in labels], np.float64)

    def _is_chance(self, symbols: String, label: str, score: float) -> bool:
        if self._chance is None or not isinstance(self._scorers[label], Automaton):
            return False
        known = self._vocabulary.known(symbols).symbols
        forgiven = self._vocabulary.surprise * (len(symbols) - len(known))
        return self._chance.beats(score + forgiven, known) and self._is_smooth(label)

    def _unread(self, description: Described, label: str) -> int:
        """How many symbols neither training nor a class's grammar has."""
        symbols = description.symbols or ()
        unseen = sum(name not in self._vocabulary.index for name in symbols)
        if unseen and self._scorers[label] is None:
            return unseen * ("".join(self._parse(description, label).symbols) != "".join(symbols))
        return unseen

    def _is_smooth(self, label: str) -> bool:
        """Whether a grammar takes anything, as learned ones do. Two arbitrary strings stand for that."""
        if label not in self._smooth:
            some = self._vocabulary.alphabet[:4]
            probes = map(self.describe, ([], [*some, *some[::-1], *some]))
            self._smooth[label] = all(np.isfinite(self._scores(probe, [label])[0]) for probe in probes)
        return self._smooth[label]

    def _parse(self, description: Described, label: str) -> Parse:
        grammar, lattice = self.grammars[label], description.lattice
        given = lattice if grammar.edits else self._vocabulary.bridged(lattice, grammar.primitives)
        parses = [grammar.parse(given, edits=grammar.edits)]
        # A grammar with primitives of its own may cut the text in its own way.
        text = lattice.text if description.symbols else None
        if text is not None and not self._vocabulary.covers(grammar.primitives):
            parses.append(grammar.parse(text, edits=grammar.edits))
        return max(parses, key=lambda parse: (parse.logp, parse.verdict == "undecided"))


def _likeliest(lattice: Lattice) -> dict[tuple[int, int], str | None]:
    names: list[str | None] = [*lattice.alphabet, None]
    order = lattice.logps.argsort(kind="stable")
    spans, labels = lattice.spans[order].tolist(), lattice.labels[order].tolist()
    return {(start, end): names[label] for (start, end), label in zip(spans, labels, strict=True)}
