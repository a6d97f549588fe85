"""Learning from images: every example is a prototype, and leaving each out in turn settles the rest."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from patrec.classes.matcher import Course, Lesson
from patrec.classes.prototypes.courses import blaming, check_choices
from patrec.classes.prototypes.matcher import class_scores
from patrec.classes.shapes.bank import Bank, Detector, Probe
from patrec.classes.shapes.matcher import ShapeMatcher
from patrec.classes.shapes.metric import POSES, Pose, Study
from patrec.classes.shapes.parts import Parts
from patrec.classes.shapes.reading import grammar_text
from patrec.classes.shapes.views import Shape
from patrec.models.grammars import StoredGrammars
from patrec.patterns import Unreadable
from patrec.recognition.batches import portable
from patrec_base import Array, InputError, PatrecError
from patrec_base.batches import spread
from patrec_base.runs import ranges

# How many examples at most become prototypes, shape the detector, and are held out in turn.
_PROTOTYPES, _STUDIED, _HELD_OUT = 15_000, 1000, 1000
_SMALL_RADIUS = 16
"""In pixels. Figures that are mostly smaller get half as many steps."""
_LEAST_REACH = 0.1
_CLEAR_GAIN, _CLEAR_DEVIATIONS = 0.025, 2.0
"""A pose that allows less must be right on so much more of the examples, and by more than luck."""
_RIVALS, _CROWDING = 10, 0.5


def lesson_from(course: Course) -> Lesson:
    check_choices(course, "images")
    classes, owners = course.numbered()
    random = np.random.default_rng(course.seed)
    chosen = _evenly(owners, round(_PROTOTYPES * course.effort), random)
    found, reach = _shapes(course, chosen, owners)
    shapes, owners = list(found.values()), owners[list(found)]
    if missing := np.setdiff1d(np.arange(len(classes)), owners).tolist():
        raise InputError(f"no figure was found in any example of the class `{classes[missing[0]]}`")

    studied = _evenly(owners, _STUDIED, random)
    steps = 32 if np.median([shape.radius for shape in shapes]) < _SMALL_RADIUS else 64
    pose, detector = _best_pose(Study([shapes[one] for one in studied], owners[studied], steps))
    probes = list(spread(partial(_probe, detector), shapes, "Describing"))
    bank = _weighed(Bank.of(detector, probes, owners), probes)
    members = {label: np.flatnonzero(owners == index) for index, label in enumerate(classes)}
    grammars = StoredGrammars({label: grammar_text(label, bank, own) for label, own in members.items()})
    matcher = ShapeMatcher(grammars, bank, reach, grammars.digests())

    held_out = random.permutation(np.flatnonzero(np.bincount(owners)[owners] > 1))[:_HELD_OUT]
    rows = list(spread(partial(_scores_without, bank, probes), held_out.tolist(), "Checking"))
    scores = np.reshape(rows, (len(rows), len(classes)))
    summary = f"{len(bank):,} prototypes of {steps} steps, {pose.words}"
    if len(chosen) < len(course.labels):
        summary += f", drawn from {len(course.labels):,} examples"
    if len(found) < len(chosen):
        summary += f"; no figure was found in {len(chosen) - len(found):,}"
    if len(held_out):
        right = np.mean(scores.argmax(axis=1) == owners[held_out])
        summary += f"; {right:.1%} right on {len(held_out):,} examples, each left out in turn"
    return Lesson(matcher, summary, scores, owners[held_out], scores.max(axis=1), has_priors=True)


def _evenly(owners: Array, count: int, random: np.random.Generator) -> Array:
    """So many examples at random, in their classes' proportions, but at least three of each class."""
    order = random.permutation(len(owners))
    order = order[np.argsort(owners[order], kind="stable")]
    sizes = np.bincount(owners)
    _, ranks = ranges(sizes)
    return np.sort(order[ranks < np.maximum(sizes * count / len(owners), 3)[owners[order]]])


def _shapes(course: Course, chosen: Array, owners: Array) -> tuple[dict[int, Shape], float]:
    """The figure in each example that has one, and how far apart the parts of one figure may lie."""
    shapes, gaps = {}, np.zeros(len(owners))
    results = spread(_whole, [course.patterns[one] for one in chosen], "Finding contours", pack=portable)
    for one, result in zip(chosen.tolist(), results, strict=True):
        with blaming(course, one), suppress(Unreadable):
            if isinstance(result, Exception):
                raise result
            shapes[one], gaps[one] = result
    usual = max(np.quantile(gaps[chosen[owners[chosen] == owner]], 0.6) for owner in np.unique(owners))
    reach = max(round(1.6 * float(usual), 3), _LEAST_REACH)
    for one in np.flatnonzero(gaps > reach).tolist():
        shapes[one] = Shape.of(Parts(course.patterns[one]).figures(reach)[0])
    return shapes, reach


def _whole(pattern: Any) -> tuple[Shape, float] | PatrecError:
    """All that is drawn, and the widest gap in it. A fault is handed back, so that the batch goes on."""
    try:
        parts = Parts(pattern)
    except PatrecError as error:
        return error
    return Shape.of(parts.whole), parts.widest_gap


def _probe(detector: Detector, shape: Shape) -> Probe:
    return detector.probe(shape)._replace(views=())


def _best_pose(study: Study) -> tuple[Pose, Detector]:
    """The freest, unless McNemar's test finds another better. Examples may all be upright by chance."""
    pose, (detector, is_right) = POSES[0], study.detector(POSES[0])
    for other in POSES[1:]:
        if (~is_right).mean() < _CLEAR_GAIN:
            break
        other_detector, is_other_right = study.detector(other)
        gain, differing = is_other_right.sum() - is_right.sum(), (is_other_right != is_right).sum()
        # Once mirrors are known to matter, the figures are probably writing, and any real gain will do.
        least = _CLEAR_GAIN * len(is_right) if pose.mirrors else 1
        if gain >= max(least, _CLEAR_DEVIATIONS * np.sqrt(differing)):
            pose, detector, is_right = other, other_detector, is_other_right
    return pose, detector


def _weighed(bank: Bank, probes: Sequence[Probe]) -> Bank:
    """A prototype that lies close to other classes would attract their figures, so its rule weighs less."""
    if not bank.owners.any():
        return bank
    room = np.array(list(spread(partial(_room, bank, probes), range(len(bank)), "Weighing")))
    # One that is far from everything gains nothing more by it.
    weights = np.exp(_CROWDING * np.minimum(room - np.quantile(room, 0.9), 0))
    return replace(bank, weights=np.array([float(f"{weight:.3g}") for weight in weights.clip(1e-30)]))


def _room(bank: Bank, probes: Sequence[Probe], one: int) -> float:
    return float(np.sort(bank.glance(probes[one], bank.owners != bank.owners[one]).costs)[:_RIVALS].mean())


def _scores_without(bank: Bank, probes: Sequence[Probe], one: int) -> Array:
    return class_scores(
        bank.matches(probes[one], np.arange(len(bank)) != one), bank.owners, bank.owners.max() + 1
    )
