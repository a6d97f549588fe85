"""Running a file's `%accept` and `%reject` examples."""

from collections.abc import Iterator
from dataclasses import replace
from textwrap import indent

from patrec_base import InputError
from patrec_syntax.grammar import Grammar
from patrec_syntax.parsing.failure import Failure
from patrec_syntax.parsing.result import Parse
from patrec_syntax.rules.diagnostics import Diagnostic, Place
from patrec_syntax.rules.directives import Example
from patrec_syntax.trees.text import shown, to_outline

_MOST_STEPS_SHOWN = 20


def failed_examples(grammar: Grammar) -> Iterator[Diagnostic]:
    for example in grammar.examples:
        text = shown(example.text)
        try:
            parse = grammar.parse(example.text)
        except InputError as fault:
            if grammar.kind == "string":
                raise
            yield Diagnostic("failed-example", f"{text} is not a {grammar.kind}", example.place, str(fault))
            continue
        if parse.verdict == "undecided":
            hint = f"{parse.failure}; try a shorter example"
            yield Diagnostic("undecided-example", f"{text} is undecided", example.place, hint)
        elif example.accepted and (failure := parse.failure):
            message = f"{text} should be accepted, but is rejected"
            yield Diagnostic("failed-example", message, _place_of(failure, example), failure.reason)
        elif parse and not example.accepted:
            message = f"{text} should be rejected, but is accepted"
            yield Diagnostic("failed-example", message, example.place, _how_derived(grammar, parse))


def _place_of(failure: Failure, example: Example) -> Place | None:
    """Where in the example the parser stopped, unless escapes make the columns differ from the text's."""
    place = example.place
    if not place or failure.position is None or failure.end is None:
        return place
    if place.length != len(example.text) + len('""'):
        return place
    return replace(place, column=place.column + 1 + failure.position, length=failure.end - failure.position)


def _how_derived(grammar: Grammar, parse: Parse) -> str | None:
    if len(parse.steps) > _MOST_STEPS_SHOWN:
        return None
    derivation = to_outline(parse.best.placed_tree) if parse.has_trees and parse.best else str(parse.steps)
    return f"it is derived like this\n{indent(derivation, '  ')}"
