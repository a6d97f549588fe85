"""One grammar a class, for texts, lists of symbols and lattices."""

from patrec.classes.matcher import Course, Lesson
from patrec.classes.strings.matcher import StringMatcher

MATCHERS = (StringMatcher,)


def learn(course: Course) -> Lesson:
    """Raises InputError if the method or one of its options is unknown."""
    from patrec.classes.strings.learning import lesson_from

    return lesson_from(course)
