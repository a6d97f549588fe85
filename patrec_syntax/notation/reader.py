"""Reading patrec's notation: rules, directives and imports."""

import re
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from lark import Token

from patrec_base import collector_paused, limits, past_limit
from patrec_syntax.grammar import Grammar
from patrec_syntax.inputs.edits import Edits
from patrec_syntax.library import library_path
from patrec_syntax.notation.builder import RuleBuilder, name_of, notation
from patrec_syntax.notation.files import read_source
from patrec_syntax.notation.skimming import DIRECTIVE_LINE, skim
from patrec_syntax.notation.slips import refuse_slips
from patrec_syntax.notation.tokens import Lines, Source
from patrec_syntax.rules.diagnostics import GrammarError, did_you_mean
from patrec_syntax.rules.directives import Check, Example
from patrec_syntax.rules.expressions import Nonterminal
from patrec_syntax.rules.kinds import Kind
from patrec_syntax.rules.rule import Rule

_SYMBOLS_EDITED = {"insert": 1, "delete": 1, "substitute": 2}


def read(text: str, path: Path | None = None) -> Grammar:
    """The grammar in `text`. `path` names it in messages, and imports are found beside it."""
    with collector_paused():
        return _Reader(text, path, {}).grammar(imported=False)


def import_candidates(name: str, folder: Path) -> list[Path]:
    """Where `%import` looks, in order."""
    return [path for path in (folder / name, folder / f"{name}.grammar", library_path(name)) if path]


def _leading_comment(text: str) -> str:
    """The comment lines with which a file begins, up to the first other line."""
    block = re.match(r"[\s\ufeff]*((?:#.*\n)*)", text)
    return re.sub(r"(?m)^# ?", "", block[1]).rstrip() if block else ""


