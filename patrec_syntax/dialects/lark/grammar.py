"""A grammar loaded from a `.lark` file."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from patrec_syntax.dialects.lark.alphabet import USUAL
from patrec_syntax.dialects.lark.characters import characters_of
from patrec_syntax.dialects.lark.definition import read_definition
from patrec_syntax.dialects.lark.readings import SpelledParser, VerbatimParser
from patrec_syntax.dialects.lark.search import LarkSearch
from patrec_syntax.dialects.lark.spelling import Spelling
from patrec_syntax.dialects.lark.tokens import TokenParser
from patrec_syntax.grammar import Grammar
from patrec_syntax.inputs.edits import Edits
from patrec_syntax.inputs.lattice import Lattice
from patrec_syntax.inputs.spelling import respelled
from patrec_syntax.notation.files import Loader
from patrec_syntax.parsing.result import Parse
from patrec_syntax.parsing.search import Predicate
from patrec_syntax.rules.diagnostics import error
from patrec_syntax.strings.parser import Parser

_WIDEST_RANGE = 2**16
# A repair tries every primitive at every position, and the members of a range are all alike to it.
_WIDEST_RANGE_TO_PARSE = 2**8
_PARSERS_KEPT = 8


class LarkGrammar(Grammar):
    """It accepts what `lark.Lark(text)` accepts, and builds the same trees. Its primitives are characters."""

    def __init__(self, text: str, path: Path, loader: Loader) -> None:
        self._definition = read_definition(text, path, loader)
        self._parsers: dict[tuple[frozenset[str], ...], SpelledParser] = {}
        spelling = Spelling(self._definition, (), _WIDEST_RANGE)
        self._exact = spelling.exact
        super().__init__(spelling.rules, self._definition.start, name=path.stem)

    @property
    def as_written(self) -> Grammar:
        return self._token_parser.grammar

    @cached_property
    def parser(self) -> Parser:
        return SpelledParser(self, self._exact, self._token_parser)

    def parse(
        self,
        x: Any,
        edits: Edits | bool | None = None,
        where: Predicate | None = None,
        budget: int | None = None,
    ) -> Parse:
        """As `Grammar.parse`. A symbol of several characters stands for those characters."""
        costs = self._costs(edits)
        lattice = characters_of(x)
        other = respelled(x, self._characters) if isinstance(x, str) else None
        if other and not self._token_parser.parse(x):  # What Lark accepts keeps its spelling.
            lattice = replace(characters_of(other.text), spans=other.spans, text=x)
        if costs is None and not isinstance(x, Lattice):
            verbatim = VerbatimParser(self, lattice, self._token_parser)
            return Parse(self, LarkSearch(verbatim, verbatim.reading.arcs, where, budget))
        # Lark skips no whitespace in text but what the grammar ignores.
        spaces = () if isinstance(x, Lattice) else filter(str.isspace, lattice.alphabet)
        parser = self._parser_for(frozenset([*lattice.alphabet, *_priced(costs)]) - USUAL, frozenset(spaces))
        return Parse(self, LarkSearch(parser, parser.prepare(lattice, costs), where, budget))

    def to_text(self) -> str:
        """The rules over characters. A comment says so if they derive more than Lark accepts."""
        caveat = "# These rules may also derive texts that Lark refuses.\n"
        return ("" if self._exact else caveat) + super().to_text()

    def to_lark(self) -> str:
        """The file's own text."""
        return self._definition.text

    def to_nltk(self, weights: bool | None = None) -> str:
        if not self._exact:
            message = "NLTK cannot express where this grammar's regexes end their matches"
            raise error("cannot-export", message, self.rules[0].place)
        return super().to_nltk(weights)

    @cached_property
    def _characters(self) -> frozenset[str]:
        return frozenset(self.primitives)

    @cached_property
    def _token_parser(self) -> TokenParser:
        return TokenParser(self._definition)

    def _parser_for(self, unusual: frozenset[str], spaces: frozenset[str]) -> SpelledParser:
        """A parser whose alphabet has these characters too."""
        if (unusual, spaces) not in self._parsers:
            if len(self._parsers) == _PARSERS_KEPT:
                self._parsers = {}
            spelling = Spelling(self._definition, unusual, _WIDEST_RANGE_TO_PARSE)
            grammar = Grammar(spelling.rules, self.start, primitives=sorted(spaces))
            self._parsers[unusual, spaces] = SpelledParser(grammar, spelling.exact, self._token_parser)
        return self._parsers[unusual, spaces]


def _priced(edits: Edits | None) -> Iterator[str]:
    """The characters that have costs of their own."""
    for costs in vars(edits).values() if edits else ():
        for key in costs if isinstance(costs, Mapping) else ():
            yield from "".join(key or "")
