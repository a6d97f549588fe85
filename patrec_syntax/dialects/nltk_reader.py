"""Reading `.cfg` and `.pcfg` files as `nltk.grammar.read_grammar` does, without NLTK."""

import re
from bisect import bisect
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

from patrec_base import collector_paused
from patrec_syntax.grammar import Grammar
from patrec_syntax.notation.tidying import tidied
from patrec_syntax.rules.diagnostics import GrammarError, Place, error
from patrec_syntax.rules.expressions import AnyOf, Item, Nonterminal, Primitive
from patrec_syntax.rules.rule import Rule
from patrec_syntax.rules.validity import no_rules

NAME = r"[\w/][\w/^<>-]*"
TOLERANCE = 0.01
"""How far from 1 NLTK lets the probabilities of one nonterminal sum."""

_LEFT = re.compile(rf"({NAME})\s*(->)?")
_START = re.compile(rf"%\s*start\s+({NAME})")
_TOKEN = re.compile(rf"""(?P<name>{NAME})|(?P<word>"[^"]*"|'[^']*')|(?P<share>\[[\d.]+\])|\S""")
_HINTS = {
    "#": "in NLTK's notation a comment needs a line of its own",
    "[": "write a probability with digits and a point alone, as [0.25]",
    "'": "close the quote on the same line",
    '"': "close the quote on the same line",
}

_Alternative = tuple[Nonterminal, list[Item], float | None, Place]


@collector_paused()
def read_nltk(text: str, path: Path) -> Grammar:
    """The file has probabilities if its name ends in `.pcfg`, or if any rule gives one."""
    start = None
    defined: dict[str, Nonterminal] = {}
    used: dict[str, Item] = {}
    alternatives: list[_Alternative] = []
    for statement in _statements(tidied(text, "nltk"), str(path)):
        if statement.text[0] == "%":
            start = statement.start_symbol()
        else:
            alternatives += statement.alternatives(defined, used)
    if not alternatives:
        raise no_rules(path, "S -> 'a' S | 'b'")
    if path.suffix.lower() == ".pcfg" or any(share is not None for _, _, share, _ in alternatives):
        _require_distributions(alternatives)
        # NLTK takes a missing probability for 0, and a rule of probability 0 is in no likely derivation.
        rules = [
            Rule((left,), tuple(right), share, place) for left, right, share, place in alternatives if share
        ]
    else:
        rules = [Rule((left,), tuple(right), 1.0, place) for left, right, _, place in alternatives]
    return Grammar(rules, start or alternatives[0][0], whole_words=True, allow_undefined=True, name=path.stem)


class _Statement:
    """One line, or several that backslashes join."""

    def __init__(self, file: str, number: int, lines: list[str]) -> None:
        """`number` is that of the first line."""
        self._file, self._number, self._lines = file, number, lines
        self.text, self._offsets = lines[-1].strip(), [0]
        if len(lines) > 1:
            joined = [line.strip()[:-1].rstrip() + " " for line in lines[:-1]]
            self.text = "".join(joined) + self.text
            self._offsets += accumulate(map(len, joined))

    def start_symbol(self) -> Nonterminal:
        if match := _START.fullmatch(self.text):
            return Nonterminal(match[1], self._place(*match.span(1)))
        raise self._error("NLTK's only directive is `%start NAME`", 0, len(self.text))

    def alternatives(self, defined: dict[str, Nonterminal], used: dict[str, Item]) -> Iterator[_Alternative]:
        """A name is made once for all left sides, and once for all right sides, with its first place."""
        left, begin = self._left(defined)
        right: list[Item] = []
        share, start = None, begin - 2
        for token in _TOKEN.finditer(self.text, begin):
            if not right and token[0] != "|":
                start = token.start()
            if symbol := used.get(token[0]):
                right.append(symbol)
            elif token.lastgroup == "share":
                share = self._probability(token)
            elif token[0] != "|":
                right.append(used.setdefault(token[0], self._symbol(token)))
            else:
                yield left, right, share, self._place(start, token.start())
                right, share, start = [], None, token.start()
        yield left, right, share, self._place(start, len(self.text))

    def _left(self, defined: dict[str, Nonterminal]) -> tuple[Nonterminal, int]:
        """The left side, and where the right side begins."""
        match = _LEFT.match(self.text)
        if not match:
            hint = "to go on with the rule above, end that line with a backslash"
            raise self._error("expected a nonterminal", 0, 1, hint)
        if not match[2]:
            hint = "a rule is `NAME -> right`, with a space before the arrow"
            raise self._error("expected `->`", match.end(), match.end() + 1, hint)
        if match[1] not in defined:
            defined[match[1]] = Nonterminal(match[1], self._place(*match.span(1)))
        return defined[match[1]], match.end()

    def _symbol(self, token: re.Match[str]) -> Item:
        if token.lastgroup == "name":
            return Nonterminal(token[0], self._place(*token.span()))
        if token.lastgroup == "word":
            # NLTK matches '' against an empty token, which no text has.
            return Primitive(token[0][1:-1], self._place(*token.span())) if token[0][1:-1] else AnyOf(())
        hint = _HINTS.get(token[0], "put primitives in quotes")
        raise self._error(f"unexpected `{token[0]}`", *token.span(), hint)

    def _probability(self, token: re.Match[str]) -> float:
        digits = token[0][1:-1]
        if digits.count(".") > 1 or digits == "." or float(digits) > 1:
            message = f"`{token[0]}` is not a probability from 0 to 1"
            raise error("bad-weight", message, self._place(*token.span()))
        return float(digits)

    def _place(self, start: int, end: int) -> Place:
        index = max(bisect(self._offsets, start) - 1, 0)
        line = self._lines[index]
        column = start - self._offsets[index] + len(line) - len(line.lstrip()) + 1
        return Place(self._file, self._number + index, column, len(self.text[start:end].rstrip()), line)

    def _error(self, message: str, start: int, end: int, hint: str | None = None) -> GrammarError:
        return error("syntax", message, self._place(start, end), hint)


def _statements(text: str, file: str) -> Iterator[_Statement]:
    lines: list[str] = []
    for number, line in enumerate([*text.split("\n"), ""], 1):
        if lines or line.lstrip()[:1] not in ("", "#"):
            lines.append(line)
            if not line.rstrip().endswith("\\"):
                yield _Statement(file, number + 1 - len(lines), lines)
                lines = []


def _require_distributions(alternatives: list[_Alternative]) -> None:
    sums: dict[Nonterminal, float] = {}
    for left, _, share, _ in alternatives:
        sums[left] = sums.get(left, 0.0) + (share or 0.0)
    for left, total in sums.items():
        if not 1 - TOLERANCE < total < 1 + TOLERANCE:
            message = f"the probabilities of `{left.name}` sum to {total:g}, not to 1"
            raise error("bad-weight", message, left.place, "an alternative without a probability has 0")
