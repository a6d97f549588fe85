"""Each library grammar against an oracle that shares none of its rules."""

import json
import random
import re
import string
from datetime import date, datetime, timedelta
from itertools import product

import pytest
from click.testing import CliRunner
from stdnum import iban, isbn, iso6346, numdb

import patrec
from patrec.cli import cli
from patrec_syntax import Grammar
from patrec_syntax.library import library

TYPES = {"anbn": 2, "anbncn": 1, "brackets": 2, "copy": 1, "powers-of-two": 0, "square": 1}

LEDLEY = """
%closed
S -> Pair Pair | Bottom Pair
Pair -> Side Pair | Pair Side | Arm Right | Left Arm
Left -> Arm c
Right -> c Arm
Bottom -> b Bottom | Bottom b | e
Side -> b Side | Side b | b | d
Arm -> b Arm | Arm b | a
"""


@pytest.fixture
def rng():
    return random.Random(0)


def assert_agrees(name, oracle, texts):
    grammar, expected = patrec.grammar(name), {text: bool(oracle(text)) for text in texts}
    assert set(expected.values()) == {True, False}
    verdicts = {text: "accepted" if valid else "rejected" for text, valid in expected.items()}
    assert {text: grammar.parse(text).verdict for text in verdicts} == verdicts


def strings(alphabet, longest):
    return ["".join(letters) for length in range(longest + 1) for letters in product(alphabet, repeat=length)]


def with_near_misses(texts, alphabet, rng, each=2):
    """Each text, and copies with one character inserted, deleted or replaced."""
    for text in texts:
        yield text
        for _ in range(each):
            at = rng.randrange(len(text))
            new, gone = rng.choice([(1, 0), (0, 1), (1, 1)])
            yield text[:at] + rng.choice(alphabet) * new + text[at + gone :]


def draw(rng, alphabet, length):
    return "".join(rng.choices(alphabet, k=length))


def parses_as(text, formats):
    for layout in formats:
        try:
            yield datetime.strptime(text, layout)
        except ValueError:
            continue


@pytest.mark.parametrize("name", library())
def test_every_file_has_examples_and_checks_without_a_warning(name):
    grammar = patrec.grammar(name)
    assert {example.accepted for example in grammar.examples} == {True, False}
    assert grammar.check() == []
    assert grammar.chomsky_type == TYPES.get(name, grammar.chomsky_type)


@pytest.mark.parametrize(("name", "letters"), [("anbn", "ab"), ("anbncn", "abc"), ("square", "abcd")])
def test_runs_of_one_length(name, letters, rng):
    members = ["".join(letter * n for letter in letters) for n in (1, 2, 3, 4, 5, 6, 25)]
    runs = ["".join(map(str.__mul__, letters, counts)) for counts in product([1, 2], repeat=len(letters))]
    texts = [*strings(letters, 4), *runs, *with_near_misses(members, letters, rng)]
    assert_agrees(name, members.__contains__, texts)


def test_copy():
    assert_agrees("copy", lambda text: re.fullmatch(r"(.+)\1", text), strings("ab", 6))


def test_powers_of_two():
    assert_agrees("powers-of-two", lambda text: len(text) in (2, 4, 8, 16), strings("a", 17))


def test_brackets(rng):
    def balanced(text):
        shorter = re.sub(r"\(\)|\[]|{}", "", text)
        return not text or (shorter != text and balanced(shorter))

    assert_agrees(
        "brackets", balanced, [*strings("()[]", 4), *with_near_misses(["{[()()]{}}[]"], "(){}", rng, 40)]
    )


def test_roman(rng):
    def numeral(number):
        text = "I" * number
        for letter, count, bigger in zip("IVXLCD", [5, 2] * 3, "VXLCDM", strict=True):
            text = text.replace(letter * count, bigger)
        for one, five, ten in ("CDM", "XLC", "IVX"):
            text = text.replace(five + one * 4, one + ten).replace(one * 4, one + five)
        return text

    numerals = [numeral(number) for number in range(1, 4000)]
    texts = [*strings("IVXLCDM", 3), *with_near_misses(rng.sample(numerals, 150), "IVXLCDM", rng)]
    assert_agrees("roman", set(numerals).__contains__, texts)


def test_chromosome_has_the_outlines_of_the_textbook_rules(rng):
    outlines = ["babcbabdacad", "cabdacbad", "ebabcbab", "adedbac"]
    texts = [*strings("acde", 4), *with_near_misses(outlines, "abcde", rng, 25)]
    assert_agrees("chromosome", Grammar.from_text(LEDLEY).parse, texts)


@pytest.mark.parametrize(
    ("outline", "kind"), [("bdbabcbabdbabcba", "submedian"), ("cbabebab", "telocentric")]
)
def test_a_chromosome_tree_names_its_class(outline, kind):
    assert patrec.grammar("chromosome").parse(outline).tree.children[0].data == kind


