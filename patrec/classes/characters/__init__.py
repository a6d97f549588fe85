"""Characters and gestures in ink, as strings of stroke primitives. `docs/characters.md` has the method."""

from patrec.classes.characters.matcher import CharacterMatcher
from patrec.classes.characters.reading import Component, components
from patrec.classes.matcher import Course, Lesson

__all__ = ["MATCHERS", "Component", "components", "learn"]

MATCHERS = (CharacterMatcher,)


def learn(course: Course) -> Lesson:
    """One grammar a class, with one alternative for each of its examples."""
    from patrec.classes.characters.learning import lesson_from

    return lesson_from(course)
