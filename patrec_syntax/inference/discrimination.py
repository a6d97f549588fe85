"""Training the weights of several grammars together, so that each wins on the strings of its own class."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from patrec_base import InputError
from patrec_syntax.grammar import Grammar
from patrec_syntax.inference.algorithms.discriminative.rules import rule_weights
from patrec_syntax.inference.algorithms.discriminative.training import Regimen, trained
from patrec_syntax.inference.algorithms.weighting.reweighting import presentable


def discriminate(
    grammars: Mapping[str, Grammar],
    samples: Iterable[Any],
    labels: Iterable[str],
    *,
    scale: float = Regimen.scale,
    margin: float = Regimen.margin,
    freedom: float = Regimen.freedom,
    rounds: int = Regimen.rounds,
) -> dict[str, Grammar]:
    """The same rules, with weights under which a sample's `total()` is more often highest in its own class.

    Args:
        grammars: of type 2 or 3, by the name of their class.
        samples: texts, lists of symbols or lattices. One that its own class's grammar rejects is left out.
        scale: multiplies the log totals. Below 1, samples that are already right still count.
        margin: by how much the true class should lead, after scaling.
        freedom: the standard deviation of the prior on the change in each log weight.
        rounds: the most steps that the optimiser takes.
    """
    listed, names = list(samples), [str(label) for label in labels]
    index = {str(name): number for number, name in enumerate(grammars)}
    regimen = Regimen(scale, margin, freedom, rounds)
    if len(listed) != len(names) or not listed:
        raise InputError(f"each sample needs a label, but there are {len(listed)} and {len(names)}")
    if unknown := [name for name in names if name not in index]:
        raise InputError(f"no grammar is given for the class `{unknown[0]}`")
    for name, grammar in grammars.items():
        is_usable = isinstance(grammar, Grammar) and grammar.kind == "string" and grammar.chomsky_type >= 2
        if not is_usable or grammar.as_written is not grammar:
            raise InputError(
                f"the class `{name}` needs a string Grammar of type 2 or 3 that can have weights"
            )
    classes = [rule_weights(grammar, listed) for grammar in grammars.values()]
    found = trained(classes, np.array([index[name] for name in names]), regimen)
    remark = f"Its weights were trained to tell {len(classes)} classes apart, on {len(listed):,} samples."
    return {
        name: presentable(one.grammar(weights), f"{grammars[name].comment}\n{remark}".strip())
        for name, one, weights in zip(grammars, classes, found, strict=True)
    }
