"""The tokens of a grammar file, and the choice between its two styles.

In the standard style, brackets group and `?*+` repeat. In textbook style they are primitives. A file is
standard if it declares primitives, or if a rule quotes one or has a regex.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from lark import Lark, Token

from patrec_syntax.notation.tidying import composed, tidied
from patrec_syntax.rules.diagnostics import GrammarError, Place, error
from patrec_syntax.rules.kinds import KINDS, Kind

LABELS = frozenset({"NAME", "ANGLED", "QUOTED", "REGEX", "SIGN"})
QUOTES = "\"'“”„‘’‚"
DIRECTIVE_LINE = re.compile(r"\s*%[a-z]")

_OPERATORS = {"LPAR", "RPAR", "REPEAT", "COUNT", "OPERATORS"}
_APART = {"DIRECTIVE", "QUOTED", "_NEWLINE"}
_WORDS = {*_APART, "NAME", "ANGLED"}
_ESCAPE = re.compile(
    r'\\(?:([\\"<>])|[ntr]|(?:x|u[0-9a-fA-F]{2}|U00(?:0[0-9a-fA-F]|10)[0-9a-fA-F]{2})[0-9a-fA-F]{2})'
)
_FOREIGN = {
    "=": 'the arrow is `->`, and the primitive is "="',
    ":": 'the arrow is `->`, and the primitive is ":"; a file for Lark is named .lark',
    "/": 'a comment starts with #, and the primitive is "/"',
    "//": "a comment starts with #",
    ".": 'write /[a-z]/ for a range, /./ for any character, or "." for the primitive',
    ";": 'a rule ends with its line, and the primitive is ";"',
    "[": 'write `(x)?` for an option, /[a-z]/ for a set, or "[" for the primitive',
    "{": 'write `(x)*` for a repetition, or "{" for the primitive',
}
"""Hints for the signs of EBNF and yacc."""


@dataclass(frozen=True)
class Source:
    """The text of a grammar file, with the name that messages give it."""

    text: str
    file: str

    @classmethod
    def tidied(cls, text: str, file: str) -> "Source":
        text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
        return cls(composed(tidied(text, "patrec")), file)

    def place(self, first: Token, last: Token | None = None) -> Place:
        """From the start of one token to the end of another."""
        line, column = first.line or 1, first.column or 1
        length = ((last or first).end_pos or 0) - (first.start_pos or 0)
        return Place(self.file, line, column, max(length, 1), self.lines[line - 1])

    def error(self, code: str, message: str, token: Token, hint: str | None = None) -> GrammarError:
        return error(code, message, self.place(token), hint)

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")


@cache
def lexer() -> Lark:
    return Lark(
        Path(__file__).with_name("syntax.lark").read_text(encoding="utf-8"), parser=None, lexer="basic"
    )


def name_of(token: Token) -> str:
    """The name that a token spells."""
    if token.type in ("QUOTED", "ANGLED"):
        return _unquoted(token)
    return token.replace("’", "'").replace("′", "'") if token.type == "NAME" else str(token)


def _unquoted(token: str) -> str:
    """What stands between quotes or angle brackets. A backslash escapes only the delimiters and itself.

    After a `$`, as in a shell, `\\n`, `\\t`, `\\r` and code points such as `\\x00` are escapes too.
    """
    if token[0] == "$":
        return _ESCAPE.sub(lambda match: match[1] or match[0].encode().decode("unicode_escape"), token[2:-1])
    escaped = "<>" if token[0] == "<" else QUOTES
    return re.sub(rf"\\([\\{escaped}])", r"\1", token[1:-1]) if "\\" in token else token[1:-1]


class Lines:
    """A file's statements as lists of tokens, ready for `RuleBuilder`."""

    def __init__(self, source: Source) -> None:
        self._source = source
        lines = list(self._statements())
        self.directives = [self._words(line) for line in lines if line[0].type == "DIRECTIVE"]
        rules = [line for line in lines if line[0].type != "DIRECTIVE"]
        self.declared = [word for line in self.directives if line[0] == "%primitives" for word in line[1:]]
        marked = any(token.type in ("QUOTED", "REGEX") for line in rules for token in line)
        self.textbook = not marked and all(line[0] != "%primitives" for line in self.directives)
        self.signs = {str(word) for word in self.declared if word.type == "SIGN"}
        self.kind = self._kind([line for line in self.directives if line[0] == "%kind"])
        self.imports = [line[1] for line in self.directives if line[0] == "%import" and line[1:]]
        self.rules = [list(self._retyped(line)) for line in rules]

    def _kind(self, lines: list[list[Token]]) -> Kind:
        if not lines:
            return "string"
        named = [kind for kind in KINDS if lines[0][1:] == [kind]]
        if not named or len(lines) > 1:
            message = "a file has one kind: string, tree or graph"
            raise self._source.error("syntax", message, lines[-1][-1], "write, for example, %kind tree")
        return named[0]

    def _statements(self) -> Iterator[list[Token]]:
        """Each ends with its newline. A line that starts with `|` goes on with the one above."""
        statement: list[Token] = []
        for token in lexer().lex(self._source.text + "\n"):
            if token.type == "SIGN" and token in QUOTES:
                raise self._source.error("syntax", "this quote is never closed", token)
            if statement and statement[-1].type == "_NEWLINE" and token.type != "_NEWLINE":
                if token.type == "_BAR" and statement[0].type != "DIRECTIVE":
                    statement.pop()
                    if statement[-1].type == "_BAR":
                        continue  # One bar, written both before and after the line break.
                else:
                    yield statement
                    statement = []
            if token.type != "_NEWLINE" or (statement and statement[-1].type != "_NEWLINE"):
                statement.append(token)
        if statement:
            yield statement

    def _words(self, line: list[Token]) -> list[Token]:
        """A directive's arguments are separated by spaces alone, so `iso7064.mod_11_2` is one."""
        words = [line[0]]
        for token in line[1:]:
            if words[-1].end_pos == token.start_pos and _APART.isdisjoint((words[-1].type, token.type)):
                words[-1] = words[-1].update("SIGN", words[-1] + token)
                words[-1].end_pos = token.end_pos
            else:
                words.append(token if token.type in _WORDS else token.update("SIGN"))
        return words[:-1]

    def _retyped(self, line: list[Token]) -> Iterator[Token]:
        depth, before = 0, line[-1]
        for token in line:
            touches = self.kind != "string" and before.end_pos == token.start_pos
            if token == "," and self.kind != "string" and depth:
                continue  # Textbooks put commas between children.
            if touches and token.type == "LPAR" and before.type in LABELS:
                token = token.update("TOUCHING")
            if token.type == "COUNT" and self.textbook and not touches:
                yield from (token.update("SIGN", part) for part in re.findall(r"\d+|\S", token))
            elif self._is_sign(token, touches and before.type in (*LABELS, "RPAR")):
                yield (token := token.update("SIGN"))
            elif token.type in ("SIGN", "OPERATORS"):
                hint = _FOREIGN.get(token, f'put it in quotes if it is a primitive: "{token}"')
                raise self._source.error("syntax", f"`{token}` has no meaning here", token, hint)
            else:
                depth += (token.type in ("LPAR", "TOUCHING")) - (token.type == "RPAR")
                yield token
            before = token

    def _is_sign(self, token: Token, follows_item: bool) -> bool:
        """Whether an operator stands for itself. Trees and graphs need their brackets in either style."""
        if token.type not in (*_OPERATORS, "SIGN"):
            return False
        if self.kind != "string" and (token in ("(", ")") or (follows_item and token.type != "SIGN")):
            return False
        return self.textbook or self._is_declared(token)

    def _is_declared(self, token: Token) -> bool:
        """An operator that `%primitives` lists unquoted is that primitive where it stands between spaces."""
        if token not in self.signs:
            return False
        text, start = self._source.text, token.start_pos or 0
        beside = text[start - 1 : start] + text[start + len(token) : start + len(token) + 1]
        return token.type not in _OPERATORS or beside.isspace()
