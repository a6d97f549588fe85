"""Reading the rules of a file quickly, as long as they are written plainly, as `to_text` writes them.

The terminals are those of `syntax.lark`, and `RuleBuilder` gives each word its meaning.
At anything unusual or wrong the whole file is left to the full reader, which explains.
"""

import re
from collections.abc import Collection
from functools import cache
from typing import Any

from lark import Token

from patrec_base import limits
from patrec_syntax.notation.builder import RuleBuilder, notation
from patrec_syntax.notation.slips import could_be_slips
from patrec_syntax.notation.tokens import Source
from patrec_syntax.rules.diagnostics import Place
from patrec_syntax.rules.expressions import AnyLabel, Branch, Group, Hyperedge, Repeat
from patrec_syntax.rules.kinds import Kind
from patrec_syntax.rules.rule import Rule

DIRECTIVE_LINE = re.compile(r"(?:[\s\ufeff\u200b]*\s)?%[a-z]")
_BARE_RULE = re.compile(r" *(?:(\w+) *(?:->|→)|\|)((?:[\w |]|\[[\d.e/-]+\])*)")
_LONG_FILE = 5_000
"""In characters. In a longer file, a symbol's uses on the right are one object, with the first's place."""
_LABELS = ("QUOTED", "NAME", "ANGLED", "REGEX")


class _NotPlain(Exception):
    pass


def skim(source: Source, declared: Collection[str], kind: Kind, may_be_textbook: bool) -> list[Rule] | None:
    """The rules of a file, or None if it needs the full reader.

    Raises:
        GrammarError: a word is wrong, though the full reader may find an earlier fault.
    """
    bare = _bare_primitives(source) if may_be_textbook and kind == "string" else None
    skimmer = _Skimmer(source, RuleBuilder(source, False, bare or declared, kind), kind)
    try:
        for number, line in enumerate(source.lines, 1):
            skimmer.read(number, line)
    except _NotPlain:
        return None
    return skimmer.rules if skimmer.is_standard or declared or bare is not None else None


def _bare_primitives(source: Source) -> set[str] | None:
    """The primitives of a textbook's rules, if those hold only names and weights, and no likely slip."""
    lefts, rights = [], []
    for line in source.lines:
        if match := _BARE_RULE.fullmatch(line):
            lefts += [match[1]] if match[1] else []
            rights.append(match[2])
        elif line.strip(" ")[:1] not in ("", "#", "%"):
            return None
    names = set(re.sub(r"\[.*?\]|\|", " ", " ".join(rights)).split())
    if could_be_slips(lefts, names):
        return None
    return {name for name in names.difference(lefts) if not name[0].isupper()}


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
        self._shares = len(source.text) > _LONG_FILE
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
            words.append(("_NEWLINE", None, "", 0))
            self._alternatives(self._after_left(words, number, line), number, line)

    def _learn(self, word: str, line: int, column: int) -> tuple[str, Any]:
        token = _token(word, line, column)
        self.is_standard |= token.type in ("QUOTED", "REGEX")
        meaning = token.type, self._builder.meaning(token)
        if self._shares or token.type not in _LABELS:
            self._meanings[word] = meaning
        return meaning

    def _after_left(self, words: list[Any], number: int, line: str) -> list[Any]:
        """The words from the arrow or bar on. A left side before them is noted."""
        terminal, value, word, start = words[0]
        if terminal == "_BAR" and self._left:
            return words
        if terminal not in ("NAME", "ANGLED"):
            raise _NotPlain
        nodes, arrow = self._nodes(words, 1)
        (symbol,), length = value, len(word.lstrip())
        if words[arrow][0] != "ARROW" or type(symbol) is AnyLabel:
            raise _NotPlain
        place = Place(self._source.file, number, start + len(word) - length, length, line)
        self._left = (type(symbol)(symbol.name, place),), nodes
        return words[arrow:]

    def _alternatives(self, words: list[Any], number: int, line: str) -> None:
        (left, nodes), at = self._left, 0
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
