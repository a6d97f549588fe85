"""Taking the first of some sets of rules that parts the positive samples from the negative ones."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from patrec_base import InputError, limits
from patrec_syntax.grammar import Grammar
from patrec_syntax.graphs.flat import flatten
from patrec_syntax.graphs.text import graph_text
from patrec_syntax.inference.algorithms.graph_rules.background import TREEWIDTH, smoothed
from patrec_syntax.inference.algorithms.graph_rules.extraction import Extraction
from patrec_syntax.inference.task import Task
from patrec_syntax.inputs.labels import likeliest
from patrec_syntax.regular.writing import rounded
from patrec_syntax.rules.expressions import Hyperedge, Nonterminal, Primitive
from patrec_syntax.rules.rule import Rule

_DENSEST_CHECKED = 5
_CONTEXTS = (
    "the number of their nodes",
    "the labels of their nodes",
    "the labels of their nodes and the edges above",
)


def first_consistent(task: Task[Any], extractions: Iterable[Extraction]) -> Grammar:
    """The last resort is a list of the samples. Raises `InputError` if even that accepts a negative one."""
    for rules, how in _candidates(task, extractions):
        # Without weights, a parse stops at the first derivation.
        plain = Grammar([Rule(rule.left, rule.right, nodes=rule.nodes) for rule in rules], kind="graph")
        # A search that runs out tells against general rules, but shows no conflict with the list.
        faulty = ("accepted", "undecided") if how else ("accepted",)
        fault = next((graph for graph in task.negatives if plain.parse(graph).verdict in faulty), None)
        if fault is None and (not how or _finds_samples(plain, task.positives)):
            break
    else:
        raise InputError(
            f"conflict: `{graph_text(fault):.200}` is a negative sample, and the same as a positive one"
        )
    count = len(task.positives)
    comment = f"Learned from {count} graph{'s' * (count != 1)} {how or 'by listing them'}."
    if task.smooth:
        rules = smoothed(rules, task.positives + task.negatives)
        comment += f"\nAny0 derives every graph over their labels whose treewidth is at most {TREEWIDTH}."
    return Grammar(rules, kind="graph", comment=comment)


def _candidates(task: Task[Any], extractions: Iterable[Extraction]) -> Iterator[tuple[list[Rule], str]]:
    for extraction in extractions:
        yield (
            extraction.rules(),
            f"by tree decomposition.\nNonterminals go by {_CONTEXTS[extraction.scheme.context]}",
        )
    yield _listed(task.positives), ""


def _finds_samples(grammar: Grammar, graphs: Sequence[Any]) -> bool:
    """The rules derive each sample, but for a dense one the parser may not find out how."""
    densest = sorted(graphs, key=lambda graph: (len(graph) - graph.size(), -len(graph)))[:_DENSEST_CHECKED]
    return all(grammar.parse(graph, budget=limits.budget // 2) for graph in densest)


def _listed(graphs: Sequence[Any]) -> list[Rule]:
    rights: Counter[tuple[Hyperedge, ...]] = Counter()
    node = Nonterminal("Node")
    for flat in map(flatten, graphs):
        on = [(Primitive(likeliest(label)), ends) for ends, label in zip(flat.ends, flat.labels, strict=True)]
        lone = sorted(set(range(len(flat.nodes))).difference(*flat.ends))
        parts = [*on, *((node, (number,)) for number in lone)]
        rights[tuple(Hyperedge(symbol, tuple(f"n{end}" for end in ends)) for symbol, ends in parts)] += 1
    rules = [
        Rule(Nonterminal("Graph"), right, rounded(count / len(graphs))) for right, count in rights.items()
    ]
    return rules + [Rule(node, [], nodes="a")] * any(part.label == node for right in rights for part in right)
