"""The ATIS grammar beside NLTK: every published parse count, and the times to load and to parse.

    python benchmarks/atis.py DATA

DATA holds `atis/atis.cfg` and `atis/atis_sentences.txt`, or is that folder. Times are processor time.
The exit status is 1 if a count differs from the published one.
"""

import argparse
import sys
from pathlib import Path

import nltk
from timing import seconds

from patrec_base import kernel_mode, read_text
from patrec_syntax import Grammar


def published(path: Path) -> dict[str, int]:
    """Each sentence with its number of parses."""
    rows = [line.partition(":") for line in read_text(path).splitlines() if line[:1].isdigit()]
    return {sentence.strip(): int(count) for count, _, sentence in rows}


def first_trees(grammar: nltk.CFG, sentences: list[str]) -> list[nltk.Tree | None]:
    """NLTK refuses a sentence with an unknown word, so those are left out."""
    parser = nltk.LeftCornerChartParser(grammar)
    known = {word for production in grammar.productions() for word in production.rhs()}
    return [parser.parse_one(words) for words in map(str.split, sentences) if known.issuperset(words)]


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    arguments.add_argument("data", type=Path)
    data = arguments.parse_args().data
    folder = data / "atis" if (data / "atis").is_dir() else data
    path, counts = folder / "atis.cfg", published(folder / "atis_sentences.txt")
    ours, theirs = Grammar.load(path), nltk.CFG.fromstring(read_text(path))

    wrong = [sentence for sentence, count in counts.items() if ours.parse(sentence).count() != count]
    for sentence in wrong:
        print(f"{ours.parse(sentence).count()} parses, not {counts[sentence]}: {sentence}")
    print(f"{len(counts) - len(wrong)} of {len(counts)} parse counts match the published ones.\n")

    their_load = seconds(lambda: nltk.CFG.fromstring(path.read_text("latin-1")))
    rows = {
        "load": (seconds(lambda: Grammar.load(path)), their_load),
        "load, ready to parse": (seconds(lambda: Grammar.load(path).parser.tables(None)), their_load),
        "a tree for every sentence": (
            seconds(lambda: [ours.parse(sentence).tree for sentence in counts]),
            seconds(lambda: first_trees(theirs, list(counts)), rounds=1),
        ),
    }
    print(f"| work | patrec | NLTK {nltk.__version__} | speed-up |\n|---|---|---|---|")
    for work, (our_time, their_time) in rows.items():
        print(f"| {work} | {our_time:.3f} s | {their_time:.3f} s | {their_time / our_time:.1f}× |")
    sys.exit(bool(wrong))


if __name__ == "__main__":
    with kernel_mode("compiled"):
        main()
