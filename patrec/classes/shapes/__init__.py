"""Figures in images, as rings of contour primitives. `docs/shapes.md` has the method."""

from patrec.classes.matcher import Course, Lesson
from patrec.classes.shapes.matcher import ShapeMatcher

__all__ = ["MATCHERS", "learn"]

MATCHERS = (ShapeMatcher,)


def learn(course: Course) -> Lesson:
    """One `%closed` grammar a class, with one alternative for each of its examples."""
    from patrec.classes.shapes.learning import lesson_from

    return lesson_from(course)
