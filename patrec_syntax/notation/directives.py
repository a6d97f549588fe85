"""Reading the lines of a file that begin with `%`."""

from typing import Any

from lark import Token

from patrec_syntax.inputs.edits import Edits
from patrec_syntax.notation.tokens import DIRECTIVE_LINE, Lines, Source, name_of
from patrec_syntax.rules.diagnostics import did_you_mean
from patrec_syntax.rules.directives import Check, Example
from patrec_syntax.rules.expressions import Nonterminal

_FORMS: dict[str, tuple[int, int | None, str]] = {
    "%start": (1, 1, "%start NAME"),
    "%kind": (1, 1, "%kind tree"),
    "%primitives": (0, None, "%primitives a b c"),
    "%import": (1, 1, '%import "other.grammar"'),
    "%accept": (1, None, '%accept "1+2" "(3)"'),
    "%reject": (1, None, '%reject "1+"'),
    "%closed": (0, 0, "%closed"),
    "%words": (0, 0, "%words"),
    "%partial": (0, 0, "%partial"),
    "%edits": (0, None, "%edits insert 1 delete 1 substitute 2"),
    "%check": (1, 2, "%check luhn, or %check luhn NONTERMINAL"),
}
"""The least and the most arguments of each directive, and how it is written."""
_SYMBOLS_EDITED = {"insert": 1, "delete": 1, "substitute": 2}


def directive_lines(source: Source) -> Lines:
    """The file without its rules, which may be many."""
    kept = (line if DIRECTIVE_LINE.match(line) else "" for line in source.lines)
    return Lines(Source("\n".join(kept).rstrip("\n"), source.file))


class Directives:
    """What they say. `lines` has the kind, the alphabet and the imports."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self.lines = directive_lines(source)
        self.given = {str(line[0]) for line in self.lines.directives}
        self.start: Nonterminal | None = None
        self.checks: list[Check] = []
        self.examples: list[Example] = []
        self._costs: dict[str, dict[Any, float]] = {}
        for directive, *words in self.lines.directives:
            self._require_form(directive, len(words))
            self._obey(directive, words)
        self.edits = Edits(**self._costs) if "%edits" in self.given else None

    def _require_form(self, directive: Token, count: int) -> None:
        if directive not in _FORMS:
            hint = did_you_mean(directive, _FORMS) or f"the directives are {', '.join(_FORMS)}"
            if directive == "%ignore":
                hint = "spaces are skipped unless a rule names one; a file for Lark is named .lark"
            message = f"there is no directive `{directive}`"
            raise self._source.error("unknown-directive", message, directive, hint)
        if directive in ("%closed", "%check", "%words") and self.lines.kind != "string":
            message = f"`{directive}` is for strings, and not for {self.lines.kind}s"
            raise self._source.error("wrong-kind", message, directive)
        least, most, usage = _FORMS[directive]
        if count < least or (most is not None and count > most):
            message = f"`{directive}` has too {'few' if count < least else 'many'} arguments"
            raise self._source.error("syntax", message, directive, f"write {usage}")

    def _obey(self, directive: Token, words: list[Token]) -> None:
        place = self._source.place
        if directive == "%start":
            if self.start:
                raise self._source.error(
                    "syntax", f"the start symbol is already `{self.start.name}`", words[0]
                )
            self.start = Nonterminal(name_of(words[0]), place(words[0]))
        elif directive in ("%accept", "%reject"):
            for word in words:
                text = "" if word == "ε" else name_of(word)
                self.examples.append(Example(text, directive == "%accept", place(word)))
        elif directive == "%check":
            nonterminal = name_of(words[1]) if len(words) > 1 else None
            self.checks.append(Check(name_of(words[0]), nonterminal, place(words[0], words[-1])))
        elif directive == "%edits":
            self._add_costs(words)

    def _add_costs(self, words: list[Token]) -> None:
        """Each entry is a kind of edit, the quoted symbols that it applies to, if any, and its cost."""
        hint = 'write, for example, %edits insert 2 delete "x" 0.5 substitute "O" "0" 0.1'
        pending = iter(words)
        for kind in pending:
            symbols = []
            while (cost := next(pending, None)) and cost.type == "QUOTED":
                symbols.append(name_of(cost))
            if cost is None or len(symbols) > _SYMBOLS_EDITED.get(kind, -1):
                raise self._source.error("syntax", "expected an edit and its cost", kind, hint)
            key = tuple(symbols) if len(symbols) == 2 else next(iter(symbols), None)
            try:
                self._costs.setdefault(str(kind), {})[key] = Edits(insert=float(cost)).insertion("")
            except ValueError:
                message = "a cost is a number, 0 or more, or inf"
                raise self._source.error("syntax", message, cost, hint) from None
