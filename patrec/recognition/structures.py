"""Deciding among grammars of trees or of graphs, whose labels may be uncertain but whose shape is given."""

import math
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from patrec.recognition.primitives import arcs_of, found_on
from patrec.recognition.rejection import GAP
from patrec.recognition.result import Candidate, Explanation, Recognition, ranked
from patrec_stat.decisions import posteriors
from patrec_syntax import OutOfBudget, Parse


def best_structure(parses: dict[str, Parse], reject: bool) -> Recognition:
    """Like a string, a pattern is rejected if the grammar had to force unlikely labels on it."""
    if not any(parses.values()):
        reasons = [f"under `{name}`, {parse.failure}" for name, parse in parses.items()]
        first = next(iter(parses.values()))
        reason = str(first.failure) if len(parses) == 1 else f"it fits no grammar; {reasons[0]}"
        return Recognition("rejected", reason=reason, explain=partial(_explain, first))
    candidates = _candidates(parses)
    label, confidence = candidates[0]
    parse = parses[label]
    result = Recognition("accepted", label, confidence, candidates, explain=partial(_explain, parse))
    gap = parse.lattice.best_ahead()[0] - _label_score(parse)
    if reject and gap > GAP:
        return replace(
            result, verdict="rejected", reason=f"the labels that fit are {gap:.1f} nats less likely"
        )
    return result


def _candidates(parses: dict[str, Parse]) -> tuple[Candidate, ...]:
    if len(parses) > 1:
        scores = np.array(_totals(list(parses.values())))
        return ranked(list(parses), scores, posteriors([scores])[0])
    ((name, parse),) = parses.items()
    if not parse.lattice.logps.any():
        return (Candidate(name, 1.0),)
    whole, own = _totals([parse, parse.grammar.parse(parse.pattern)])
    return (Candidate(name, math.exp(min(0.0, max(own + _label_score(parse), parse.logp) - whole))),)


def _totals(parses: list[Parse]) -> list[float]:
    """If one sum diverges or is too much work, best derivations stand in for all, so that they compare."""
    with suppress(OutOfBudget):
        if math.inf not in (totals := [parse.rough_total() for parse in parses]):
            return totals
    return [parse.logp for parse in parses]


def _label_score(parse: Parse) -> float:
    return float(parse.lattice.logps[arcs_of(parse)].sum())


def _explain(parse: Parse) -> Explanation:
    found = found_on(parse.lattice, arcs_of(parse) if parse else parse.lattice.best_path())
    is_overruled = any(one.is_overruled for one in found)
    detected = " ".join(parse.lattice.symbols_of(parse.lattice.best_path())) if is_overruled else parse.text
    return Explanation(parse.text, detected, found, parse)
