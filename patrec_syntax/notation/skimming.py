"""Reading the rules of a long file quickly, as long as they are written plainly, as `to_text` writes them.

The terminals are those of `syntax.lark`, and `RuleBuilder` gives each word its meaning, but only once for
each distinct word. At anything unusual or wrong the whole file is left to the full reader, which explains.
"""

import re
from functools import cache
from typing import Any

from lark import Token

from patrec_syntax.bounds import limits
from patrec_syntax.notation.builder import RuleBuilder, notation
from patrec_syntax.notation.tokens import Source
from patrec_syntax.rules.diagnostics import Place
from patrec_syntax.rules.expressions import Branch, Group, Hyperedge, Repeat
from patrec_syntax.rules.kinds import Kind
from patrec_syntax.rules.rule import Rule

DIRECTIVE_LINE = re.compile(r"(?:[\s\ufeff\u200b]*\s)?%[a-z]")
_LABELS = ("QUOTED", "NAME", "ANGLED", "REGEX")


class _NotPlain(Exception):
    pass


def skim(source: Source, builder: RuleBuilder, kind: Kind) -> list[Rule] | None:
    """The rules of a file in the standard style, or None if it needs the full reader.

    Raises:
        GrammarError: a word is wrong, though the full reader may find an earlier fault.
    """
    skimmer = _Skimmer(source, builder, kind)
    try:
        for number, line in enumerate(source.lines, 1):
            skimmer.read(number, line)
    except _NotPlain:
        return None
    return skimmer.rules if skimmer.is_standard else None


@cache
def _lexer() -> tuple[re.Pattern[str], re.Pattern[str]]:
    """One pattern that finds each word with the spaces before it, and one that names a word's terminal."""
    terminals = sorted(notation().terminals, key=lambda one: (-one.priority, -one.pattern.max_width))
    used = {one.name: one.pattern.to_regexp() for one in terminals if not one.name.startswith("__")}
    named = "|".join(f"(?P<{name}>{pattern})" for name, pattern in used.items())
    return re.compile(f" *(?:{'|'.join(used.values())})|."), re.compile(named)


class _Skimmer:
    def __init__(self, source: Source, builder: RuleBuilder, kind: Kind) -> None:
        self.rules: list[Rule] = []
        self.is_standard = False
        self._source, self._builder, self._kind = source, builder, kind
        self._meanings: dict[str, tuple[str, Any]] = {}
        self._left: Any = None
        self._find_words = _lexer()[0].findall

    def read(self, number: int, line: str) -> None:
        if DIRECTIVE_LINE.match(line):
            self._left = None
            return
        words, column, meanings = [], 1, self._meanings
        for word in self._find_words(line.rstrip()):
            start, column = column, column + len(word)
            terminal, value = meanings.get(word) or self._learn(word, number, start)
            if terminal != "COMMENT":
                words.append((terminal, value, word, start))
        if words:
            self._alternatives(self._after_left(words, number), number, line)

    def _learn(self, word: str, line: int, column: int) -> tuple[str, Any]:
        token = _token(word, line, column)
        self.is_standard |= token.type in ("QUOTED", "REGEX")
        meaning = self._meanings[word] = token.type, self._builder.meaning(token)
        return meaning

    def _after_left(self, words: list[Any], number: int) -> list[Any]:
        """The words from the arrow or bar on. A left side before them is noted."""
        terminals = [word[0] for word in words]
        if terminals[0] == "_BAR" and self._left:
            return words
        if terminals[0] not in ("NAME", "ANGLED") or "ARROW" not in terminals:
            raise _NotPlain
        arrow = terminals.index("ARROW")
        nodes, end = self._nodes(words, 1)
        if end != arrow:
            raise _NotPlain
        # A symbol is shared by all its uses, so it has the place of the first. This one needs its own.
        self._left = (self._builder.symbol(_token(words[0][2], number, words[0][3])),), nodes
        return words[arrow:]

    def _alternatives(self, words: list[Any], number: int, line: str) -> None:
        (left, nodes), at = self._left, 0
        words.append(("_NEWLINE", None, "", 0))
        while words[at][0] != "_NEWLINE":
            right, end = self._sequence(words, at + 1, 0)
            weight = 1.0
            if words[end][0] == "WEIGHT":
                weight, end = words[end][1], end + 1
            if end == at + 1 or words[end][0] not in ("_BAR", "_NEWLINE"):
                raise _NotPlain
            (_, _, first, start), (_, _, last, finish) = words[at + 1], words[end - 1]
            start += len(first) - len(first.lstrip())
            place = Place(self._source.file, number, start, finish + len(last) - start, line)
            self.rules.append(Rule(left, right, weight, place, nodes))
            at = end

    def _sequence(self, words: list[Any], at: int, depth: int) -> tuple[tuple[Any, ...], int]:
        """The items that start at a word, and the index of the word after them."""
        items: list[Any] = []
        while True:
            terminal, value, _, _ = words[at]
            if terminal == "EPSILON":
                at += 1
                continue
            if terminal in _LABELS:
                value, at = (value, at + 1) if self._kind == "string" else self._applied(words, at, depth)
            elif terminal == "LPAR":
                options, at = self._options(words, at, depth)
                value = (Group(options),)
            else:
                return tuple(items), at
            if words[at][0] in ("REPEAT", "COUNT"):
                value, at = (Repeat(value[0] if len(value) == 1 else Group((value,)), *words[at][1]),), at + 1
            items += value

    def _options(self, words: list[Any], at: int, depth: int) -> tuple[tuple[Any, ...], int]:
        """What stands between the bracket at this word and its partner."""
        options: list[tuple[Any, ...]] = []
        while depth + 1 < limits.nesting and (not options or words[at][0] == "_BAR"):
            option, at = self._sequence(words, at + 1, depth + 1)
            options.append(option)
        if words[at][0] != "RPAR":
            raise _NotPlain
        return tuple(options), at + 1

    def _applied(self, words: list[Any], at: int, depth: int) -> tuple[tuple[Any], int]:
        (label,) = words[at][1]
        if self._kind == "graph":
            nodes, at = self._nodes(words, at + 1)
            return (Hyperedge(label, nodes),), at
        if words[at + 1][2] != "(":
            return (label,), at + 1
        options, at = self._options(words, at + 1, depth)
        children = options[0] if len(options) == 1 else (Group(options),)
        return (Branch(label, children) if children else label,), at

    def _nodes(self, words: list[Any], at: int) -> tuple[tuple[str, ...], int]:
        if self._kind != "graph" or words[at][2] != "(":
            return (), at
        end = at + 1
        while words[end][0] == "NAME":
            end += 1
        if words[end][0] != "RPAR":
            raise _NotPlain
        return tuple([word[1][0].name for word in words[at + 1 : end]]), end + 1


def _token(word: str, line: int, column: int) -> Token:
    text = word.lstrip(" ")
    if not (match := _lexer()[1].fullmatch(text)):
        raise _NotPlain
    return Token(str(match.lastgroup), text, 0, line, column + len(word) - len(text), end_pos=len(text))
