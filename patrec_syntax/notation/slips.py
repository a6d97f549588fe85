"""Writing that the notation could read, but most likely not as it was meant. Loading refuses it."""

import re
from collections.abc import Collection, Iterator, Sequence

from lark import Token

from patrec_syntax.notation.tokens import Lines, Source, name_of
from patrec_syntax.rules.diagnostics import Diagnostic, GrammarError

_OTHER_EPSILONS = {"λ", "Λ", "epsilon", "eps"}
_BOUNDS = {"ARROW", "_BAR", "WEIGHT", "_NEWLINE"}
_BAD_WEIGHT = re.compile(r"\[[-+]?(?:nan|inf|infinity|∞)\]|\[[\d.e]*[–−][\d.]+\]", re.IGNORECASE)
_QUOTE_ALL = "quote it, and the file's other primitives too"


def refuse_slips(source: Source, lines: Lines, imported: Collection[str]) -> None:
    """`imported` holds the nonterminals that other files define."""
    found = [slip for line in lines.rules for slip in _in_any_style(source, line)]
    if lines.textbook and not found:
        found = [slip for line in lines.rules for slip in _in_textbook_style(source, line)]
        found += _glued_symbols(source, lines, imported) if lines.kind == "string" else ()
    if found:
        raise GrammarError(
            *sorted(found, key=lambda slip: (slip.place.line, slip.place.column) if slip.place else ())
        )


def could_be_slips(lefts: Sequence[str], rights: Collection[str]) -> bool:
    """Whether `refuse_slips` might object to textbook rules that have just these names on their two sides."""
    doubtful = (set(lefts) ^ set(rights)) - set(lefts[:1])
    return any(map(_capitals, doubtful)) or not _OTHER_EPSILONS.isdisjoint(rights)


def _in_any_style(source: Source, line: list[Token]) -> Iterator[Diagnostic]:
    if line[0].isdecimal() and line[1] in (".", ")"):
        yield Diagnostic("syntax", "rules are not numbered", source.place(*line[:2]), "remove the number")
    for token in line:
        if token in ("...", "…"):
            hint = "write out every alternative, or use a regex such as /[0-9]/"
            yield Diagnostic("syntax", f"`{token}` does not fill in a list", source.place(token), hint)


def _in_textbook_style(source: Source, line: list[Token]) -> Iterator[Diagnostic]:
    for before, token, after in zip(line, line[1:], line[2:], strict=False):
        if token in _OTHER_EPSILONS and before.type in _BOUNDS and after.type in _BOUNDS:
            hint = f"the empty string is ε; if this is a primitive, {_QUOTE_ALL}"
            yield Diagnostic("syntax", f"`{token}` may mean the empty string", source.place(token), hint)
        elif token.type == "WEIGHT" and re.fullmatch(r"\[\s+\d+\s+\]", token):
            hint = f"a weight is [{token[1:-1].strip()}]; for a bracket, {_QUOTE_ALL}"
            yield Diagnostic(
                "syntax", f"`{token}` may be a weight or three primitives", source.place(token), hint
            )
        elif token == "[" and (weight := _BAD_WEIGHT.match(source.text, token.start_pos or 0)):
            hint = f"a weight is a positive number; for a bracket, {_QUOTE_ALL}"
            yield Diagnostic("bad-weight", f"`{weight[0]}` is not a weight", source.place(token), hint)
        elif token == "." and re.fullmatch(
            r"\d+\.\d+", number := source.text[before.start_pos : after.end_pos]
        ):
            hint = f"a weight is [{number}]; if this is a primitive, {_QUOTE_ALL}"
            yield Diagnostic("syntax", f"`{number}` may be a weight", source.place(before, after), hint)
    if re.search(r"[^#]\s#\s*$", source.place(line[-1]).source):
        hint = f"`#` starts a comment; if it is a primitive, {_QUOTE_ALL}"
        yield Diagnostic("syntax", "this rule ends with a bare `#`", source.place(line[-1]), hint)


def _glued_symbols(source: Source, lines: Lines, imported: Collection[str]) -> Iterator[Diagnostic]:
    """`aSb` that no rule defines, or `CB` that no rule uses, where the capitals are symbols of their own."""
    lefts: list[Token] = []
    rights: list[Token] = []
    for line in lines.rules:
        arrow = next((index for index, token in enumerate(line) if token.type == "ARROW"), 0)
        lefts += [token for token in line[:arrow] if token.type == "NAME"]
        rights += [token for token in line[arrow:] if token.type == "NAME"]
    starts = [
        *lefts[:1],
        *(word for line in lines.directives if line[0] in ("%start", "%check") for word in line),
    ]
    defined, used = {*map(name_of, lefts), *imported}, set(map(name_of, rights + starts))
    tokens = {name_of(token): token for token in reversed(lefts + rights)}
    glued = [name for name in tokens if name not in defined and not defined.isdisjoint(_capitals(name))]
    symbols = used.union(*map(_parts, glued))
    glued += [name for name in tokens if name not in used and _capitals(name) and symbols >= {*_parts(name)}]
    # Where the author has longer names, such as `NP`, `PP` is more likely one of them than two symbols.
    has_long_names = any(len(name) > 1 and name.isalpha() for name in defined & used)
    if has_long_names and all(name[0].isupper() for name in glued):
        return
    for name in glued:
        hint = f"separate symbols with spaces: `{' '.join(_parts(name))}`"
        yield Diagnostic("glued-symbols", f"`{name}` reads as one symbol", source.place(tokens[name]), hint)


def _parts(name: str) -> list[str]:
    return re.findall(r".'*", name)


def _capitals(name: str) -> list[str]:
    """The capitals of a name that could be several symbols. A word, such as `Term`, is one."""
    is_one = len(_parts(name)) == 1 or re.fullmatch(r"[A-Z][a-z]{3,}", name) or "_" in name
    return [] if is_one else [part for part in _parts(name) if part[0].isupper()]
