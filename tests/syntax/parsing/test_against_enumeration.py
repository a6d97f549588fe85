"""Random weighted grammars on strings, lattices and repairs, compiled and not, against the naive twin."""

import math
import random

import lark
import pytest
from pytest import approx  # noqa: PT013

from patrec_syntax import Edits, Grammar
from tests.syntax import naive

pytestmark = pytest.mark.usefixtures("kernels")


def log(value):
    return math.log(value) if value else -math.inf


def leaves(tree):
    return list(tree.scan_values(lambda _: True))


@pytest.mark.parametrize("make", [naive.plain_grammar, naive.regex_grammar])
@pytest.mark.parametrize("seed", range(40))
def test_strings(make, seed):
    grammar, twin = make(random.Random(seed))
    for string in naive.strings(3) + random.Random(seed).sample(naive.strings(4), 3):
        parse = grammar.parse(string)
        assert bool(parse) == bool(twin.count(string))
        assert parse.logp == approx(twin.best(string))
        assert parse.count() == twin.count(string)
        assert parse.total() == approx(log(twin.total(string)))
        derivations = parse.derivations(naive.K)
        assert [derivation.logp for derivation in derivations] == approx(twin.top(string))
        assert len({derivation.tree for derivation in derivations}) == len(derivations)
        for derivation in derivations:
            assert twin.weigh(derivation.tree) == approx(derivation.logp)
            assert (
                leaves(derivation.tree)
                == derivation.symbols
                == list(derivation.steps[-1].form)
                == list(string)
            )


@pytest.mark.parametrize("make", [naive.plain_grammar, naive.regex_grammar])
@pytest.mark.parametrize("seed", range(60))
def test_lattices(make, seed):
    rng = random.Random(seed)
    grammar, twin = make(rng)
    for _ in range(4):
        lattice, arcs = naive.random_lattice(rng, rng.randint(1, 4))
        spelled = [(string, score) for string, score in naive.spelled(arcs) if twin.count(string)]
        scores = sorted((score + top for string, score in spelled for top in twin.top(string)), reverse=True)
        readings = dict(
            sorted(((string, score + twin.best(string)) for string, score in spelled), key=lambda r: r[1])
        )
        parse = grammar.parse(lattice)
        assert parse.logp == approx(max(scores, default=-math.inf))
        assert parse.count() == sum(twin.count(string) for string, _ in spelled)
        assert parse.total() == approx(
            log(sum(math.exp(score) * twin.total(string) for string, score in spelled))
        )
        assert [derivation.logp for derivation in parse.derivations(naive.K)] == approx(scores[: naive.K])
        found = parse.readings(100)
        assert {"".join(reading.symbols): reading.logp for reading in found} == approx(readings)
        assert [reading.logp for reading in found] == approx(sorted(readings.values(), reverse=True))
        with_b = [score for string, score in readings.items() if string.endswith("b")]
        filtered = grammar.parse(lattice, where=lambda symbols: symbols[-1:] == ["b"])
        assert filtered.logp == approx(max(with_b, default=-math.inf))
        assert filtered.verdict == ("accepted" if with_b else "rejected")


@pytest.mark.parametrize("seed", range(60))
def test_repairs(seed):
    rng = random.Random(seed)
    grammar, twin = naive.plain_grammar(rng)
    insert = {symbol: rng.choice([0.7, 1, 3, math.inf]) for symbol in "ab"}
    delete = {symbol: rng.choice([0, 1, 4, math.inf]) for symbol in "ab?"}
    substitute = {(seen, meant): rng.choice([0.2, 1, 5]) for seen in "ab?" for meant in "ab"}
    language = [string for string in naive.strings(5) if twin.count(string)]
    for _ in range(3):
        lattice, arcs = naive.random_lattice(rng, rng.randint(1, 3))

        def score(meant, arcs=arcs):
            costs = insert.get, delete.get, lambda *pair: substitute[pair]
            return twin.best(meant) + max(
                own - naive.distance(seen, meant, *costs) for seen, own in naive.spelled(arcs)
            )

        parse = grammar.parse(lattice, edits=Edits(insert, delete, substitute))
        expected = sorted(filter(math.isfinite, map(score, language)), reverse=True)[:4]
        found = parse.readings(4)
        # The twin sees only short strings, so the parser may do better with a longer one.
        assert len(found) >= len(expected)
        assert all(reading.logp >= bound - 1e-9 for reading, bound in zip(found, expected, strict=False))
        for reading in found:
            paid = sum(edit.cost for edit in reading.edits)
            assert reading.logp == approx(twin.weigh(reading.tree) + lattice.logps[reading.path].sum() - paid)
            assert len(reading.symbols) > 6 or reading.logp == approx(score("".join(reading.symbols)))


@pytest.mark.parametrize("seed", range(30))
def test_closed_patterns(seed):
    rng = random.Random(seed)
    opened, twin = naive.plain_grammar(rng)
    lattice, arcs = naive.random_lattice(rng, rng.randint(1, 4))
    turns = [path[at:] + path[:at] for path in naive.paths(arcs) for at in range(len(path))]
    spelled = [("".join(arc[2] or "" for arc in turn), sum(arc[3] for arc in turn)) for turn in turns]
    parse = Grammar(opened.rules, closed=True).parse(lattice)
    assert parse.logp == approx(max(score + twin.best(string) for string, score in spelled))
    assert parse.count() == sum(twin.count(string) for string, _ in spelled)


@pytest.mark.parametrize("seed", range(25))
def test_acceptance_agrees_with_lark(seed):
    grammar, twin = naive.plain_grammar(random.Random(seed))
    spell = {"a": '"a"', "b": '"b"', "S": "start", "A": "x", "B": "y"}
    options = {
        left: [" ".join(map(spell.get, right)) for own, right in twin.rules if own == left] for left in "SAB"
    }
    peer = lark.Lark(
        "\n".join(f"{spell[left]}: {' | '.join(own)}" for left, own in options.items()), ambiguity="forest"
    )
    for string in naive.strings(5):
        try:
            accepted = peer.parse(string) is not None
        except lark.UnexpectedInput:
            accepted = False
        assert bool(grammar.parse(string)) == accepted


@pytest.mark.parametrize("seed", range(25))
def test_a_rejection_names_the_longest_prefix_that_could_go_on(seed):
    rng = random.Random(seed)
    grammar, _ = naive.plain_grammar(rng)
    only_insertions = Edits(delete=math.inf, substitute=math.inf)
    for string in rng.sample(naive.strings(4), 6):
        failure = grammar.parse(string).failure
        if failure is None or failure.position is None:
            continue
        prefix = string[: failure.position]
        assert failure.found == (string[failure.position :][:1] or None)
        assert failure.found not in failure.expected
        assert failure.could_end == bool(grammar.parse(prefix))
        for symbol in naive.ALPHABET:
            start = list(prefix + symbol)
            longer = grammar.parse(
                start, only_insertions, lambda s, start=start: s[: len(start)] == start, 20_000
            )
            assert longer.verdict == "undecided" or bool(longer) == (symbol in failure.expected)
