"""What a `.lark` file defines, as Lark's own loader compiles it, with its errors given a place."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from lark.exceptions import LarkError, UnexpectedInput, UnexpectedToken, VisitError
from lark.grammar import Rule as LarkRule
from lark.lexer import TerminalDef
from lark.load_grammar import load_grammar

from patrec_syntax.budget import Budget, OutOfBudget
from patrec_syntax.dialects.lark.lookahead import Production
from patrec_syntax.dialects.lark.metering import metered
from patrec_syntax.notation.files import Loader
from patrec_syntax.notation.tidying import tidied
from patrec_syntax.rules.diagnostics import GrammarError, Place, error, too_large
from patrec_syntax.rules.validity import no_rules
from patrec_syntax.trees.text import shown

_ROUNDS = 20
_DEFINING = re.compile(r"^[ \t]*[?!]*(\w+)(?:\{.*?\})?(?:\.[-+]?\d+)?[ \t]*:", re.MULTILINE)
# How Lark's messages set off the name or the pattern that they are about.
_MENTION = re.compile(
    r"'([^']+)'|`([^`]+)`|\(([^ ()]+)\)|: (\w+)$|<(\w+) :|(?:rule|terminal|for) (\w+)", re.MULTILINE
)


@dataclass(frozen=True)
class Definition:
    """Plain rules over terminals: Lark has written out imports, templates, groups and repetition."""

    text: str
    path: Path
    start: str
    rules: list[LarkRule]
    terminals: dict[str, TerminalDef]
    ignored: list[str]

    @cached_property
    def patterns(self) -> dict[str, re.Pattern[str]]:
        return {name: re.compile(terminal.pattern.to_regexp()) for name, terminal in self.terminals.items()}

    @cached_property
    def productions(self) -> list[Production]:
        """The rules as names. A terminal that is only `%declare`d has no pattern, and matches nothing."""
        return [
            (str(rule.origin.name), [str(symbol.name) for symbol in rule.expansion]) for rule in self.rules
        ]

    @cached_property
    def used(self) -> list[str]:
        """The terminals that rules mention."""
        names = dict.fromkeys(name for _, right in self.productions for name in right)
        return [name for name in names if name in self.terminals]

    def place(self, name: str) -> Place | None:
        """Where this file defines a name, or the template of which it is a use."""
        return self._places.get(name.partition("{")[0])

    @cached_property
    def _places(self) -> dict[str, Place]:
        return {
            match[1]: Place.in_text(str(self.path), self.text, match.start(1), len(match[1]))
            for match in _DEFINING.finditer(self.text)
        }


def read_definition(text: str, path: Path, loader: Loader) -> Definition:
    """The start symbol is `start`, or else the file's first rule."""
    text = tidied(text, "lark")
    files = _Files(text, path, loader)
    load_grammar("", "", [], False)  # type: ignore[no-untyped-call]  # Lark builds its own parser, unmetered.
    try:
        with metered(Budget()):
            loaded, _ = load_grammar(text, str(path), [files.read], False)  # type: ignore[no-untyped-call]
            start = _start(loaded.rule_defs, text, path)
            terminals, rules, ignored = loaded.compile([start], set())
    except OutOfBudget:
        hint = "Lark writes out every choice of a rule's optional parts, so move some to rules of their own"
        raise too_large(
            "Lark's loader has too much to do", "budget", Place.in_text(str(path), text, 0), hint
        ) from None
    except GrammarError:
        raise
    except RecursionError:
        raise files.too_deep() from None
    except FileNotFoundError as fault:
        place = files.mention(Path(fault.filename).stem)
        hint = "a file beside this one is imported with a dot: %import .other.name"
        raise error("missing-import", f"there is no file `{fault.filename}`", place, hint) from None
    # Lark's loader reports some faults in a file by failing an assertion or a look-up.
    except (
        LarkError,
        AssertionError,
        AttributeError,
        LookupError,
        OverflowError,
        TypeError,
        ValueError,
    ) as fault:
        raise files.located(fault) from None
    named = {str(terminal.name): terminal for terminal in terminals}
    skipped = [str(name) for name in dict.fromkeys(ignored) if name in named]
    definition = Definition(text, path, start, rules, named, skipped)
    for terminal in terminals:
        _check_regex(
            terminal, definition.place(terminal.name) or files.mention(terminal.pattern.raw or terminal.name)
        )
    return definition


