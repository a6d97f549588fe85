"""How `patrec parse` shows one result, as text or as JSON."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from itertools import islice
from typing import Any

from patrec.cli.common.output import printable_lines, styled
from patrec_base import InputError, LimitError
from patrec_syntax import Derivation, Failure, OutOfBudget, Parse
from patrec_syntax.rules.diagnostics import Place
from patrec_syntax.trees.text import printable, to_brackets, to_outline

_STEPS_SHOWN = 40
_LONGEST_TO_COMPARE = 40


@dataclass(frozen=True)
class Wanted:
    top: int | None
    count: bool
    steps: bool
    structure: bool
    repairs: bool


@dataclass
class Extras:
    """What --top and --count found, as far as the budget went."""

    top: list[Derivation] = field(default_factory=list)
    count: int | float | None = None
    cut_short: str | None = None
    """Why not all was listed or counted."""


def find_extras(parse: Parse, asked: Wanted) -> Extras:
    """The top list has different strings if the input has several readings, else different trees."""
    extras = Extras()
    try:
        if asked.top:
            extras.top.extend(islice(parse.iter_readings(), asked.top))
            if len(extras.top) == 1 and parse.has_trees and not asked.repairs:
                extras.top = parse.derivations(asked.top)
        if asked.count:
            extras.count = parse.count()
    except OutOfBudget:
        extras.cut_short = "the budget ran out before all was listed or counted"
    except InputError:
        if parse.grammar.kind != "graph" or not asked.repairs:
            raise
        extras.cut_short = "under a recursive graph grammar, repairs cannot be listed or counted"
    return extras


def record_of(text: str, parse: Parse, asked: Wanted, extras: Extras) -> dict[str, Any]:
    def described(result: Parse | Derivation) -> dict[str, Any]:
        return {
            "text": parse.grammar.show(result.pattern) if result else "",
            "symbols": result.symbols,
            "logp": result.logp,
            "tree": result.tree if parse.has_trees else None,
            "edits": [asdict(edit) for edit in result.edits],
        }

    record = {"input": text, "verdict": parse.verdict, **described(parse)}
    if parse.failure:
        record["failure"] = asdict(parse.failure)
    if parse.best and not parse.best.is_best:
        record["is_best"] = False
    if asked.count:
        record["count"] = extras.count
    if asked.top:
        record["top"] = [described(derivation) for derivation in extras.top]
    if asked.steps:
        record["steps"] = [step.form for step in parse.steps]
    return record


def report_of(text: str, where: str | None, parse: Parse, asked: Wanted, extras: Extras) -> Iterator[str]:
    if parse.failure:
        yield from _refusal(text, where, parse, parse.failure)
        return
    is_best = not parse.best or parse.best.is_best
    notes = [f"logp {'' if is_best else '≥ '}{parse.logp:.4g}"] if parse.logp else []
    if extras.count is not None:
        count = "infinitely many" if extras.count == math.inf else extras.count
        notes.append(f"{count} derivation{'s' * (count != 1)}{' of all repairs' * asked.repairs}")
    head = _brief(text) + (f" → {_brief(parse.text)}" if parse.edits else "")
    yield f"{styled('accepted')}  {head}" + (f"  ({', '.join(notes)})" if notes else "")
    yield from (f"  {printable(str(edit))}" for edit in parse.edits)
    if asked.structure and not asked.top and _is_tied(parse):
        yield "  another repair is just as good; --top lists them"
    if not is_best:
        yield "  the budget did not suffice to rule out a better derivation"
    if asked.steps or (asked.structure and not parse.has_trees and len(parse.steps) <= _STEPS_SHOWN):
        yield printable_lines(str(parse.steps))
    elif asked.structure and not parse.has_trees:
        yield f"  {len(parse.steps)} steps, which --steps shows"
    elif asked.structure and parse.best and not asked.top:
        yield to_outline(parse.best.placed_tree)
    for rank, one in enumerate(extras.top, 1):
        by_reading = asked.repairs or not parse.has_trees
        shown = (
            printable(parse.grammar.show(one.pattern)) or "ε" if by_reading else to_brackets(one.placed_tree)
        )
        yield f"{rank:3}. logp {one.logp:<8.4g} {shown}"
    if extras.cut_short:
        yield f"  {styled('undecided')}: {extras.cut_short}"


def _is_tied(parse: Parse) -> bool:
    """Whether a repair of text has a rival. It is looked for only where that takes no time."""
    if parse.edits and parse.grammar.kind == "string" and len(parse.symbols) <= _LONGEST_TO_COMPARE:
        with suppress(LimitError):
            return any(math.isclose(rival.logp, parse.logp) for rival in parse.readings(2)[1:])
    return False


def _refusal(text: str, where: str | None, parse: Parse, failure: Failure) -> Iterator[str]:
    """`where` is the input's place in a file."""
    where = f"{printable(where)}: " if where and where != text else ""
    verdict, is_text = parse.verdict, parse.lattice.text is not None
    if failure.position is None or failure.end is None or not is_text:
        yield f"{styled(verdict)}  {_brief(text)}\n  {where}{printable_lines(str(failure))}"
        return
    place = Place.in_text("", text, failure.position, failure.end - failure.position)
    line, carets = place.excerpt()
    where += f"line {place.line}: " if "\n" in text else ""
    yield f"{styled(verdict)}  {line}\n{' ' * len(verdict)}  {carets} {where}{printable(failure.reason)}"


def _brief(text: str) -> str:
    """One line of text whole, and of several the first."""
    first, _, rest = text.strip("\n").partition("\n")
    return printable(first) + (" …" if rest else "") or "ε"
