"""Plain strings take a shorter way than lattices do. It must lead to the same results, to the last bit."""

import math
import pickle
import random
from concurrent.futures import ThreadPoolExecutor

import pytest

import patrec
from patrec_syntax import Grammar, Lattice
from patrec_syntax.inputs.text import Cutter
from patrec_syntax.strings.deterministic.kernel import ACCEPTED, AMBIGUOUS, NO_ROOM, REJECTED, UNWRITTEN
from patrec_syntax.strings.unwritten import PlainArcs
from tests.syntax import naive

pytestmark = pytest.mark.usefixtures("kernels")

EXPRESSIONS = "E -> E + T [0.3] | T [0.7]\nT -> T * F [0.1] | F [0.9]\nF -> ( E ) [0.2] | id [0.8]"


def outcome(grammar, x):
    arcs = grammar.parser.prepare(x, None)
    return grammar.parser.shift_reducer.parse(arcs.terminals)[0] if isinstance(arcs, PlainArcs) else None


def places(tree):
    return [
        (
            leaf.type,
            leaf.value,
            leaf.start_pos,
            leaf.end_pos,
            leaf.line,
            leaf.end_line,
            leaf.column,
            leaf.end_column,
        )
        for leaf in tree.scan_values(lambda _: True)
    ]


def assert_as_its_lattice(grammar, x):
    grammar.parser.shift_reducer.credit = math.inf
    ours = grammar.parse(x)
    theirs = grammar.parse(
        grammar.parser.cutter.lattice(x) if isinstance(x, str) else Lattice.from_symbols(x)
    )
    assert (ours.verdict, ours.logp, ours.symbols) == (theirs.verdict, theirs.logp, theirs.symbols)
    if ours:
        assert ours.best.events.tolist() == theirs.best.events.tolist()
        assert (ours.tree, places(ours.tree), ours.leaves) == (
            theirs.tree,
            places(theirs.tree),
            theirs.leaves,
        )
    assert ours.failure == theirs.failure
    if outcome(grammar, x) == ACCEPTED:
        assert theirs.count() == 1


@pytest.mark.parametrize("make", [naive.plain_grammar, naive.regex_grammar])
def test_random_grammars(make):
    outcomes = []
    for seed in range(60):
        grammar, _ = make(random.Random(seed))
        for string in naive.strings(3):
            assert_as_its_lattice(grammar, string)
            outcomes.append(outcome(grammar, string))
    assert min(map(outcomes.count, (ACCEPTED, REJECTED, AMBIGUOUS))) > 15


@pytest.mark.parametrize(
    "text",
    [
        EXPRESSIONS,
        "E -> T + E [0.3] | T [0.7]\nT -> ( E ) [0.1] | id [0.9]",
        "E -> T R\nR -> + T R [0.6] | ε [0.4]\nT -> ( E ) [0.3] | id [0.7]",
        "S -> ( S ) S [0.45] | ε [0.55]",
        "S -> a A [0.3] | b S [0.6] | ε [0.1]\nA -> a S [0.3] | b A [0.7]",
        'list -> "[" (item ("," item)*)? "]" [0.9]\nitem -> list [0.3] | /[0-9]+/ [0.7] | "null" [1.5]',
    ],
)
def test_deterministic_grammars_need_no_chart(text):
    grammar, rng = Grammar.from_text(text), random.Random(0)
    for symbols in grammar.sample(12, max_length=30):
        spaced = "".join(rng.choice(["", "", " ", "\n", "\t "]) + symbol for symbol in symbols)
        for x in (symbols, "".join(symbols), spaced, symbols[:-1], symbols[::-1]):
            assert_as_its_lattice(grammar, x)
            assert outcome(grammar, x) in (ACCEPTED, REJECTED)


def test_the_quick_cut_is_the_only_one():
    rng, found = random.Random(0), 0
    for _ in range(300):
        names = {"".join(rng.choices("ab<", k=rng.randint(1, 3))) for _ in range(4)}
        text = "".join(rng.choices([*sorted(names), " "], k=4))
        cuts = [[]]
        for piece in text.split():
            cuts = [
                cut + more
                for cut in cuts
                for more in ([[piece]] if piece in names else every_cut(piece, names))
            ]
        symbols = Cutter(names).symbols(text)
        if symbols is not None and names.issuperset(symbols):
            assert cuts == [list(symbols)]
            found += 1
    assert found > 100


def every_cut(piece, names):
    fitting = [name for name in names if piece.startswith(name)]
    return (
        [[name, *rest] for name in fitting for rest in every_cut(piece[len(name) :], names)]
        if piece
        else [[]]
    )


def test_a_long_chain_of_unit_rules_gets_more_room_and_an_endless_one_is_left_to_the_chart():
    chain = "\n".join(f"A{level} -> A{level + 1}" for level in range(20))
    grammar = Grammar.from_text(f"S -> S A0 | ε\n{chain}\nA20 -> a")
    assert_as_its_lattice(grammar, "a" * 50)
    assert outcome(grammar, "a" * 50) == ACCEPTED
    endless = Grammar.from_text("S -> a A | b B d\nA -> B A c | e\nB -> ε")
    assert_as_its_lattice(endless, "ad")
    assert outcome(endless, "ad") == NO_ROOM


def test_the_chart_takes_over_while_the_table_is_too_dear():
    grammar = Grammar.from_text(EXPRESSIONS)
    grammar.parser.shift_reducer.credit = -math.inf
    assert outcome(grammar, "id+id") == UNWRITTEN
    assert grammar.parse("id+id").symbols == ["id", "+", "id"]


def test_a_result_survives_pickling_and_a_change_to_its_input():
    symbols = ["id", "+", "id"]
    parse = Grammar.from_text(EXPRESSIONS).parse(symbols)
    symbols.clear()
    copy = pickle.loads(pickle.dumps(parse))
    assert (copy.symbols, copy.tree, copy.count()) == (["id", "+", "id"], parse.tree, 1)


def test_a_pickled_result_does_not_grow_with_other_inputs():
    grammar = Grammar.from_text(EXPRESSIONS)
    parse = grammar.parse("id")
    size = len(pickle.dumps(parse))
    grammar.parse(["(", "id", "+", "id", ")", "*", "id"])
    assert len(pickle.dumps(parse)) == size
    assert pickle.loads(pickle.dumps(parse)).grammar.parse("(id+id)*id")


def test_threads_share_one_table():
    alone = patrec.grammar("arithmetic")
    strings, shared = alone.sample(100, max_length=30), Grammar(alone.rules)
    with ThreadPoolExecutor(4) as pool:
        trees = list(pool.map(lambda string: shared.parse(string).tree, strings))
    assert trees == [alone.parse(string).tree for string in strings]
