"""Deciding among given grammars: parse under each, and take the likeliest by Bayes' rule."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from patrec.ocr.page import Page
from patrec.recognition.confidence import BEAM, MODEL_BEAM, log_likelihood, reading_share
from patrec.recognition.primitives import arcs_of, found_on
from patrec.recognition.rejection import as_seen, mere_guess, misfit, too_unlikely, unrecognised
from patrec.recognition.result import Candidate, Explanation, Recognition, ranked
from patrec.recognition.structures import best_structure
from patrec_stat.decisions import posteriors
from patrec_syntax import Grammar, Parse
from patrec_syntax.inputs.lattice import SKIP


def decide_among(grammars: Mapping[str, Grammar], x: Any, reject: bool, from_model: bool) -> Recognition:
    """`from_model` says that `x` is a lattice which a model made, so that its scores can be doubted too."""
    if isinstance(x, Page):
        line, share = x.best_line(grammars.values())
        result = decide_among(grammars, line, reject, from_model)
        return replace(result, confidence=share * result.confidence)
    parses = {name: grammar.parse(x) for name, grammar in grammars.items()}
    if any(grammar.kind != "string" for grammar in grammars.values()):
        result = best_structure(parses, reject)
    else:
        result = _best_fit(parses, reject, from_model) if any(parses.values()) else _best_guess(parses)
    if undecided := [parse for parse in parses.values() if parse.verdict == "undecided"]:
        return replace(result, verdict="undecided", reason=str(undecided[0].failure), place=None)
    return result


def _best_fit(parses: dict[str, Parse], reject: bool, from_model: bool) -> Recognition:
    candidates = _candidates(parses, MODEL_BEAM if from_model else BEAM)
    label, confidence = candidates[0]
    parse = parses[label]
    free = parse.lattice.best_path()
    objection = too_unlikely(parse, free) if reject else None
    if reject and from_model:
        objection = objection or unrecognised(parse.lattice, free) or mere_guess(confidence)
    result = Recognition("accepted", label, confidence, candidates, explain=partial(_explain, parse, free))
    return replace(result, verdict="rejected", **vars(objection)) if objection else result


def _candidates(parses: dict[str, Parse], beam: float) -> tuple[Candidate, ...]:
    names = list(parses)
    if len(names) == 1:
        return (Candidate(names[0], reading_share(parses[names[0]], beam)),)
    scores = np.array([log_likelihood(parse, beam) for parse in parses.values()])
    return ranked(names, scores, posteriors([scores])[0])


def _best_guess(parses: dict[str, Parse]) -> Recognition:
    """No reading fits, so the detector's own is all there is. The grammar it follows furthest explains."""
    objections = {name: misfit(parse, parse.lattice.best_path()) for name, parse in parses.items()}
    name = max(objections, key=lambda name: objections[name].place or ())
    parse, objection = parses[name], objections[name]
    reason, free = objection.reason, parse.lattice.best_path()
    if len(parses) > 1 and parse.grammar.closed:
        reason = f"{as_seen(parse, free)}, which no grammar describes"
    elif len(parses) > 1:
        reason = f"it fits no grammar; under `{name}`, {reason}"
    explain = partial(_explain, parse, free)
    return Recognition("rejected", reason=reason, place=objection.place, explain=explain)


def _explain(parse: Parse, free: Sequence[int]) -> Explanation:
    """`free` is the path that the detector alone would take."""
    lattice, join = parse.lattice, parse.grammar.join
    if not parse:
        detected = join(lattice.symbols_of(free))
        return Explanation(
            detected, detected, found_on(lattice, [a for a in free if lattice.labels[a] != SKIP]), parse
        )
    arcs = arcs_of(parse)
    if parse.grammar.closed and arcs:  # The same ring from another start is no other reading.
        first = int(lattice.starts[list(free)].searchsorted(lattice.starts[arcs[0]]))
        free = [*free[first:], *free[:first]]
    return Explanation(join(parse.symbols), join(lattice.symbols_of(free)), found_on(lattice, arcs), parse)
