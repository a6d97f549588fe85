"""Learning to classify trees, by the method asked for, or by the one that does best on held-out trees."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from patrec.classes.matcher import Course, Lesson
from patrec.classes.trees import discriminative, generative
from patrec.classes.trees.corpus import Corpus
from patrec_base import InputError
from patrec_syntax.inference.registry import check_options, chosen_name, methods

_GENERATIVE = ("stochastic", "k-testable")
_OWN = ("auto", "discriminative", "generative")
_SMALL_CORPUS = 40_000
"""In nodes times classes. On more, generative grammars are slow to validate and seldom win."""


def lesson_from(course: Course) -> Lesson:
    inferred = [name for name in methods("tree") if name != "treebank"]  # That gives a grammar of strings.
    method = chosen_name(course.method, [*_OWN, *inferred], "trees")
    if course.detector is not None:
        raise InputError("trees need no detector; give a node its probabilities as its label")
    corpus = Corpus.of(course)
    if method == "auto" and len(corpus.classes) == 1 and not course.options:
        method = "stochastic"  # There is nothing to discriminate, but it can still reject what is foreign.
    lessons = list(_lessons(corpus, method, course.options))
    if len(corpus.classes) == 1 or not len(lessons[0].truth):
        return lessons[0]
    best = min(lessons, key=lambda lesson: corpus.errors(lesson).mean())
    held = f"{1 - corpus.errors(best).mean():.1%} right on {len(best.truth):,} held-out trees"
    return replace(best, summary=f"{best.summary}; {held}")


def _lessons(corpus: Corpus, method: str, options: Mapping[str, Any]) -> Iterator[Lesson]:
    """The first wins a tie."""
    if method not in _OWN:
        yield generative.learn(corpus, method, **options)
        return
    check_options(method, options, () if method == "generative" else ["sparsity"])
    if method != "generative":
        yield discriminative.learn(corpus, **options)
    is_small = corpus.sizes.sum() * len(corpus.classes) <= _SMALL_CORPUS * corpus.effort
    if method == "generative" or (method == "auto" and is_small and corpus.folds and not options):
        for name in _GENERATIVE:
            yield generative.learn(corpus, name)
