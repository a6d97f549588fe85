"""All the checks of one grammar, put together."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from patrec_base import LimitError, PatrecError
from patrec_syntax.grammar import Grammar
from patrec_syntax.lint.ambiguity import ambiguity
from patrec_syntax.lint.examples import failed_examples
from patrec_syntax.lint.misreadings import misreadings
from patrec_syntax.lint.useless import duplicates, empty_sets, unproductive, unreachable
from patrec_syntax.notation.files import Loader, notation_of
from patrec_syntax.notation.tokens import Source
from patrec_syntax.rules.diagnostics import Diagnostic, GrammarError
from patrec_syntax.rules.names import undefined_names
from patrec_syntax.rules.rule import Rule


@dataclass(frozen=True)
class Report:
    """`grammar` is None if the file could not be loaded."""

    grammar: Grammar | None
    diagnostics: list[Diagnostic]
    unambiguous_up_to: int | None = 0
    """No input of up to this many symbols has two trees. None if no input at all has."""

    @classmethod
    def of_failure(cls, fault: PatrecError | OSError) -> "Report":
        if isinstance(fault, GrammarError):
            return cls(None, list(fault.diagnostics))
        if isinstance(fault, OSError):
            return cls(None, [Diagnostic("unreadable", f"cannot read {fault.filename}: {fault.strerror}")])
        return cls(
            None, [Diagnostic("too-large" if isinstance(fault, LimitError) else "unreadable", str(fault))]
        )


def check(grammar: Grammar) -> Report:
    """Raises `GrammarError` if the grammar is too large to parse with.

    >>> [found.code for found in check(Grammar.from_text("S -> S S | a")).diagnostics]
    ['ambiguous']
    """
    written = grammar.as_written
    ambiguous, cleared = ambiguity(written) if written.chomsky_type >= 2 else ([], 0)
    found = [
        *(misreadings(grammar.source) if grammar.source else ()),
        *_undefined(written),
        *unreachable(written, lambda rule: _file(rule) == _own_file(written)),
        *unproductive(written),
        *empty_sets(written),
        *duplicates(written),
        *_idle_weights(written),
        *ambiguous,
        *failed_examples(grammar),
    ]
    return Report(grammar, _in_order(found), cleared)


def check_file(path: Path) -> Report:
    """Load a grammar and check it. What stops it from loading is reported, not raised."""
    try:
        return check(Grammar.load(path))
    except (PatrecError, OSError) as fault:
        found = Report.of_failure(fault).diagnostics
    if notation_of(path) == "patrec" and path.is_file():
        with suppress(PatrecError, OSError):
            found += misreadings(Source.tidied(Loader().text(path), str(path)))
    return Report(None, _in_order(found))


def _undefined(grammar: Grammar) -> Iterator[Diagnostic]:
    """Only a grammar that allows undefined names, as NLTK's dialect does, gets this far with any."""
    return (
        replace(found, severity="warning") for found in undefined_names(grammar.rules, grammar.nonterminals)
    )


def _idle_weights(grammar: Grammar) -> Iterator[Diagnostic]:
    weighted = next((rule for rule in grammar.rules if rule.weight != 1), None)
    if weighted and grammar.chomsky_type < 2:
        message = f"weights have no effect on parsing under a grammar of type {grammar.chomsky_type}"
        hint = "above type 2, a score comes from the input and its edits alone"
        yield Diagnostic("idle-weight", message, weighted.place, hint, "warning")


def _own_file(grammar: Grammar) -> str | None:
    return grammar.source.file if grammar.source else _file(grammar.rules[0])


def _file(rule: Rule) -> str | None:
    return rule.place.file if rule.place else None


def _in_order(found: Iterable[Diagnostic]) -> list[Diagnostic]:
    def position(one: Diagnostic) -> tuple[str, int, int]:
        return (one.place.file, one.place.line, one.place.column) if one.place else ("", 0, 0)

    return sorted(found, key=position)
