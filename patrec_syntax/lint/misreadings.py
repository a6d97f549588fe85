"""Places where the notation probably says something other than its author meant.

These look at tokens and not at rules, so they can also explain why a file does not load. Each is a guess,
and keeps quiet where the file shows that its author knows the notation.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, groupby, pairwise

from lark import Token

from patrec_syntax.notation.tokens import Lines, Source, name_of
from patrec_syntax.rules.diagnostics import Diagnostic, Place, did_you_mean

_OPERANDS = {"NAME", "ANGLED", "QUOTED", "REGEX", "LPAR"}
_LETTER = re.compile(r"[^\W\d_][\d_]*'*")
"""A textbook's symbol: one letter, perhaps with a subscript or primes."""
_CLOSE_COMMENT = re.compile(r" ?(#(?!\s*\d+\s*$).*)")
"""Not a comment that two spaces set off on purpose, nor one that numbers the rule."""
_DASH = "word processors turn a hyphen between spaces into this dash; a minus is typed as -"
_ESCAPES = {r"\n": "a line break", r"\r\n": "a line break", r"\r": "a carriage return", r"\t": "a tab"}
_EBNF = {
    "{": "to repeat, write `(x)*` and quote the primitives",
    "[": "for an option, write `(x)?` and quote the primitives",
}


def misreadings(source: Source) -> Iterator[Diagnostic]:
    """Raises `GrammarError` if the text cannot be cut into tokens."""
    lines = Lines(source)
    textbook = (_cut_rules, _pasted, _glued_primitives, _idle_operators) if lines.kind == "string" else ()
    standard = _unquoted_signs, _idle_groups, _undeclared, _idle_escapes
    guesses = *(textbook if lines.textbook else standard), _empty_openings
    return chain.from_iterable(guess(source, lines) for guess in guesses)


def _unquoted_signs(source: Source, lines: Lines) -> Iterator[Diagnostic]:
    """`E + T`, in a file where `+` repeats."""
    known = _quoted(lines)
    for line in lines.rules:
        for before, token, after in zip(line, line[1:], line[2:], strict=False):
            infix = before.type in _OPERANDS and after.type in _OPERANDS and _spaced(before, token, after)
            if infix and token.type == "REPEAT" and token not in known:
                message = f"this `{token}` applies to `{before}`, and is not a primitive"
                hint = (
                    f'write "{token}" for the primitive, or `{before}{token}` with no space for the operator'
                )
                yield _warning("unquoted-operator", message, source.place(token), hint)


def _idle_groups(source: Source, lines: Lines) -> Iterator[Diagnostic]:
    """`( E )`, where the brackets hold no choice and do not repeat, so that they do nothing."""
    if "(" in _quoted(lines):
        return
    for line in lines.rules:
        for start, end in _groups_without_choice(line):
            looks_like_textbook = end - start <= 2 or _spaced(line[start], line[start + 1])
            looks_like_tree = line[start - 1].type == "QUOTED" and not _spaced(line[start - 1], line[start])
            if (looks_like_textbook or looks_like_tree) and line[end + 1].type not in ("REPEAT", "COUNT"):
                message = "these brackets only group, and are not primitives"
                hint = 'write "(" and ")" for the primitives, or else leave the brackets out'
                hint += "; for them to hold children, add `%kind tree`" * looks_like_tree
                yield _warning("unquoted-brackets", message, source.place(line[start], line[end]), hint)


def _groups_without_choice(line: list[Token]) -> Iterator[tuple[int, int]]:
    opened: list[int | None] = []
    for index, token in enumerate(line):
        if token.type in ("LPAR", "TOUCHING"):
            opened.append(index if token.type == "LPAR" else None)
        elif token.type == "_BAR" and opened:
            opened[-1] = None
        elif token.type == "RPAR" and opened and (start := opened.pop()) is not None:
            yield start, index


def _undeclared(source: Source, lines: Lines) -> Iterator[Diagnostic]:
    declared = dict.fromkeys(map(name_of, lines.declared))
    if not declared or any(directive == "%import" for directive, *_ in lines.directives):
        return
    # To declare the words and quote the punctuation is a style, not a slip.
    only_words = all(map(_is_word, declared))
    for name, token in _quoted(lines).items():
        if name not in declared and (_is_word(name) or not only_words):
            message = f"{token} is not among the declared primitives"
            hint = did_you_mean(name, declared) or "add it to %primitives"
            yield _warning("undeclared-primitive", message, source.place(token), hint)


