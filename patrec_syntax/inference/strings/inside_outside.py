"""Re-estimating a grammar's weights from strings or lattices (Baker; Lari and Young)."""

import os
import warnings
from collections import Counter
from collections.abc import Sequence
from typing import Any

from patrec_base import InputError
from patrec_base.progress import track
from patrec_syntax.grammar import Grammar
from patrec_syntax.inference.algorithms.weighting.chomsky_form import from_random_starts
from patrec_syntax.inference.algorithms.weighting.reweighting import Fit, fits, presentable
from patrec_syntax.inference.samples import shown
from patrec_syntax.inference.task import Task, whole_number
from patrec_syntax.library import library_path


def learn(
    task: Task[Any],
    *,
    grammar: Grammar | str | os.PathLike[str] | None = None,
    rounds: int = 50,
    nonterminals: int = 5,
) -> Grammar:
    """The same rules and directives, with the weights under which the samples are likeliest.

    Args:
        grammar: a grammar of type 2 or 3, its file, or its name in the library. Samples that it rejects are
            left out with a warning. Without one, the start is a random grammar in Chomsky form.
        rounds: the most rounds of re-estimation.
        nonterminals: how many the random grammar has.
    """
    rounds, nonterminals = whole_number("rounds", rounds), whole_number("nonterminals", nonterminals, most=50)
    if grammar is not None:
        return _reestimated(task, _loaded(grammar), rounds)
    comment = f"Learned by inside-outside from {task} and random grammars in Chomsky form."
    return presentable(from_random_starts(task, nonterminals, rounds), comment)


def _reestimated(task: Task[Any], grammar: Grammar, rounds: int) -> Grammar:
    samples, done = Counter(task.positives), -1
    for fit in track(fits(grammar, samples, rounds), "Re-estimating"):
        if not (done := done + 1):
            first, remarks = fit.logp, _rejections(fit, task.positives)
    summary = (
        f"Weights by inside-outside from {task}. "
        f"In {done} round{'s' * (done != 1)}, the log likelihood went from {first:.6g} to {fit.logp:.6g}."
    )
    return presentable(fit.grammar, "\n".join(filter(None, [grammar.comment, summary, remarks])))


def _rejections(fit: Fit, samples: Sequence[Any]) -> str:
    if not fit.rejected:
        return ""
    first = f"The first is {shown(fit.rejected[0], samples)}: {fit.grammar.parse(fit.rejected[0]).failure}"
    count = sum(map(set(fit.rejected).__contains__, samples))
    if count == len(samples):
        raise InputError(f"the grammar derives none of the samples. {first}")
    message = f"Left out {count:,} of {len(samples):,} samples, which the grammar does not derive. {first}"
    warnings.warn(message, stacklevel=6)
    return message


def _loaded(grammar: Grammar | str | os.PathLike[str]) -> Grammar:
    if isinstance(grammar, str | os.PathLike):
        grammar = Grammar.load(library_path(str(grammar)) or grammar)
    if not isinstance(grammar, Grammar):
        raise InputError(f"`grammar` is a Grammar, a path or a library name, not {type(grammar).__name__}")
    if grammar.kind != "string" or grammar.chomsky_type < 2:
        raise InputError(f"inside-outside needs a string grammar of type 2 or 3, unlike {grammar!r}")
    return grammar
