"""Learning from ink: each example is a prototype, and exercises choose the cutting and the costs."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from patrec.classes.characters.bank import Bank, Cutting
from patrec.classes.characters.costs import Costs
from patrec.classes.characters.directions import one_way
from patrec.classes.characters.exercises import Exercise, differences_within, exercises_from
from patrec.classes.characters.looks import look_of, projection_for
from patrec.classes.characters.matcher import CharacterMatcher, fit_of
from patrec.classes.characters.samples import samples_in
from patrec.classes.characters.search import Match, Search
from patrec.classes.characters.weighing import Evidence, Likelihood
from patrec.classes.characters.writing import Nesting, grammar_text
from patrec.classes.matcher import Course, Lesson
from patrec.classes.prototypes.courses import check_choices
from patrec.classes.prototypes.matcher import class_scores
from patrec.models.grammars import StoredGrammars
from patrec_base import Array
from patrec_base.batches import spread

_CUTTINGS = Cutting(), Cutting(piece=0.2), Cutting(squareness=0.9)
_CLEAR_GAIN = 3.0
"""In nats over all the exercises: what another cutting must gain on the first, to be more than luck."""
# How many exercises shape the looks, try each cutting, settle the costs, and are held out from all that.
_SHAPING, _TRYING, _SETTLING, _HELD_OUT = 4000, 1000, 2000, 1000


class _Trial(NamedTuple):
    loss: float
    search: Search


def lesson_from(course: Course) -> Lesson:
    check_choices(course, "ink")
    examples, labels, hands, nestings = zip(*samples_in(course), strict=True)
    classes, owners = np.unique(np.array(labels, object), return_inverse=True)
    writers = np.unique(hands, return_inverse=True)[1]
    random, looks = np.random.default_rng(course.seed), np.array(list(map(look_of, examples)))

    def exercises(count: int) -> list[Exercise]:
        return exercises_from(examples, owners, writers, max(round(count * course.effort), 50), random)

    projection = projection_for(looks, differences_within(exercises(_SHAPING), looks, owners))
    trying = exercises(_TRYING)
    banks = (Bank.of(list(map(cut.figure, examples, looks)), owners, cut, projection) for cut in _CUTTINGS)
    trials = (_weighed(Search(bank, Costs()), trying) for bank in banks)
    _, best = min(enumerate(trials), key=lambda pair: pair[1].loss + _CLEAR_GAIN * bool(pair[0]))
    bank = replace(best.search.bank, one_way=one_way(best.search, examples))
    search = _weighed(Search(bank, best.search.costs), exercises(_SETTLING)).search
    grammars = StoredGrammars({label: _text(search, at, label, nestings) for at, label in enumerate(classes)})
    matcher = CharacterMatcher(grammars, search, grammars.digests())
    return _examined(matcher, search, exercises(_HELD_OUT))


def _matches(search: Search, exercise: Exercise) -> list[Match]:
    figure = search.bank.cutting.figure(exercise.strokes, exercise.look)
    return search.matches(figure, exercise.allowed(len(search.bank)))


def _evidence(search: Search, exercise: Exercise) -> Evidence:
    matches = _matches(search, exercise)
    return Evidence.of(matches, search.bank.owners[[match.prototype for match in matches]] == exercise.truth)


def _scores_and_fit(search: Search, classes: int, exercise: Exercise) -> tuple[Array, float]:
    scores = class_scores(matches := _matches(search, exercise), search.bank.owners, classes)
    return scores, fit_of(matches, scores.max())


def _weighed(search: Search, exercises: Sequence[Exercise]) -> _Trial:
    """With the costs that suit the alignments that it finds."""
    evidence = list(spread(partial(_evidence, search), exercises, "Choosing costs"))
    costs, loss = Likelihood(evidence).best(search.costs)
    return _Trial(loss, Search(search.bank, costs))


def _text(search: Search, index: int, label: str, nestings: Sequence[Sequence[Nesting]]) -> str:
    bank = search.bank
    own = (bank.owners == index).nonzero()[0].tolist()
    return grammar_text(label, {one: (bank.counts_of(one), nestings[one]) for one in own}, search.costs)


def _examined(matcher: CharacterMatcher, search: Search, exercises: Sequence[Exercise]) -> Lesson:
    bank, truth = search.bank, np.array([exercise.truth for exercise in exercises])
    scores, fits = np.empty((len(truth), len(matcher.grammars))), np.empty(len(truth))
    work = partial(_scores_and_fit, search, len(matcher.grammars))
    for row, found in enumerate(spread(work, exercises, "Checking")):
        scores[row], fits[row] = found
    right = (scores.argmax(axis=1) == truth).mean()
    summary = (
        f"{len(bank):,} prototypes, in pieces {bank.cutting.piece} of a figure long; "
        f"{right:.1%} right on {len(truth):,} held-out or distorted examples"
    )
    return Lesson(matcher, summary, scores, truth, fits, has_priors=True)
