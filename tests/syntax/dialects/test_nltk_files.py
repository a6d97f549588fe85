import math
import random

import nltk
import pytest

from patrec_syntax import Grammar, GrammarError, Nonterminal

ENGLISH = r"""
# A comment, which a backslash does not continue \
% start S
VP -> V NP | VP PP
S -> NP VP
NP -> Det N | NP PP | \
      'I' | "New York"
PP -> P NP
Det -> 'a' | "the" |
N -> 'man' | 'telescope' | "man's" | '#'
V -> 'saw'
P -> 'with'
S/NP^<VP>-2 -> Undefined
"""
PIECES = ["S", "A", "A/b^<c>-", "é", "'a'", '"b c"', '"\'"', "|", "|", "\\\n", "\nA ->", "\n# c\nS ->"]
FAULTS = ["->", "'", "#", "$", "\n%start A\n", "\n%start\n", "\n%begin A\n", "\n|", "\nS->A", "[1e-3]"]
SHARES = ["[1]", "[1.0]", "[0]", "[.5]", "[0.5]", "[0.5]", "[0.495]", "[2]", "[0.5.]", ""]


def productions(grammar):
    def theirs(symbol):
        return nltk.Nonterminal(symbol.name) if isinstance(symbol, Nonterminal) else symbol.name

    return [(theirs(rule.left[0]), tuple(map(theirs, rule.right)), rule.weight) for rule in grammar.rules]


def assert_read_alike(load, text, suffix, reader):
    """Give whether the text is a grammar."""
    try:
        expected = reader.fromstring(text)
    except ValueError:
        with pytest.raises(GrammarError) as caught:
            load(text, suffix)
        assert caught.value.line
        return False
    listed = [(one.lhs(), one.rhs(), getattr(one, "prob", lambda: 1)()) for one in expected.productions()]
    if any(left == expected.start() for left, _, _ in listed):
        grammar = load(text, suffix)
        assert productions(grammar) == [one for one in listed if one[2]]
        assert grammar.start == expected.start().symbol()
        assert Grammar.from_text(grammar.to_text()) == grammar
    return True


def test_random_files_are_read_as_nltk_reads_them(load):
    rng, loaded = random.Random(0), 0
    for _ in range(400):
        pieces = rng.choices(PIECES * 6 + FAULTS, k=rng.randrange(8))
        text = "S ->" + "".join(rng.choice([" ", " ", "\t", ""]) + piece for piece in pieces) + "\n"
        loaded += assert_read_alike(load, text, ".cfg", nltk.CFG)
    assert 150 < loaded < 380


def test_random_probabilities_are_read_as_nltk_reads_them(load):
    rng, loaded = random.Random(0), 0
    for _ in range(300):
        options = [f"{rng.choice(PIECES[:6])} {rng.choice(SHARES)}" for _ in range(rng.randint(1, 3))]
        loaded += assert_read_alike(load, "S -> " + " | ".join(options), ".pcfg", nltk.PCFG)
    assert 30 < loaded < 270


@pytest.mark.parametrize(
    "sentence", ["I saw a man with a telescope with the # with man's", "I saw", "Isaw a man"]
)
def test_counts_are_those_of_nltk(load, sentence):
    try:
        expected = len(list(nltk.ChartParser(nltk.CFG.fromstring(ENGLISH)).parse(sentence.split())))
    except ValueError:  # NLTK's answer to a word that it does not know.
        expected = 0
    assert load(ENGLISH, ".CFG").parse(sentence).count() == expected


def test_the_best_tree_is_as_likely_as_nltk_finds_it(load):
    text = "S -> S S [0.3] | 'a' [0.6] | 'a' 'a' [0.1] | 'b' [0]"
    (tree,) = nltk.ViterbiParser(nltk.PCFG.fromstring(text)).parse(["a"] * 5)
    grammar = load(text, ".pcfg")
    assert grammar.parse("a a a a a").logp == pytest.approx(math.log(tree.prob()))
    assert not grammar.parse("b")


def test_an_empty_word_matches_no_text(load):
    grammar = load("S -> 'a' '' | 'b'", ".cfg")
    assert [bool(grammar.parse(text)) for text in "ab"] == [False, True]


def test_rules_and_names_know_their_places(load):
    grammar = load("S -> 'a' | \\\n   'b'  Missing | 'c'\n", ".cfg")
    places = [(rule.place.line, rule.place.column, rule.place.length) for rule in grammar.rules]
    assert places == [(1, 6, 3), (2, 4, 12), (2, 19, 3)]
    (warning,) = [found for found in grammar.check() if found.code == "undefined-name"]
    assert (warning.severity, warning.place.line, warning.place.column) == ("warning", 2, 9)


@pytest.mark.parametrize(
    ("text", "place", "words"),
    [
        ("S -> 'a' \\\n  'b' # why", (2, 7), "line of its own"),
        ("S->'a'", (1, 4), "space before the arrow"),
        ("S -> 'a'\n  | 'b'", (2, 3), "backslash"),
        ("S -> 'a' [0.5] | 'b'", (1, 1), "sum to 0.5"),
        ("%start Sentense\nSentence -> 'a'", (1, 8), "did you mean `Sentence`"),
    ],
)
def test_errors_are_located(load, text, place, words):
    with pytest.raises(GrammarError, match=words) as caught:
        load(text, ".cfg")
    assert (caught.value.line, caught.value.column) == place