def _start(definitions: list[Any], text: str, path: Path) -> str:
    names = [str(name) for name, parameters, *_ in definitions if not parameters]
    if not names:
        raise no_rules(path, 'start: "a" "b"')
    return next(name for name in ["start", *_DEFINING.findall(text), *names] if name in names)


def _check_regex(terminal: TerminalDef, place: Place | None) -> None:
    try:
        re.compile(terminal.pattern.to_regexp())
    except (re.error, OverflowError, RecursionError, ValueError) as fault:
        raise error("bad-regex", f"bad regex in `{terminal.user_repr()}`: {fault}", place) from None
    if terminal.pattern.min_width == 0:
        message = f"`{terminal.user_repr()}` can match the empty string, which Lark forbids"
        raise error("bad-regex", message, place, "make it match something, and optional where it is used")


class _Files:
    """The files read so far. Imports are decoded as every other file is, and errors can point into them."""

    def __init__(self, text: str, path: Path, loader: Loader) -> None:
        self._texts, self._loader = {str(path): text}, loader
        self._reads = Counter[str]()

    def read(self, folder: object, name: str) -> tuple[str, str]:
        if not isinstance(folder, str):
            raise FileNotFoundError(name)  # Lark goes on to its own library.
        path = Path(folder, name)
        if path.exists() and not path.is_file():
            raise error("missing-import", f"`{path}` is not a file", self.mention(path.stem))
        text = self._texts[str(path)] = tidied(self._loader.text(path), "lark")
        self._reads[path.name] += 1
        return str(path), text

    def too_deep(self) -> GrammarError:
        """Lark follows a circle of imports round and round, until Python stops it."""
        if circle := [name for name, count in self._reads.items() if count > _ROUNDS]:
            message = f"the imports of {', '.join(circle)} form a circle"
            return error("circular-import", message, self.mention("%import"))
        return error("too-large", f"groups or imports nest too deep for Lark in {next(iter(self._texts))}")

    def mention(self, words: str) -> Place | None:
        """Where some words first stand, outside a comment."""
        words = "%ignore" if words.startswith("__IGNORE") else words
        whole = rf"(?:(?<!\w)|(?!\w))({re.escape(words)})(?:(?!\w)|(?<!\w))"
        pattern = re.compile(rf"^(?![ \t]*(?://|#)).*?{whole}", re.MULTILINE)
        for file, text in self._texts.items():
            if words and (match := pattern.search(text)):
                return Place.in_text(file, text, match.start(1), len(words))
        return None

    def located(self, fault: Exception) -> GrammarError:
        cause = fault if isinstance(fault, UnexpectedInput) else fault.__context__
        if isinstance(cause, UnexpectedInput):
            # Each file is parsed as soon as it is read, so the fault is in the latest.
            file, text = list(self._texts.items())[-1]
            message = re.split(r",? at line|\n", str(fault))[0]
            if isinstance(fault, UnexpectedToken):
                message = (
                    f"unexpected {shown(fault.token)}" if fault.token.strip() else "the line ends too early"
                )
            return error(
                "syntax", message, Place.in_text(file, text, min(cause.pos_in_stream or 0, len(text)))
            )
        fault = fault.orig_exc if isinstance(fault, VisitError) else fault
        said, file = " ".join(str(fault).split()), next(iter(self._texts))
        places = (self.mention(match[match.lastindex or 0]) for match in _MENTION.finditer(said))
        place = next(filter(None, places), None)
        if not (place and isinstance(fault, LarkError)):
            said = f"Lark cannot load {file}: {said or 'a range, a literal or a directive is malformed'}"
        return error("undefined-name" if "not defined" in said else "syntax", said, place)
