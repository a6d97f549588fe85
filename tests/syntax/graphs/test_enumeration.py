"""The parser against enumeration: list every small derivation, and every way to lay it over the input."""

import math
import random
from collections import Counter
from itertools import permutations

import networkx as nx
import pytest

from patrec_syntax import Grammar, GrammarError, Rule
from patrec_syntax.rules.expressions import Hyperedge, Nonterminal, Primitive

NODES, ATOMS, STEPS = 4, 4, 11

# Right sides that the parser treats specially, to be mixed with random ones. X is the left side.
SPECIAL = {
    0: ["X X", "X Y1:m", "X e:mn"],
    1: ["X:a X:a", "X:a e:am X:m", "Y1:a X:a", "X:a Y2:am", "e:am X:m", "Y1:a"],
    2: ["X:am X:mb", "X:ab X:ab", "X:am p:m X:mb", "X:am e:mn X:nb", "Y2:ab X:ab", "Y2:am X:mb",
        "Y2:ab", "Y2:am Y2:mb", "Y2:ab Y2:ab", "X:ma X:bm", "X:ba"],
    3: ["X:amc X:mbc", "X:abc X:abc", "X:abm e:mc"],
}  # fmt: skip
RANKS = {"S": 0, "A": 1, "B": 2, "C": 2, "D": 3}


def random_right(chance, head):
    rank = RANKS[head]
    if chance.random() < 0.5:
        for name, _, nodes in (part.partition(":") for part in chance.choice(SPECIAL[rank]).split()):
            name = {"X": head, "Y1": "A", "Y2": chance.choice("BC")}.get(name, name)
            yield Hyperedge((Nonterminal if name in RANKS else Primitive)(name), tuple(nodes))
        return
    nodes = "abc"[:rank] + "mnk"[: chance.choice([0, 1, 1, 2] if rank else [1, 2, 2, 3])]
    for _ in range(chance.choice([0, 1, 1, 1, 2, 2, 3])):
        name = chance.choice("eeeefpABBCD")
        if name not in RANKS:
            yield Hyperedge(Primitive(name), tuple(chance.choices(nodes, k=1 if name == "p" else 2)))
        elif RANKS[name] <= len(nodes):
            yield Hyperedge(Nonterminal(name), tuple(chance.sample(nodes, RANKS[name])))


def random_grammar(chance):
    weights = chance.choice([[1], [0.2, 0.5, 0.9], [0.3, 0.7, 1.5]])
    first = chance.choice("ABBD")
    rights = [("S", (Hyperedge(Nonterminal(first), tuple("xyz"[: RANKS[first]])),))]
    rights += [(head, (Hyperedge(Primitive(chance.choice("ef")), ("a", "b")),)) for head in "BC"]
    rights += [("A", chance.choice([(), (Hyperedge(Primitive("p"), ("a",)),)]))]
    rights += [("D", (Hyperedge(Primitive("e"), ("a", "b")), Hyperedge(Primitive("e"), ("b", "c"))))]
    rights += [(head, tuple(random_right(chance, head))) for head in chance.choices("SAABBBCD", k=5)]
    distinct = {}
    for head, right in rights:
        names = list(dict.fromkeys([*"abc"[: RANKS[head]], *(node for part in right for node in part.nodes)]))
        distinct[head, tuple((part.label, tuple(map(names.index, part.nodes))) for part in right)] = right
    rules = [
        Rule(Nonterminal(head), right, chance.choice(weights), nodes="abc"[: RANKS[head]])
        for (head, _), right in distinct.items()
    ]
    return Grammar(rules, kind="graph")


def derivations(grammar):
    """The node count, primitives and log weight of each small derivation, and whether any was cut short."""
    found, is_cut, stack = [], False, [([("S", ())], 0, [], 0.0, 0)]
    while stack:
        pending, size, atoms, logp, steps = stack.pop()
        if (
            size > NODES
            or len(atoms) + sum(RANKS[name] > 1 for name, _ in pending) > ATOMS + 2
            or len(atoms) > ATOMS
        ):
            continue
        if not pending:
            found.append((size, atoms, logp))
        elif steps + len(pending) > STEPS:
            is_cut = True
        else:
            (name, nodes), *rest = pending
            for rule in (rule for rule in grammar.rules if rule.head == name):
                new = dict.fromkeys(
                    node for part in rule.right for node in part.nodes if node not in rule.nodes
                )
                at = dict(zip([*rule.nodes, *new], [*nodes, *range(size, size + len(new))], strict=True))
                right = [(part.label.name, tuple(at[node] for node in part.nodes)) for part in rule.right]
                more = (
                    [part for part in right if part[0] in RANKS],
                    [part for part in right if part[0] not in RANKS],
                )
                stack.append(
                    (
                        more[0] + rest,
                        size + len(new),
                        atoms + more[1],
                        logp + math.log(rule.weight),
                        steps + 1,
                    )
                )
    return found, is_cut


