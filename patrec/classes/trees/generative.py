"""One smoothed stochastic tree grammar a class, inferred from that class's trees."""

from collections.abc import Mapping
from functools import partial
from itertools import compress
from typing import Any

import numpy as np

from patrec.classes.matcher import Lesson
from patrec.classes.trees.corpus import Corpus, Trial
from patrec.classes.trees.matcher import TreeMatcher
from patrec.models.grammars import StoredGrammars
from patrec_base import Array
from patrec_base.batches import spread
from patrec_base.progress import track
from patrec_syntax.inference.registry import Method, learner
from patrec_syntax.inference.task import Task
from patrec_syntax.inputs.trees import FlatTree

_PARSED_NODES = 50_000


def learn(corpus: Corpus, method: str, **options: Any) -> Lesson:
    """`method` is one of tree inference. Only so many trees are held out as are soon parsed."""
    found = learner("tree", method, options)
    if "open_alphabet" in found.options:
        # Every class shares out what it leaves for unseen labels over the same alphabet.
        options.setdefault("open_alphabet", len({label for tree in corpus.trees for label in tree.names}))
    inferred = partial(_matcher, corpus, found, options)
    share = _PARSED_NODES * corpus.effort / (corpus.sizes.sum() * len(corpus.classes))
    left, parts = max(1, round(share * len(corpus.trees))), []
    for held in track(corpus.folds, "Validating grammars"):
        if left > 0:
            rows = held.nonzero()[0]
            rows = np.sort(np.random.default_rng(corpus.seed).permutation(rows)[:left])
            parts.append(_trial(corpus, inferred(~held), rows))
            left -= len(rows)
    matcher, summary = inferred(np.ones(len(corpus.trees), bool)), f"generative tree grammars ({method})"
    return Lesson(matcher, summary, *Trial.joined(parts, len(corpus.classes)))


def _matcher(corpus: Corpus, method: Method, options: Mapping[str, Any], rows: Array) -> TreeMatcher:
    tasks = [_task(corpus, rows, column, method.needs_negatives) for column in range(len(corpus.classes))]
    inferred = spread(partial(method, **options), tasks, "Inferring grammars")
    grammars = dict(zip(corpus.classes, inferred, strict=True))
    for name, grammar in grammars.items():
        grammar.name = name
    return TreeMatcher(StoredGrammars(grammars))


def _task(corpus: Corpus, rows: Array, column: int, with_negatives: bool) -> Task[FlatTree]:
    """A tree that the class has too is no negative."""
    own = tuple(compress(corpus.trees, rows & (corpus.truth == column)))
    others = compress(corpus.trees, rows) if with_negatives else ()
    known = {(tree.names, tree.arities) for tree in own}
    negatives = tuple(tree for tree in others if (tree.names, tree.arities) not in known)
    return Task(own, negatives, smooth=True, seed=corpus.seed, effort=corpus.effort)


def _trial(corpus: Corpus, matcher: TreeMatcher, rows: Array) -> Trial:
    scores = np.array(list(spread(matcher.scores, [corpus.trees[row] for row in rows], "Holding out")))
    return Trial(scores, corpus.truth[rows], scores.max(axis=1) / corpus.sizes[rows])
