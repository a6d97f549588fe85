"""Learning a grammar in Chomsky normal form: start with every rule at a random weight, and re-estimate.

Inside-outside finds only a local optimum, so several starts compete. A full grammar is slow to parse with, so
it learns from the shortest samples, and drops rules as they fade.
"""

from collections import Counter
from itertools import product

import numpy as np

from patrec_base import limits, past_limit
from patrec_base.progress import track
from patrec_syntax.grammar import Grammar
from patrec_syntax.inference.algorithms.weighting.reweighting import Fit, normalised, weights_of
from patrec_syntax.inference.task import String, Task
from patrec_syntax.rules.expressions import Nonterminal, Primitive
from patrec_syntax.rules.rule import Rule

_STARTS = 4
_EDGES = 600_000
"""In the forests of one round, under the full grammar."""
_LONGEST_CHECKED = 80
_FADED = 1e-3
"""Expected uses."""
_UNUSED = 0.2
_RARE = 1e-4


def from_random_starts(task: Task[String], nonterminals: int, rounds: int) -> Grammar:
    """A grammar that derives all the positives. Its start is S."""
    names = [Nonterminal(name) for name in ["S", *(f"N{number}" for number in range(1, nonterminals))]]
    samples = Counter(sorted(filter(None, task.positives), key=lambda string: (len(string), string)))
    if not samples:
        return Grammar([Rule(names[0], [])])
    seen, random = _affordable(samples, nonterminals, rounds, task.effort), np.random.default_rng(task.seed)
    rights = [*product(names, names), *([Primitive(name)] for name in sorted(set().union(*samples)))]
    full = Grammar([Rule(head, right) for head in names for right in rights])
    starts = [normalised(full, random.exponential(size=len(full.rules)) ** 2) for _ in range(_STARTS)]
    best = max(
        (_trained(start, seen, rounds) for start in track(starts, "Re-estimating")), key=lambda fit: fit.logp
    )
    rules = list(_pruned(best, _UNUSED).rules)
    if not _derives(Grammar(rules), samples):
        known = {rule.right for rule in rules if rule.head == "S"}
        anything = [(names[0], names[0]), *(tuple(right) for right in rights if len(right) == 1)]
        rules += [Rule(names[0], right, _RARE) for right in anything if right not in known]
        rules.sort(key=lambda rule: names.index(Nonterminal(rule.head)))
    if empty := task.positives.count(()) / len(task.positives):
        rules = [Rule("Start", [names[0]], 1 - empty), Rule("Start", [], empty), *rules]
    grammar = Grammar(rules)
    return normalised(grammar, weights_of(grammar))


def _affordable(samples: Counter[String], nonterminals: int, rounds: int, effort: float) -> dict[String, int]:
    edges = np.cumsum([float(len(string) * nonterminals) ** 3 / 6 for string in samples])
    if edges[0] * _STARTS * rounds > limits.work:
        raise past_limit(
            f"even the shortest sample is too long for {rounds:,} rounds with {nonterminals} nonterminals; "
            "give fewer of either, or a grammar to start from",
            "work",
        )
    return dict(list(samples.items())[: max(int((edges <= _EDGES * effort).sum()), 1)])


def _trained(grammar: Grammar, samples: dict[String, int], rounds: int) -> Fit:
    fit = Fit.of(grammar, samples)
    for _ in range(rounds):
        following = Fit.of(_pruned(fit, _FADED), samples)
        if following.rejected:
            break
        fit = following
    return fit


def _pruned(fit: Fit, least: float) -> Grammar:
    """The next round's grammar, without the rules used less than `least` times, if that leaves any."""
    improved = fit.improved()
    rules = [rule for rule, uses in zip(improved.rules, fit.counts, strict=True) if uses >= least]
    size = 0
    while size != len(rules):
        size, defined = len(rules), {rule.left[0] for rule in rules}
        reached = {Nonterminal("S"), *(one for rule in rules for one in rule.right if one != rule.left[0])}
        rules = [
            rule
            for rule in rules
            if rule.left[0] in reached and (len(rule.right) == 1 or defined.issuperset(rule.right))
        ]
    return Grammar(rules) if rules and rules[0].head == "S" else improved


def _derives(grammar: Grammar, samples: Counter[String]) -> bool:
    """False too if that would take too long to find out."""
    is_short = max(map(len, samples)) <= _LONGEST_CHECKED
    return is_short and all(map(grammar.parse, track(samples, "Checking", is_patient=True)))