def test_date(rng):
    orders = ["%d %m %Y", "%m %d %Y", "%Y %m %d", "%d %m %y", "%m %d %y"]
    formats = [order.replace(" ", separator) for order in orders for separator in "/.-"]

    def is_date(text):
        # strptime keeps only five formats compiled, so it is given only those with the right separator.
        fitting = [layout for layout in formats if layout[2] in text]
        return any(1000 <= moment.year < 3000 for moment in parses_as(text, fitting))

    days = [date(1000, 1, 1) + timedelta(rng.randrange(730_000)) for _ in range(150)]
    written = [re.sub(rng.choice([r"\b0", "$"]), "", day.strftime(rng.choice(formats))) for day in days]
    edges = [
        layout.format(d=day, m=month, s=separator)
        for separator in "/.-"
        for layout in ("{d}{s}{m}{s}23", "{m:02}{s}{d}{s}2024", "2023{s}{m}{s}{d:02}")
        for day, month in product([0, 12, 13, 28, 29, 30, 31, 32], range(14))
    ]
    years = [*range(1000, 3100, 100), *range(1901, 2000), *(f"{year:02}" for year in range(100))]
    leap_days = [layout.format(year) for layout in ("29.2.{}", "{}-02-29") for year in years]
    texts = [*edges, *leap_days, *with_near_misses(written, "0123456789/.-", rng)]
    assert_agrees("date", is_date, sorted(texts, key=lambda text: re.sub(r"\d", "", text)))


def test_time(rng):
    def is_time(text):
        two_digits = re.fullmatch(r"\d+([:.][0-5]\d)+", text)
        text = re.sub(r"^24(?=([:.]00)+$)", "0", text)
        return two_digits and any(parses_as(text, ["%H:%M", "%H:%M:%S", "%H.%M", "%H.%M.%S"]))

    fields = [[*map(str, range(26)), "00", "09"], ["00", "59", "60"], ["00", "07"]]
    texts = [separator.join(parts) for n in (2, 3) for parts in product(*fields[:n]) for separator in ":."]
    assert_agrees("time", is_time, with_near_misses(texts, "0123456789:.", rng, 1))


def test_iso6346(rng):
    stems = [
        draw(rng, string.ascii_uppercase, 3) + rng.choice("UJZ") + draw(rng, string.digits, 6)
        for _ in range(60)
    ]
    codes = [stem + iso6346.calc_check_digit(stem) for stem in stems]
    texts = with_near_misses(codes, "ABOSU" + string.digits, rng)
    assert_agrees("iso6346", lambda text: text[:3].isalpha() and iso6346.is_valid(text), texts)


def test_isbn(rng):
    stems = [draw(rng, string.digits, 9) for _ in range(30)]
    numbers = [
        prefix + stem + last for stem in stems for prefix in ("", "978", "979") for last in "0123456789X"
    ]
    valid = [number for number in numbers if isbn.is_valid(number)]
    texts = [*map(isbn.format, valid), *with_near_misses(valid, string.digits + "X", rng)]
    # python-stdnum also takes the nine-digit numbers that came before the ISBN.
    assert_agrees("isbn", lambda text: len(text) > 9 and isbn.is_valid(text), texts)


def test_iban_has_each_countrys_layout(rng):
    alphabets = {"n": string.digits, "a": string.ascii_uppercase, "c": string.digits + string.ascii_uppercase}
    rules = patrec.grammar("iban").rules
    layouts = Grammar(rules)

    def signed(number):
        return number[:2] + iban.calc_check_digits(number) + number[4:]

    numbers = []
    for country in (
        "".join(letter.name for letter in rule.right[:2]) for rule in rules if rule.head == "iban"
    ):
        fields = re.findall(r"(\d+)!(\w)", numdb.get("iban").info(country)[0][1]["bban"])
        account = "".join(draw(rng, alphabets[kind], int(length)) for length, kind in fields)
        numbers += [signed(f"{country}00{text}") for text in with_near_misses([account], "0O", rng, 5)]
    assert [bool(layouts.parse(one)) for one in numbers] == [iban.is_valid(one, False) for one in numbers]
    assert_agrees("iban", iban.is_valid, with_near_misses(numbers[::6], string.digits, rng, 1))


def grammars(*arguments):
    return CliRunner().invoke(cli, ["grammars", *arguments], catch_exceptions=False)


def test_the_command_lists_every_grammar_with_its_type_and_first_comment():
    entries = [json.loads(line) for line in grammars("--json").stdout.splitlines()]
    lines = grammars().stdout.splitlines()
    for (name, path), entry, line in zip(library().items(), entries, lines, strict=True):
        assert (entry["name"], entry["type"]) == (name, patrec.grammar(name).chomsky_type)
        assert path.read_text("utf-8").startswith(f"# {entry['description']}\n")
        assert line.split(maxsplit=3) == [name, "type", str(entry["type"]), entry["description"]]


def test_the_command_prints_one_file():
    text = library()["anbn"].read_text("utf-8")
    assert grammars("anbn").stdout == json.loads(grammars("anbn", "--json").stdout)["text"] == text


def test_the_command_suggests_a_name():
    result = grammars("ibam")
    assert result.exit_code == 2
    assert "did you mean `iban`?" in result.stderr
