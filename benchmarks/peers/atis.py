"""The ATIS grammar beside NLTK. The answers agree only if every parse count is also the published one."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.peers.contest import Contest
from patrec_base import read_text
from patrec_syntax import Grammar


def contests(data: Path) -> Iterator[Contest]:
    import nltk

    path, counts = data / "atis" / "atis.cfg", published(data / "atis" / "atis_sentences.txt")
    ours, theirs = Grammar.load(path), nltk.CFG.fromstring(read_text(path))
    parser = nltk.LeftCornerChartParser(theirs, max_time=None)
    known = {word for production in theirs.productions() for word in production.rhs()}

    def their_trees() -> list[Any]:
        # NLTK raises an error at an unknown word.
        return [
            parser.parse_one(words) if known.issuperset(words) else None for words in map(str.split, counts)
        ]

    def agree(our_trees: list[Any], their_trees: list[Any]) -> bool:
        same_verdicts = [tree is None for tree in our_trees] == [tree is None for tree in their_trees]
        return same_verdicts and all(
            ours.parse(sentence).count() == count for sentence, count in counts.items()
        )

    def loaded() -> Grammar:
        grammar = Grammar.load(path)
        grammar.parser.tables(None)
        return grammar

    yield Contest(
        "ATIS, all 98 sentences, a tree each",
        "nltk, left-corner parser",
        100,
        lambda: [ours.parse(sentence).tree for sentence in counts],
        their_trees,
        agree,
    )
    yield Contest(
        "loading ATIS, ready to parse",
        "nltk",
        1,
        loaded,
        lambda: nltk.CFG.fromstring(path.read_text("latin-1")),
        lambda grammar, peer: len(grammar.rules) == len(peer.productions()),
    )


def published(path: Path) -> dict[str, int]:
    """Each sentence with its number of parses."""
    rows = [line.partition(":") for line in read_text(path).splitlines() if line[:1].isdigit()]
    return {sentence.strip(): int(count) for count, _, sentence in rows}
