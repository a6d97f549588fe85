"""The best tree under the grammar of the GUM treebank, over tags, beside NLTK's Viterbi parser.

NLTK takes minutes on longer sentences, so it is given one of each length: the first in the test file.
"""

import math
from collections.abc import Iterator
from pathlib import Path

from benchmarks.peers.contest import Contest
from patrec_syntax import infer


def contests(data: Path) -> Iterator[Contest]:
    import nltk

    train, test = ((data / "gum" / f"{part}.trees").read_text().splitlines() for part in ("train", "test"))
    grammar = infer(train, method="treebank", tags=True)
    peer = nltk.ViterbiParser(nltk.PCFG.fromstring(grammar.to_nltk()), max_time=None)
    sentences = [[tag for _, tag in nltk.Tree.fromstring(line).pos()] for line in test]
    for length, target in ((10, 500), (20, None), (30, None)):
        tags = next(tags for tags in sentences if len(tags) == length and grammar.parse(tags))

        def ours(tags=tags):
            parse = grammar.parse(tags)
            return parse.tree, parse.logp

        yield Contest(
            f"`gum` treebank grammar, {len(grammar.rules):,} rules, {length} tags",
            "nltk, Viterbi",
            target,
            ours,
            lambda tags=tags: next(peer.parse(tags)),
            lambda first, second: math.isclose(first[1], math.log(second.prob()), rel_tol=1e-6),
        )