def _idle_escapes(source: Source, lines: Lines) -> Iterator[Diagnostic]:
    """`"\\n"`, which is two characters."""
    for token in _quoted(lines).values():
        if meant := _ESCAPES.get(token[1:-1]):
            hint = f'{meant} is $"{token[1:-1]}"'
            yield _warning("idle-escape", "this backslash escapes nothing", source.place(token), hint)


def _idle_operators(source: Source, lines: Lines) -> Iterator[Diagnostic]:
    """`digit+`, in a file where `+` is a primitive. One letter, as in `R*`, is a textbook's."""
    defined = {name_of(line[0]) for line in lines.rules}
    for line in lines.rules:
        for name, sign, after in zip(line, line[1:], line[2:], strict=False):
            is_word = name_of(name) in defined and not _LETTER.fullmatch(name)
            is_suffix = not _spaced(name, sign) and (_spaced(sign, after) or after.type == "_NEWLINE")
            if sign in ("+", "*", "?") and is_word and is_suffix:
                message = f"this `{sign}` is a primitive, since the file quotes none"
                hint = "quote the primitives to make it an operator, or else put a space before it"
                yield _warning("idle-operator", message, source.place(sign), hint)


def _cut_rules(source: Source, lines: Lines) -> Iterator[Diagnostic]:
    """`S -> a # S`, where the comment reads like the rest of the rule."""
    tokens = [token for line in lines.rules for token in line if token.type != "_NEWLINE"]
    known = {"|", "#", *(str(token) for token in tokens if token.type != "ARROW")}
    for _, (*_, last) in groupby(tokens, key=lambda token: token.line):
        place = source.place(last)
        comment = _CLOSE_COMMENT.match(place.source, place.column - 1 + place.length)
        if comment and all(word in known or _LETTER.fullmatch(word) for word in comment[1][1:].split()):
            at = replace(place, column=comment.start(1) + 1, length=len(comment[1].rstrip()))
            hint = "for a primitive, quote it and all the others; for a comment, put two spaces before it"
            yield _warning("cut-rule", "`#` starts a comment, so the rule ends here", at, hint)


def _pasted(source: Source, lines: Lines) -> Iterator[Diagnostic]:
    """Signs of other notations and of prose, which textbook style takes for primitives."""
    ends = [line[-2] for line in lines.rules]
    if len(ends) > 1 and all(token in (",", ".", ";") for token in ends):
        yield _warning(
            "pasted-sign",
            f"`{ends[0]}` is read as a primitive",
            source.place(ends[0]),
            "a rule ends with its line",
        )
    is_bnf = any("::=" in line for line in lines.rules)
    hints = {"//": "a comment starts with #", "–": _DASH, **(_EBNF if is_bnf else {})}
    for token in chain.from_iterable(lines.rules):
        if hint := hints.pop(token, None):
            yield _warning("pasted-sign", f"`{token}` is read as a primitive", source.place(token), hint)


def _glued_primitives(source: Source, lines: Lines) -> Iterator[Diagnostic]:
    """`ab`, where every other name is one letter, and `a` and `b` are among them."""
    names = {str(token): token for line in reversed(lines.rules) for token in line if token.type == "NAME"}
    words = [name for name in names if not _LETTER.fullmatch(name) and len(name) > 1]
    if all(word.islower() and set(word) <= names.keys() for word in words):
        for word in words:
            hint = f"separate symbols with spaces: `{' '.join(word)}`"
            yield _warning(
                "glued-primitives", f"`{word}` reads as one symbol", source.place(names[word]), hint
            )


def _empty_openings(source: Source, lines: Lines) -> Iterator[Diagnostic]:
    """`S ->` above `| a`, which in some languages is only a way to lay out the alternatives."""
    for line in lines.rules:
        for arrow, bar in pairwise(line):
            if (arrow.type, bar.type) == ("ARROW", "_BAR") and arrow.line != bar.line:
                hint = "write ε if that is meant, or else move the next alternative up"
                yield _warning(
                    "empty-alternative", "the first alternative is empty", source.place(arrow), hint
                )


def _quoted(lines: Lines) -> dict[str, Token]:
    """Each primitive that a rule quotes, with its first token."""
    tokens = [token for line in lines.rules for token in line if token.type == "QUOTED"]
    return {name_of(token): token for token in reversed(tokens)}


def _spaced(*tokens: Token) -> bool:
    return all(left.end_pos != right.start_pos for left, right in pairwise(tokens))


def _is_word(name: str) -> bool:
    return any(map(str.isalnum, name))


def _warning(code: str, message: str, place: Place, hint: str) -> Diagnostic:
    return Diagnostic(code, message, place, hint, "warning")
