"""RPNI, EDSM and k-tails, against naive twins and on automata that are known."""

import itertools
import random

import numpy as np
import pytest

from patrec_base import InputError, LimitError, kernel_mode
from patrec_syntax import Grammar, OutOfBudget, infer
from patrec_syntax.inference.algorithms.merging import folding as moves
from patrec_syntax.inference.algorithms.merging.folding import CHILDREN, CONFLICT, Folding
from patrec_syntax.inference.algorithms.merging.prefix_tree import PrefixTree
from patrec_syntax.inference.algorithms.merging.quotient import sample_tree
from patrec_syntax.inference.algorithms.merging.search import Search
from patrec_syntax.inference.task import Task

METHODS = ["rpni", "edsm", "k-tails"]


def all_strings(alphabet, longest):
    return ["".join(one) for size in range(longest + 1) for one in itertools.product(alphabet, repeat=size)]


def random_strings(draw, count, alphabet="ab", longest=7):
    return sorted({"".join(draw.choices(alphabet, k=draw.randint(0, longest))) for _ in range(count)})


def random_acceptor(draw, states, alphabet):
    table = [{symbol: draw.randrange(states) for symbol in alphabet} for _ in range(states)]

    def accepts(string):
        state = 0
        for symbol in string:
            state = table[state][symbol]
        return state % 2 == 0

    return accepts


def split(strings, accepts):
    return [one for one in strings if accepts(one)], [one for one in strings if not accepts(one)]


def language(grammar, strings):
    return [string for string in strings if grammar.parse(string)]


def prefixes(strings):
    found = {string[:end] for string in strings for end in range(len(string) + 1)}
    return sorted(found, key=lambda prefix: (len(prefix), prefix))


def test_the_prefix_tree_has_each_prefix_once_and_in_order():
    strings = random_strings(random.Random(0), 30, "abc") * 2
    tree, names = PrefixTree.of(strings, "abc"), [""]
    for parent, symbol in zip(tree.parent[1:], tree.symbol[1:], strict=True):
        names.append(names[parent] + "abc"[symbol])
    assert names == prefixes(strings)
    assert [names[node] for node in tree.ends] == strings
    assert tree.visits.tolist() == [sum(one.startswith(name) for one in strings) for name in names]
    assert [{len(name) for name in names[level]} for level in tree.levels] == [{size} for size in range(1, 8)]


def closure(nodes, joined):
    """Each prefix's block, once some pairs are joined and so are like children of joined prefixes."""
    block, pending = {node: node for node in nodes}, list(joined)
    while pending:
        kept, gone = (block[node] for node in pending.pop())
        block = {node: kept if own == gone else own for node, own in block.items()}
        first = {}
        for node in nodes[1:]:
            other = first.setdefault((block[node[:-1]], node[-1]), node)
            if block[other] != block[node] and not pending:
                pending.append((other, node))
    return block


@pytest.mark.parametrize("seed", range(30))
def test_a_fold_counts_the_labels_that_meet_and_can_be_undone(seed):
    draw = random.Random(seed)
    strings = sorted({"a", "b", *random_strings(draw, 10)})
    labels = [2 + (draw.random() < 0.9) for _ in strings]
    folding = Folding.of(PrefixTree.of(strings, "ab"), np.array(labels), np.ones(100))
    before, root = folding.cells.copy(), folding.stride
    block, met = closure(prefixes(strings), [("", "ab"[seed % 2])]), {}
    for string, label in zip(strings, labels, strict=True):
        met.setdefault(block[string], []).append(label)
    conflicts = any(len(set(own)) > 1 for own in met.values())
    viewed = folding._replace(
        cells=folding.cells.data, journal=folding.journal.data, stack=folding.stack.data
    )
    evidence, _ = moves.trial(viewed, root + CHILDREN + seed % 2, root)
    assert evidence == (CONFLICT if conflicts else sum(sum(own[1:]) for own in met.values()))
    assert (folding.cells == before).all()


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("seed", range(4))
def test_the_grammar_fits_any_labels(method, seed, kernels):
    draw = random.Random(seed)
    strings = random_strings(draw, 30, "abc"[: seed % 3 + 1])
    draw.shuffle(strings)
    positives, negatives = strings[::2], strings[1::2]
    grammar = infer(positives, negatives, method=method, effort=0.1)
    assert language(grammar, positives + negatives) == positives
    assert grammar.chomsky_type == 3
    assert Grammar.from_text(grammar.to_text()) == grammar


