"""Reading patrec's notation: a file's directives, imports and rules, put together as a grammar."""

import os
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from lark import Token

from patrec_base import collector_paused, limits
from patrec_syntax.grammar import Grammar
from patrec_syntax.library import library_path
from patrec_syntax.notation.directives import Directives
from patrec_syntax.notation.files import Loader
from patrec_syntax.notation.regex import RegexTranslator
from patrec_syntax.notation.skimming import skim
from patrec_syntax.notation.slips import refuse_slips
from patrec_syntax.notation.statements import read_statements
from patrec_syntax.notation.tokens import Lines, Source, name_of
from patrec_syntax.notation.vocabulary import Vocabulary
from patrec_syntax.rules.diagnostics import GrammarError, too_large
from patrec_syntax.rules.rule import Rule
from patrec_syntax.rules.validity import no_rules

_FULL_READING = 4
"""How many times more memory a character takes in the full reader."""
_IMPORTED_RULE = 20
"""What a rule counts for, in characters, in each file that takes it in and so has to go through it."""


@collector_paused()
def read(text: str, path: Path | None, loader: Loader) -> Grammar:
    """The grammar in `text`. `path` names it in messages, and imports are found beside it."""
    return _Reader(Source.tidied(text, str(path or "<text>")), path, loader).grammar()


def import_candidates(name: str, folder: Path) -> list[Path]:
    """Where `%import` looks, in order."""
    files = [folder / f"{name}{suffix}" for suffix in ("", ".grammar", ".GRAMMAR", ".Grammar")]
    return [path for path in (*files, library_path(name)) if path]


class _Reader:
    def __init__(self, source: Source, path: Path | None, loader: Loader) -> None:
        self._source, self._path, self._loader = source, path, loader
        self._directives = Directives(source)
        self._declared = dict.fromkeys(map(name_of, self._directives.lines.declared))
        self._imports = list(map(self._import, self._directives.lines.imports))

    def grammar(self) -> Grammar:
        lines = self._directives.lines
        regexes = RegexTranslator(self._loader, self._declared)
        vocabulary = Vocabulary(self._source, lines.kind, self._declared, regexes)
        # A skimmed symbol may have the place of its first use, so the full reader must locate a fault.
        with suppress(GrammarError):
            if not lines.signs and (skimmed := skim(vocabulary, lines.textbook and not self._imports)):
                return self._assembled(skimmed)
        if _FULL_READING * len(self._source.text) > limits.grammar:
            what = f"{self._source.file} is faulty or not plainly written, and too long to read word by word"
            raise too_large(what, "grammar", None, f"such a file counts {_FULL_READING} times its length")
        lines = Lines(self._source)
        refuse_slips(
            self._source, lines, {name for grammar in self._imports for name in grammar.nonterminals}
        )
        return self._assembled(read_statements(lines.rules, replace(vocabulary, textbook=lines.textbook)))

    def _assembled(self, own: list[Rule]) -> Grammar:
        directives, imports = self._directives, self._imports
        # A file that is reached by two routes gives its rules once.
        rules = {id(rule): rule for grammar in imports for rule in grammar.rules}
        if not own and not rules:
            raise no_rules(self._path)
        # What was a check of the whole there is a check of one part here.
        checks = [
            replace(check, nonterminal=check.nonterminal or grammar.start)
            for grammar in imports
            for check in grammar.checks
        ]
        return Grammar(
            [*own, *rules.values()],
            directives.start or (None if own or not imports else imports[0].start),
            kind=directives.lines.kind,
            primitives=[*self._declared, *(name for grammar in imports for name in grammar.declared)],
            closed="%closed" in directives.given,
            whole_words="%words" in directives.given,
            edits=directives.edits,
            checks=dict.fromkeys(checks + directives.checks),
            examples=directives.examples,
            allow_undefined=len(self._loader.being_read) > 1 or "%partial" in directives.given,
            name=self._path.stem if self._path else None,
            comment=_leading_comment(self._source.text),
            source=self._source,
        )

    def _import(self, word: Token) -> Grammar:
        path, place, kind = self._find(word), self._source.place(word), self._directives.lines.kind
        being_read = self._loader.being_read
        if (real := os.path.realpath(path)) in being_read:
            circle = " → ".join(map(os.path.basename, [*being_read[being_read.index(real) :], real]))
            hint = "move the rules that these files share to a further one, which imports none of them"
            raise self._source.error("circular-import", f"`{path.name}` imports itself: {circle}", word, hint)
        if len(being_read) > limits.nesting:
            raise too_large("imports nest too deep", "nesting", place)
        try:
            grammar = self._loader.load(path, place)
        except OSError as fault:
            raise self._source.error("unreadable", f"cannot read {path}: {fault.strerror}", word) from None
        if grammar.kind != kind:
            raise self._source.error(
                "wrong-kind", f"a {kind} grammar cannot import a {grammar.kind} grammar", word
            )
        self._loader.count(_IMPORTED_RULE * len(grammar.rules) + len(grammar.primitives), place)
        return grammar

    def _find(self, word: Token) -> Path:
        if not self._loader.may_import:
            raise self._source.error("missing-import", "this grammar may not import another", word)
        name, folder = name_of(word), self._path.parent if self._path else Path()
        for path in filter(os.path.isfile, import_candidates(name, folder)):
            return path
        message = f"there is no file `{name}` beside this one, nor a library grammar of that name"
        raise self._source.error("missing-import", message, word)


def _leading_comment(text: str) -> str:
    """The comment lines with which a file begins, up to the first other line."""
    block = re.match(r"\s*((?:#.*\n)*)", text)
    return re.sub(r"(?m)^# ?", "", block[1]).rstrip() if block else ""
