"""Reading the rules of a file quickly, as long as they are written plainly, as `to_text` writes them.

One call of a regex finds the words of a line, and each distinct word is given its meaning once.
At anything unusual or wrong the whole file is left to `statements`, which explains.
"""

import re
from dataclasses import replace
from functools import cache
from itertools import accumulate

from lark import Token

from patrec_syntax.notation.builder import RuleBuilder, Unexpected
from patrec_syntax.notation.slips import could_be_slips
from patrec_syntax.notation.tokens import DIRECTIVE_LINE, LABELS, QUOTES, Source, lexer
from patrec_syntax.notation.vocabulary import Vocabulary, Word
from patrec_syntax.rules.diagnostics import Place
from patrec_syntax.rules.rule import Rule

_BARE_RULE = re.compile(r" *(?:(\w+) *(?:->|→)|\|)((?:[\w |]|\[[\d.e/-]+\])*+)")
_LONG_FILE = 5_000
"""In characters. In a longer file, a symbol's uses on the right are one object, with the first's place."""


def skim(vocabulary: Vocabulary, may_be_textbook: bool) -> list[Rule] | None:
    """The rules of a file, or None if it needs the full reader.

    Raises:
        GrammarError: a word is wrong, though the full reader may find an earlier fault.
    """
    bare = _bare_primitives(vocabulary.source) if may_be_textbook and vocabulary.kind == "string" else None
    skimmer = _Skimmer(replace(vocabulary, declared=bare or vocabulary.declared))
    try:
        for number, line in enumerate(vocabulary.source.lines, 1):
            skimmer.read(number, line)
    except Unexpected:
        return None
    return skimmer.builder.rules if skimmer.is_standard or vocabulary.declared or bare is not None else None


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
def _patterns() -> tuple[re.Pattern[str], re.Pattern[str]]:
    """One that finds each word with the spaces before it, and one that names a word's terminal."""
    terminals = sorted(lexer().terminals, key=lambda one: (-one.priority, -one.pattern.max_width))
    plain = [one for one in terminals if not one.name.startswith(("__", "SIGN", "OPERATORS"))]
    used = {one.name: one.pattern.to_regexp() for one in plain}
    named = "|".join(f"(?P<{name}>{pattern})" for name, pattern in used.items())
    # A quote that is never closed takes its whole line, which would otherwise be scanned again and again.
    return re.compile(f" *+(?:{'|'.join(used.values())})|[{QUOTES}].*|."), re.compile(named)


class _Skimmer:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.builder = RuleBuilder(vocabulary.kind)
        self.is_standard = False
        self._vocabulary, self._file = vocabulary, vocabulary.source.file
        self._known: dict[str, Word] = {}
        self._shares = len(vocabulary.source.text) > _LONG_FILE
        self._find_words = _patterns()[0].findall
        self._may_go_on = False

    def read(self, number: int, line: str) -> None:
        if DIRECTIVE_LINE.match(line):
            self._may_go_on = False
            return
        self._number, self._line = number, line
        self._texts = texts = self._find_words(line.rstrip())
        self._ends = list(accumulate(map(len, texts), initial=1))
        if texts and texts[-1].lstrip(" ")[0] == "#":
            texts.pop()
        if not texts:
            return
        known = self._known
        words = [known.get(text) or self._learn(index) for index, text in enumerate(texts)]
        if words[-1][0] == "_BAR":  # It may be written again on the next line.
            raise Unexpected(len(words) - 1)
        words.append(("_NEWLINE", ()))
        self.builder.add(words, self._locate, self._may_go_on and words[0][0] == "_BAR")
        self._may_go_on = True

    def _locate(self, first: int, last: int) -> Place:
        start = self._ends[first + 1] - len(self._texts[first].lstrip(" "))
        return Place(self._file, self._number, start, self._ends[last + 1] - start, self._line)

    def _learn(self, index: int) -> Word:
        spaced = self._texts[index]
        text = spaced.lstrip(" ")
        if not (match := _patterns()[1].fullmatch(text)):
            raise Unexpected(index)
        terminal = "TOUCHING" if spaced == "(" and self._vocabulary.kind != "string" else str(match.lastgroup)
        self.is_standard |= terminal in ("QUOTED", "REGEX")
        column = self._ends[index + 1] - len(text)
        word = self._vocabulary.word(Token(terminal, text, 0, self._number, column, end_pos=len(text)))
        if self._shares or terminal not in LABELS:
            self._known[spaced] = word
        return word