class _Reader:
    def __init__(self, text: str, path: Path | None, files: dict[Path, Grammar | None]) -> None:
        """`files` holds the imports so far. One that is still being read is None."""
        text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
        self._source = Source(text, str(path or "<text>"))
        self._path = path
        self._files = files
        self._imports: list[Grammar] = []
        self._start: Nonterminal | None = None
        self._kind: Kind = "string"
        self._flags: set[str] = set()
        self._costs: dict[str, dict[Any, float]] | None = None
        self._checks: list[Check] = []
        self._examples: list[Example] = []
        if path:
            files[path.resolve()] = None

    def grammar(self, imported: bool) -> Grammar:
        lines = Lines(self._directives_only(), notation())
        self._kind = lines.kind
        for directive, *words in lines.directives:
            self._directive(directive, words)
        declared = dict.fromkeys(map(name_of, lines.declared))
        may_be_textbook = lines.textbook and not self._imports
        # A skimmed symbol may have the place of its first use, so the full reader must locate a fault.
        with suppress(GrammarError):
            if not lines.signs and (skimmed := skim(self._source, declared, self._kind, may_be_textbook)):
                return self._assembled(skimmed, declared, imported)
        lines = Lines(self._source, notation())
        return self._assembled(self._rules(lines, declared), declared, imported)

    def _assembled(self, own: list[Rule], declared: Collection[str], imported: bool) -> Grammar:
        return Grammar(
            own + self._imported_rules(),
            self._start or (None if own or not self._imports else self._imports[0].start),
            kind=self._kind,
            primitives=[*declared, *(name for grammar in self._imports for name in grammar.declared)],
            closed="closed" in self._flags,
            whole_words="words" in self._flags,
            edits=None if self._costs is None else Edits(**self._costs),
            checks=dict.fromkeys(self._checks),
            examples=self._examples,
            allow_undefined=imported or "partial" in self._flags,
            name=self._path.stem if self._path else None,
            comment=_leading_comment(self._source.text),
            source=self._source,
        )

    def _directives_only(self) -> Source:
        kept = (line if DIRECTIVE_LINE.match(line) else "" for line in self._source.lines)
        return Source("\n".join(kept).rstrip("\n"), self._source.file)

    def _rules(self, lines: Lines, declared: Collection[str]) -> list[Rule]:
        imported = {name for grammar in self._imports for name in grammar.nonterminals}
        refuse_slips(self._source, lines, imported)
        builder = RuleBuilder(self._source, lines.textbook, declared, lines.kind)
        return [rule for statement in lines.rules for rule in builder.rules(statement)]

    def _directive(self, directive: Token, words: list[Token]) -> None:
        handlers: dict[str, tuple[Callable[[list[Token]], object], int, int | None, str]] = {
            "%start": (self._set_start, 1, 1, "%start NAME"),
            "%kind": (lambda _: None, 1, 1, "%kind tree"),
            "%primitives": (lambda _: None, 0, None, "%primitives a b c"),
            "%import": (self._import, 1, 1, '%import "other.grammar"'),
            "%accept": (lambda words: self._add_examples(words, True), 1, None, '%accept "1+2" "(3)"'),
            "%reject": (lambda words: self._add_examples(words, False), 1, None, '%reject "1+"'),
            "%closed": (lambda _: self._flags.add("closed"), 0, 0, "%closed"),
            "%words": (lambda _: self._flags.add("words"), 0, 0, "%words"),
            "%partial": (lambda _: self._flags.add("partial"), 0, 0, "%partial"),
            "%edits": (self._add_costs, 0, None, "%edits insert 1 delete 1 substitute 2"),
            "%check": (self._add_check, 1, 2, "%check luhn, or %check luhn NONTERMINAL"),
        }
        if directive not in handlers:
            hint = did_you_mean(directive, handlers) or f"the directives are {', '.join(handlers)}"
            raise self._source.error(
                "unknown-directive", f"there is no directive `{directive}`", directive, hint
            )
        handle, least, most, usage = handlers[directive]
        if len(words) < least or (most is not None and len(words) > most):
            message = f"`{directive}` has too {'few' if len(words) < least else 'many'} arguments"
            raise self._source.error("syntax", message, directive, f"write {usage}")
        handle(words)

    def _set_start(self, words: list[Token]) -> None:
        if self._start:
            raise self._source.error("syntax", f"the start symbol is already `{self._start.name}`", words[0])
        self._start = Nonterminal(name_of(words[0]), self._source.place(words[0]))

    def _add_examples(self, words: list[Token], accepted: bool) -> None:
        for word in words:
            text = "" if word == "ε" else name_of(word)
            self._examples.append(Example(text, accepted, self._source.place(word)))

    def _add_check(self, words: list[Token]) -> None:
        nonterminal = name_of(words[1]) if len(words) > 1 else None
        self._checks.append(Check(name_of(words[0]), nonterminal, self._source.place(words[0], words[-1])))

    def _add_costs(self, words: list[Token]) -> None:
        """Each entry is a kind of edit, the quoted symbols that it applies to, if any, and its cost."""
        self._costs = self._costs or {}
        hint = 'write, for example, %edits insert 2 delete "x" 0.5 substitute "O" "0" 0.1'
        while words:
            kind, *words = words
            count = next((index for index, word in enumerate(words) if word.type != "QUOTED"), len(words))
            if count > _SYMBOLS_EDITED.get(kind, -1) or count == len(words):
                raise self._source.error("syntax", "expected an edit and its cost", kind, hint)
            symbols, (cost, *words) = tuple(map(name_of, words[:count])), words[count:]
            key = symbols if count == 2 else next(iter(symbols), None)
            try:
                self._costs.setdefault(str(kind), {})[key] = Edits(insert=float(cost)).insertion("")
            except ValueError:
                raise self._source.error(
                    "syntax", "a cost is a number, 0 or more, or inf", cost, hint
                ) from None

    def _import(self, words: list[Token]) -> None:
        path = self._find(words[0])
        if self._files.get(path.resolve(), True) is None:
            raise self._source.error("circular-import", f"`{path.name}` imports itself, in the end", words[0])
        if sum(grammar is None for grammar in self._files.values()) > limits.nesting:
            raise self._source.error(
                "too-large", str(past_limit("imports nest too deep", "nesting")), words[0]
            )
        grammar = self._files.get(path.resolve()) or (
            _Reader(read_source(path), path, self._files).grammar(imported=True)
            if path.suffix.lower() == ".grammar"
            else Grammar.load(path)
        )
        if grammar.kind != self._kind:
            message = f"a {self._kind} grammar cannot import a {grammar.kind} grammar"
            raise self._source.error("wrong-kind", message, words[0])
        self._files[path.resolve()] = grammar
        self._imports.append(grammar)
        # What was a check of the whole there is a check of one part here.
        self._checks += [
            replace(check, nonterminal=check.nonterminal or grammar.start) for check in grammar.checks
        ]

    def _find(self, word: Token) -> Path:
        name, folder = name_of(word), self._path.parent if self._path else Path()
        for path in import_candidates(name, folder):
            if path.is_file():
                return path
        message = f"there is no file `{name}` beside this one, nor a library grammar of that name"
        raise self._source.error("missing-import", message, word)

    def _imported_rules(self) -> list[Rule]:
        """A file that is reached by two routes gives its rules once."""
        return list({id(rule): rule for grammar in self._imports for rule in grammar.rules}.values())
