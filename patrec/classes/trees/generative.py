"""One smoothed stochastic tree grammar a class, inferred from that class's trees alone."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from patrec.classes.matcher import Lesson
from patrec.classes.trees.corpus import Corpus, Trial
from patrec.classes.trees.matcher import TreeMatcher
from patrec.models.grammars import StoredGrammars
from patrec_base import Array
from patrec_base.batches import spread
from patrec_base.progress import track
from patrec_syntax import Grammar
from patrec_syntax.inference.registry import learner
from patrec_syntax.inference.task import Task

_PARSED_NODES = 50_000


def learn(corpus: Corpus, method: str, **options: Any) -> Lesson:
    """`method` is one of tree inference. Only so many trees are held out as are soon parsed."""
    found = learner("tree", method, options)
    if "open_alphabet" in found.options:
        # Every class shares out what it leaves for unseen labels over the same alphabet.
        options.setdefault("open_alphabet", len({label for tree in corpus.trees for label in tree.names}))
    infer = partial(found, **options)
    share = _PARSED_NODES * corpus.effort / (corpus.sizes.sum() * len(corpus.classes))
    left, parts = max(1, round(share * len(corpus.trees))), []
    for held in track(corpus.folds, "Validating grammars"):
        if left > 0:
            rows = held.nonzero()[0]
            rows = np.sort(np.random.default_rng(corpus.seed).permutation(rows)[:left])
            parts.append(_trial(corpus, _matcher(corpus, ~held, infer), rows))
            left -= len(rows)
    matcher = _matcher(corpus, np.ones(len(corpus.trees), bool), infer)
    return Trial.joined(parts, len(corpus.classes)).lesson(
        matcher, f"generative tree grammars ({method})", False
    )


def _matcher(corpus: Corpus, rows: Array, infer: Callable[..., Grammar]) -> TreeMatcher:
    members = [(rows & (corpus.truth == column)).nonzero()[0] for column in range(len(corpus.classes))]
    tasks = [
        Task(tuple(corpus.trees[row] for row in own), smooth=True, seed=corpus.seed, effort=corpus.effort)
        for own in members
    ]
    grammars = dict(zip(corpus.classes, spread(infer, tasks, "Inferring grammars"), strict=True))
    for name, grammar in grammars.items():
        grammar.name = name
    return TreeMatcher(StoredGrammars(grammars))


def _trial(corpus: Corpus, matcher: TreeMatcher, rows: Array) -> Trial:
    scores = np.array(list(spread(matcher.scores, [corpus.trees[row] for row in rows], "Holding out")))
    return Trial(scores, corpus.truth[rows], scores.max(axis=1) / corpus.sizes[rows])