def shape(atoms, directed, order=range(NODES)):
    return tuple(
        sorted(
            (name, (tuple if directed else lambda ends: tuple(sorted(ends)))(order[node] for node in ends))
            for name, ends in atoms
        )
    )


def language(found, directed):
    """For each graph on the nodes 0, 1, 2..., the log weight of each of its derivations."""
    logps = {}
    for size, atoms, logp in found:
        for order in permutations(range(size)):
            key = shape(atoms, directed, order)
            exchanges = math.prod(map(math.factorial, Counter(key).values()))
            logps.setdefault((size, key), []).extend([logp] * exchanges)
    return {key: own for key, own in logps.items() if is_graph(key[1])}


def is_graph(atoms):
    labelled = [ends for _, ends in atoms if len(ends) == 1]
    return len(set(labelled)) == len(labelled)


def graph_of(size, atoms, directed):
    graph = nx.empty_graph(size, nx.MultiDiGraph if directed else nx.MultiGraph)
    for name, ends in atoms:
        (graph.add_node if len(ends) == 1 else graph.add_edge)(*ends, label=name)
    return graph


def near(chance, size, atoms):
    if not size:
        return 1, ()
    changed = list(atoms)
    if changed and chance.random() < 0.8:
        changed.pop(chance.randrange(len(changed)))
    if len(changed) < ATOMS and chance.random() < 0.8:
        changed.append((chance.choice("ef"), (chance.randrange(size), chance.randrange(size))))
    return size, changed


def cases(seed):
    chance = random.Random(seed)
    try:
        grammar = random_grammar(chance)
    except GrammarError:
        return
    found, is_cut = derivations(grammar)
    if len(found) > 1500 or can_shrink(grammar):
        is_cut = True
    for directed in (True, False):
        known = language(chance.sample(found, min(len(found), 1500)), directed)
        members = chance.sample(sorted(known), min(len(known), 6))
        for size, atoms in members + [near(chance, *member) for member in members]:
            yield (
                grammar,
                graph_of(size, atoms, directed),
                known.get((size, shape(atoms, directed)), []),
                is_cut,
            )


def can_shrink(grammar):
    """Whether B, C or D may derive no primitive, which `derivations` does not allow for."""
    return any(
        RANKS[rule.head] > 1 and all(part.label.name in "AS" for part in rule.right) for rule in grammar.rules
    )


@pytest.mark.parametrize("seed", range(60))
def test_verdict_best_count_and_total(seed):
    for grammar, graph, logps, is_cut in cases(seed):
        parse = grammar.parse(graph)
        assert parse.verdict != "undecided"
        assert parse.logp >= max(logps, default=-math.inf) - 1e-9
        assert parse.count() >= len(logps)
        if parse:
            # The forest is built from the rules as written, and the best derivation under a canonical order.
            forest = grammar.engine.forest(parse.best.arcs)
            assert parse.logp == pytest.approx(forest.best_score[forest.goal])
            for derivation in parse.derivations(3):
                assert_derives(derivation, graph)
        else:
            assert parse.failure.reason
        if not is_cut:
            assert parse.count() == len(logps)
            assert math.exp(parse.total()) == pytest.approx(sum(map(math.exp, logps)))
            assert [one.logp for one in parse.derivations(5)] == pytest.approx(sorted(logps)[:-6:-1])


def assert_derives(derivation, graph):
    """Each rule's right side is on the nodes of its children, and each node and label is made just once."""
    made, logp = [], 0.0
    for subtree in derivation.tree.iter_subtrees():
        application = subtree.meta.application
        rule, names = application.rule, application.names
        made += [node for name, node in names.items() if name not in rule.nodes]
        logp += math.log(rule.weight)
        for part, child in zip(rule.right, subtree.children, strict=True):
            wanted = [names[node] for node in part.nodes]
            if isinstance(part.label, Nonterminal):
                inner = child.meta.application
                assert (inner.rule.head, [inner.names[node] for node in inner.rule.nodes]) == (
                    part.label.name,
                    wanted,
                )
            elif len(wanted) == 1:
                assert graph.nodes[wanted[0]]["label"] == part.label.name == child
            else:
                assert graph.edges[(*wanted, child.key[2])]["label"] == part.label.name == child
    assert sorted(made) == sorted(graph)
    assert sorted(derivation.applications[0].edges) == sorted(graph.edges)
    assert derivation.logp == pytest.approx(logp)


@pytest.mark.parametrize("seed", range(100, 125))
def test_samples_parse_and_keep_their_best_weight(seed):
    """These graphs are too large to enumerate, so the rules as written check the canonical order."""
    try:
        grammar = random_grammar(random.Random(seed))
    except GrammarError:
        return
    for graph in grammar.sample(4, seed, max_length=14):
        for either in (graph, nx.MultiGraph(list(graph.edges(data=True)))):
            either.add_nodes_from(graph.nodes(data=True))
            parse = grammar.parse(either)
            assert_derives(parse.best, either)
            forest = grammar.engine.forest(parse.best.arcs)
            assert parse.logp == pytest.approx(forest.best_score[forest.goal])
