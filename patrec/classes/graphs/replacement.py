"""Learning a replacement grammar for each class, by one of `infer`'s methods."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from patrec.classes.graphs.labelling import Labellers
from patrec.classes.graphs.matcher import GraphMatcher
from patrec.classes.graphs.symbols import UNSEEN
from patrec.classes.matcher import Course, Lesson
from patrec.models.grammars import StoredGrammars
from patrec_base.batches import spread
from patrec_syntax import Grammar, infer
from patrec_syntax.graphs.flat import assemble
from patrec_syntax.inference.algorithms.graph_rules.background import TREEWIDTH, smoothed

_EVERY = 5
_MOST_HELD_OUT = 200


def learn_replacements(course: Course, graphs: Sequence[Any], labellers: Labellers) -> Lesson:
    """A fifth of each class is held out at first, and the grammars are then learned again from all."""
    (names, truth), rng = course.numbered(), np.random.default_rng(course.seed)
    members = [(truth == column).nonzero()[0].tolist() for column in range(len(names))]
    spare = [index for own in members for index in rng.permutation(own)[_EVERY - 1 :: _EVERY].tolist()]
    held = rng.permutation(np.array(spare, int))[:_MOST_HELD_OUT].tolist()

    def learned(without: set[int]) -> GraphMatcher:
        samples = [[graphs[index] for index in own if index not in without] for own in members]
        work = partial(_inferred, course=replace(course, patterns=(), extras=()))
        grammars = dict(zip(names, spread(work, samples, "Inferring grammars"), strict=True))
        return GraphMatcher(StoredGrammars(grammars), labellers)

    trial = learned(set(held))
    descriptions = [trial.describe(graphs[index]) for index in held]
    scores = np.array(list(spread(trial.scores, descriptions, "Holding out"))).reshape(-1, len(names))
    scores[np.isnan(scores)] = -np.inf  # An undecided class has no say in calibration.
    fits = [
        trial.fit(one, int(row.argmax()), row.max()) for one, row in zip(descriptions, scores, strict=True)
    ]
    summary = f"a replacement grammar a class, by {course.method}"
    return Lesson(learned(set()) if held else trial, summary, scores, truth[held], np.array(fits))


def _inferred(samples: Sequence[Any], course: Course) -> Grammar:
    """Smoothed as if one more node and one more edge had had a label that stands for all unseen ones."""
    grammar = infer(samples, (), course.method, False, course.seed, effort=course.effort, **course.options)
    stranger = assemble([0], [(UNSEEN, (0,)), (UNSEEN, (0, 0))])
    comment = f"""{grammar.comment}
Any0 derives every graph whose treewidth is at most {TREEWIDTH}.
The model reads a label that no rule has as "{UNSEEN}"."""
    return Grammar(smoothed(grammar.rules, [*samples, stranger]), kind="graph", comment=comment)
