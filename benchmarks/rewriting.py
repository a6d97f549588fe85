"""Types 0 and 1: members and near misses under each textbook grammar, with the default budget.

    python -m benchmarks.rewriting

Each time is the slowest input of its kind, and includes building the grammar's tables.
"""

import random

from benchmarks.textbook_grammars import ANBNCN, COPY, POWERS_OF_TWO
from benchmarks.timing import print_table, print_versions, seconds, shown
from patrec_syntax import Grammar


def swapped(text: str, at: int) -> str:
    return text[:at] + text[at + 1] + text[at] + text[at + 2 :]


def slowest(text: str, inputs: list[str], verdict: str) -> str:
    def decide(x: str) -> None:
        found = Grammar.from_text(text).parse(x).verdict
        assert found == verdict, f"{x} is {found}"

    return shown(max(seconds(lambda x=x: decide(x), rounds=2) for x in inputs))


def main() -> None:
    abc = "a" * 100 + "b" * 100 + "c" * 100
    halves = ["".join(random.Random(seed).choices("ab", k=48)) + "ab" for seed in range(3)] + ["ab" * 25]
    # A swap keeps the letter counts, so that only the search itself can tell.
    misses = [half + swapped(half, at) for half in halves for at in (half.index("ab"), 48)]
    languages = [
        ("aⁿbⁿcⁿ, n = 100", ANBNCN, [abc], [abc[:-1], "a" + abc[:-1], swapped(abc, 99), swapped(abc, 199)]),
        ("ww, length 100", COPY, [half * 2 for half in halves], [*misses, halves[0] + halves[0][:-1] + "a"]),
        ("a²⁵⁶", POWERS_OF_TWO, ["a" * 256], ["a" * 255, "a" * 258, "a" * 192]),
    ]
    print_versions("numpy")
    print_table(
        ["language", "grammar", "type", "members", "near misses"],
        (
            [
                language,
                name,
                str(Grammar.from_text(text).chomsky_type),
                slowest(text, members, "accepted"),
                slowest(text, others, "rejected"),
            ]
            for language, grammars, members, others in languages
            for name, text in grammars.items()
        ),
    )


if __name__ == "__main__":
    main()
