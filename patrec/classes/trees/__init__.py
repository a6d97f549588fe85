"""One tree grammar a class: a linear classifier over fragments, or a stochastic grammar of each class."""

from patrec.classes.matcher import Course, Lesson
from patrec.classes.trees.matcher import TreeMatcher

__all__ = ["MATCHERS", "learn"]

MATCHERS = (TreeMatcher,)


def learn(course: Course) -> Lesson:
    """The method is `auto`, `discriminative`, `generative`, or one that `infer` has for trees."""
    from patrec.classes.trees.learning import lesson_from

    return lesson_from(course)
