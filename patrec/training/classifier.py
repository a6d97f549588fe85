"""Training a classifier: see what kind the patterns are of, learn a grammar a class, and set the decision."""

from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module
from typing import Any

from patrec.classes.matcher import Course, Lesson
from patrec.datasets import Example
from patrec.models import Classifier
from patrec.models.policy import Loss, Policy, Priors
from patrec.patterns import kind_of, opened
from patrec_base import InputError
from patrec_syntax.graphs.text import read_graph
from patrec_syntax.inference import samples

_LEARNERS = {"string": "strings", "tree": "trees", "graph": "graphs", "ink": "characters", "image": "shapes"}


def classifier_from(
    examples: Sequence[Example],
    course: Course,
    priors: Priors | None,
    loss: Loss | None,
    reject_below: float | None,
) -> Classifier:
    """`course` has the user's choices, and gets its patterns here. Examples without a label are left out."""
    labelled = [example for example in examples if example.label]
    if not labelled:
        raise InputError("no example has a label; to learn one grammar from samples, use `infer`")
    labels = [example.label for example in labelled]
    classes = sorted(set(labels))
    # A bad choice is found out now, and not after minutes of training.
    Policy({}).changed(classes, priors, loss, reject_below)
    patterns = [opened(example.pattern) for example in labelled]
    kind = _kind(patterns, labelled)
    if kind == "graph":
        patterns = [read_graph(one) if isinstance(one, str) else one for one in patterns]
    course = replace(
        course, patterns=patterns, labels=labels, extras=[example.extras for example in labelled]
    )
    lesson: Lesson = import_module(f"patrec.classes.{_LEARNERS[kind]}").learn(course)
    policy = Policy.learned(lesson, labels).changed(classes, priors, loss, reject_below)
    return Classifier(lesson.matcher, policy, lesson.summary)


def _kind(patterns: Sequence[Any], examples: Sequence[Example]) -> str:
    """Text is a tree or a graph among such, or where it all looks like one."""
    text_kind = samples.kind_of(patterns)
    kinds = {
        text_kind if isinstance(pattern, str) else kind_of(pattern): example.name
        for pattern, example in zip(patterns, examples, strict=True)
    }
    if len(kinds) > 1:
        shown = " and ".join(f"{name} is of the kind {kind}" for kind, name in kinds.items())
        raise InputError(f"the examples must all be of one kind, but {shown}")
    return next(iter(kinds))
