"""The grammar: its rules and directives, and the door to everything that can be done with them."""

import os
import sys
from collections.abc import Iterable, KeysView
from functools import cached_property
from itertools import islice
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any

from patrec_base import InputError
from patrec_syntax.inputs.edits import Edits
from patrec_syntax.inputs.frames import Frames
from patrec_syntax.parsing.engine import Engine
from patrec_syntax.parsing.result import Parse
from patrec_syntax.parsing.search import Predicate, Search
from patrec_syntax.rules.chomsky import Classification, classify
from patrec_syntax.rules.diagnostics import Diagnostic
from patrec_syntax.rules.directives import Check, Example
from patrec_syntax.rules.expressions import Item, Nonterminal, Symbol, distinct_items, primitives_in
from patrec_syntax.rules.kinds import KINDS, Kind, kind_shown
from patrec_syntax.rules.names import defined_names, resolve_names
from patrec_syntax.rules.rule import Rule
from patrec_syntax.rules.validity import rules_of, start_of, validate
from patrec_syntax.strings.parser import Parser, parser_for

if TYPE_CHECKING:
    from patrec_syntax.notation.tokens import Source

_COST_BESIDE_WEIGHTS = 100.0


class Grammar:
    """A weighted grammar of strings, trees or graphs. It is a value: build another rather than change it.

    >>> grammar = Grammar.from_text("S -> a S b | ε")
    >>> grammar.chomsky_type, grammar.parse("aabb").verdict
    (2, 'accepted')

    Raises:
        GrammarError: a nonterminal occurs in no left side, or a cycle that consumes no input gains weight.
    """

    def __init__(
        self,
        rules: Iterable[Rule],
        start: str | Symbol | None = None,
        *,
        kind: Kind | None = None,
        primitives: Iterable[str] = (),
        closed: bool = False,
        edits: Edits | None = None,
        checks: Iterable[Check] = (),
        examples: Iterable[Example] = (),
        whole_words: bool = False,
        allow_undefined: bool = False,
        name: str | None = None,
        comment: str = "",
        source: "Source | None" = None,
    ) -> None:
        """
        Args:
            start: by default, the left side of the first rule.
            kind: what the rules derive: "string", "tree" or "graph". By default, their form tells.
            primitives: the declared alphabet. Primitives that the rules use need not be in it.
            closed: the pattern is a ring, and may be read from any starting point.
            edits: the costs that `parse(x, edits=True)` uses.
            whole_words: text is split at whitespace and never cut further, as in NLTK.
            allow_undefined: a nonterminal without rules derives nothing, and is no error.
            name: what results call this grammar. `load` takes it from the file's name.
            comment: what `to_text` writes at the top. An inferred grammar says here how it was learned.
            source: the text in patrec's notation that the rules were read from, for `check` to look over.
        """
        if kind is not None and kind not in KINDS:
            raise InputError(f'the kind of a grammar is "string", "tree" or "graph", not {kind!r}')
        self.rules = rules_of(rules)
        self._items = _items_of(self.rules)
        if Symbol in map(type, self._items):
            self.rules = resolve_names(self.rules)
            self._items = _items_of(self.rules)
        self.kind = kind or kind_shown(self.rules, self._items)
        self.declared = tuple(dict.fromkeys(primitives))
        self.closed = closed
        self.edits = edits
        self.checks = tuple(checks)
        self.examples = tuple(examples)
        self.whole_words = whole_words
        self.name = name
        self.comment = comment
        self.source = source
        self._defined = defined_names(self.rules)
        self.start = start_of(self.rules, start, self._defined)
        validate(self, self._items, allow_undefined)

    @staticmethod
    def load(path: str | os.PathLike[str]) -> "Grammar":
        """Read a file: `.cfg` and `.pcfg` as NLTK's, `.lark` as Lark's, any other in patrec's notation."""
        from patrec_syntax.notation.files import Loader

        return Loader().load(Path(path))

    @staticmethod
    def from_text(text: str, imports: bool = True) -> "Grammar":
        """Read a grammar in patrec's notation. Without `imports`, `%import` is an error."""
        from patrec_syntax.notation.files import Loader

        return Loader(imports).from_text(text)

    @staticmethod
    def from_regex(pattern: str) -> "Grammar":
        """The strings that match the whole of a regular expression, one primitive a character."""
        from patrec_syntax.notation.regex import regex_rule

        return Grammar([regex_rule(pattern)], name=pattern)

    @property
    def nonterminals(self) -> KeysView[str]:
        """The names that rules define, as an ordered set."""
        return self._defined.keys()

    @property
    def primitives(self) -> KeysView[str]:
        """The alphabet, as an ordered set: what is declared, then whatever else the rules use."""
        return self._alphabet.keys()

    @cached_property
    def is_partial(self) -> bool:
        """Whether a rule uses a nonterminal that no rule defines."""
        return any(isinstance(item, Nonterminal) and item.name not in self._defined for item in self._items)

    @property
    def chomsky_type(self) -> int:
        """The most restricted type, 0 to 3, that the form of the rules allows. Trees and graphs have 2."""
        return self.classification.type

    @cached_property
    def classification(self) -> Classification:
        """The type, with the rule that keeps the grammar out of the next one."""
        return classify(self.rules, self.start) if self.kind == "string" else Classification(2)

    @property
    def as_written(self) -> "Grammar":
        """The rules in the author's own terms. They differ for a `.lark` file, where they are over tokens."""
        return self

    @cached_property
    def parser(self) -> Parser:
        """The engine of a string grammar."""
        if self.kind != "string":
            raise InputError(f"this needs a grammar of strings, and not one of {self.kind}s")
        return parser_for(self)

    @cached_property
    def engine(self) -> Engine:
        """What `parse` runs. It is built on first use, and keeps its tables."""
        if self.kind == "tree":
            from patrec_syntax.trees.parsing.parser import TreeParser

            return TreeParser(self)
        if self.kind == "graph":
            from patrec_syntax.graphs.parsing.parser import GraphParser

            return GraphParser(self)
        return self.parser

    def parse(
        self,
        x: object,
        edits: Edits | bool | None = None,
        where: Predicate | None = None,
        budget: int | None = None,
    ) -> Parse:
        """Find the best derivation of text, a list of symbols or a lattice; or of a tree; or of a graph.

        Args:
            edits: allow repairs at these costs. True takes the grammar's `%edits`, or else makes the
                fewest edits: each costs 1, or 100 if the rules have weights.
            where: take the best reading, a list of symbols, for which this is true.
            budget: the steps that a search may take before the verdict is "undecided". Types 0 and 1,
                graphs, `where` and `%check` search; nothing else does.
        """
        if isinstance(x, Frames) and self.kind == "string":
            from patrec_syntax.ctc.decoding import Decoding

            return Decoding(self, x, self._costs(edits), where, budget)
        arcs = self.engine.prepare(x, self._costs(edits), budget)
        return Parse(self, Search(self.engine, arcs, where, budget))

    def sample(self, n: int, seed: int = 0, max_length: int | None = None) -> list[Any]:
        """Random strings as lists of symbols, `lark.Tree`s or networkx graphs, by the rules' weights.

        `max_length` is 100 by default, or twice the shortest string's if that is more.

        Raises:
            OutOfBudget: strings that pass the checks, or derivations above type 2 that end, are too rare.
        """
        from patrec_syntax.generation import samples

        return list(islice(samples(self, seed, max_length), _count(n)))

    def shortest(self, n: int) -> list[Any]:
        """The `n` shortest strings, or all if there are fewer. Raises `OutOfBudget` as `sample` does."""
        from patrec_syntax.generation import shortest

        return list(islice(shortest(self), _count(n)))

    def join(self, symbols: Iterable[str]) -> str:
        """Symbols as text, with spaces between them if the grammar has words and names no whitespace."""
        return self._separator.join(symbols)

    def show(self, pattern: Any) -> str:
        """A list of symbols, a tree or a graph, whichever the grammar derives, as text that `parse` reads."""
        if self.kind == "tree":
            from patrec_syntax.inputs.trees import as_tree

            return str(as_tree(pattern))
        if self.kind == "graph":
            from patrec_syntax.graphs.text import graph_text

            return graph_text(pattern)
        return self.join(pattern)

    def check(self) -> list[Diagnostic]:
        """What `patrec check` finds: useless rules, ambiguity, failed examples and likely misreadings."""
        from patrec_syntax.lint import check

        return check(self).diagnostics

    def to_text(self) -> str:
        """The grammar in patrec's notation, which `from_text` reads back."""
        from patrec_syntax.notation.writer import grammar_text

        return grammar_text(self)

    def to_lark(self) -> str:
        """The grammar in Lark's notation. Raises `GrammarError` if that cannot express its language."""
        from patrec_syntax.dialects.lark_writer import lark_text

        return lark_text(self)

    def to_nltk(self, weights: bool | None = None) -> str:
        """The grammar for NLTK: a PCFG if `weights` is true, a CFG if false, by default whichever it is.

        Raises:
            GrammarError: NLTK cannot express the language, or the weights are not probabilities.
        """
        from patrec_syntax.dialects.nltk_writer import nltk_text

        return nltk_text(self, weights)

    def __repr__(self) -> str:
        form = f"type {self.chomsky_type}" if self.kind == "string" else f"{self.kind}s"
        return f"<Grammar {self.name or self.start}: {form}, {len(self.rules)} rules>"

    def __str__(self) -> str:
        return self.to_text()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Grammar) and self._meaning() == other._meaning()

    def __hash__(self) -> int:
        return hash((self.rules, self.start))

    def __getstate__(self) -> dict[str, Any]:
        return vars(self).copy()  # Another thread may fill a cached property while this one pickles.

    def _costs(self, edits: Edits | bool | None) -> Edits | None:
        if edits is True:
            return self.edits or self._default_costs
        if edits is not False and not isinstance(edits, Edits | None):
            raise InputError(f"`edits` is True or an Edits, such as Edits(insert=2), and not {edits!r}")
        return edits or None

    @cached_property
    def _default_costs(self) -> Edits:
        # At 1 each, deleting a word would often gain more in rule weights than it costs.
        is_weighted = self.chomsky_type >= 2 and any(rule.weight != 1 for rule in self.rules)
        return Edits(*[_COST_BESIDE_WEIGHTS] * 3) if is_weighted else Edits()

    def _meaning(self) -> tuple[Any, ...]:
        directives = self.kind, self.closed, self.edits, self.checks, self.whole_words
        return self.rules, self.start, self.primitives, *directives

    @cached_property
    def _separator(self) -> str:
        characters = not self.whole_words and all(len(name) == 1 for name in self.primitives)
        return "" if characters or any(name != name.strip() for name in self.primitives) else " "

    @cached_property
    def _alphabet(self) -> dict[str, None]:
        return dict.fromkeys([*self.declared, *primitives_in(self._items)])


def _count(n: int) -> int:
    if not isinstance(n, Integral) or n < 0:
        raise InputError(f"`n` is a whole number, 0 or more, and not {n!r}")
    return min(int(n), sys.maxsize)


def _items_of(rules: Iterable[Rule]) -> list[Item]:
    return distinct_items([item for rule in rules for item in rule.left + rule.right])