@pytest.mark.parametrize("method", ["rpni", "edsm"])
@pytest.mark.parametrize("seed", range(4))
def test_a_complete_sample_gives_the_automaton_away(method, seed):
    draw = random.Random(seed)
    accepts = random_acceptor(draw, 5, "ab")
    grammar = infer(*split(all_strings("ab", 9), accepts), method=method)
    longer = random_strings(draw, 100, longest=40)
    assert language(grammar, longer) == split(longer, accepts)[0]


def test_search_learns_from_a_sample_too_sparse_for_rpni():
    draw = random.Random(3)
    accepts = random_acceptor(draw, 30, "ab")
    strings = draw.sample(all_strings("ab", 13), 1000)
    train, test = split(strings[:700], accepts), strings[700:]

    def accuracy(method):
        grammar = infer(*train, method=method, effort=0.05)
        return np.mean([bool(grammar.parse(string)) == accepts(string) for string in test])

    assert accuracy("edsm") > 0.98 > 0.8 > accuracy("rpni")


def test_search_is_the_same_compiled_and_not():
    draw = random.Random(1)
    train, texts = split(random_strings(draw, 60), random_acceptor(draw, 6, "ab")), set()
    for mode in "python", "compiled":
        with kernel_mode(mode):
            texts.add(infer(*train, method="edsm", effort=0.3).to_text())
    assert len(texts) == 1


def test_search_stops_at_a_hard_cap():
    strings = [tuple(one) for one in random_strings(random.Random(0), 100)]
    tree = sample_tree(Task(tuple(strings[::2]), tuple(strings[1::2])))
    with pytest.raises(OutOfBudget):
        list(Search(tree, 0, 1.0, most_steps=100).rounds())
    search = Search(tree, 0, 100.0, most_steps=1e6)
    list(search.rounds())
    assert search.found
    assert search.steps < 1.1e6


@pytest.mark.parametrize("k", range(5))
def test_k_tails_is_the_textbook_automaton(k):
    samples = random_strings(random.Random(k), 12, longest=6)

    def tails(prefix):
        return frozenset(
            one[len(prefix) :] for one in samples if one.startswith(prefix) and len(one) - len(prefix) <= k
        )

    arcs = {(tails(prefix[:-1]), prefix[-1], tails(prefix)) for prefix in prefixes(samples)[1:]}

    def accepts(string):
        states = {tails("")}
        for symbol in string:
            states = {target for source, read, target in arcs if source in states and read == symbol}
        return any("" in state for state in states)

    strings = all_strings("ab", 7)
    assert language(infer(samples, method="k-tails", k=k), strings) == split(strings, accepts)[0]


def test_k_tails_takes_the_least_k_that_rejects_the_negatives():
    positives, negatives = ["a" * 9 + "b"], ["a" * 5 + "b"]
    assert "k=6" in infer(positives, negatives, method="k-tails").comment
    with pytest.raises(InputError, match="accepts a negative"):
        infer(positives, negatives, method="k-tails", k=5)
    with pytest.raises(InputError, match="whole number"):
        infer(positives, method="k-tails", k=-1)


@pytest.mark.parametrize("method", METHODS)
def test_the_empty_string(method):
    assert language(infer(["", "aa"], ["a"], method=method), ["", "a", "aa"]) == ["", "aa"]
    assert language(infer(["a"], [""], method=method), ["", "a"]) == ["a"]
    assert language(infer([""], method=method), ["", "a"]) == [""]


@pytest.mark.parametrize("method", METHODS)
def test_strings_of_3000_symbols(method):
    draw = random.Random(0)
    strings = ["".join(draw.choices("ab", k=3000)) for _ in range(4)]
    assert language(infer(strings[:2], strings[2:], method=method), strings) == strings[:2]


@pytest.mark.parametrize("method", METHODS)
def test_words_weights_and_smoothing(method):
    positives, negatives = [["go", "on"]] * 3 + [["go", "$"]], [["go"], ["on"], ["$"], [], ["stop"]]
    grammar = infer(positives, negatives, method=method)
    assert grammar.parse(["go", "on"]).logp - grammar.parse(["go", "$"]).logp == pytest.approx(
        np.log(3), abs=1e-3
    )
    assert infer(positives, negatives, method=method, smooth=True).parse(["stop", "stop"]).logp > -np.inf


def test_a_table_too_large_is_refused():
    words = [str(number) for number in range(11_000)]
    with pytest.raises(LimitError, match="limit"):
        infer([[word] for word in words], method="rpni")


def test_labels_that_tell_little_get_little_search():
    strings = [tuple(one) for one in all_strings("ab", 10)]
    search = Search(sample_tree(Task(tuple(strings[1:]), ((),))), 0, 1.0)
    list(search.rounds())
    assert len(search.best) == 2
    assert search.steps < 2e6
