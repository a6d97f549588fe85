"""Checking what a learner of prototypes is given."""

from collections.abc import Iterator
from contextlib import contextmanager

from patrec.classes.matcher import Course
from patrec_base import InputError, LimitError


def check_choices(course: Course, kind: str) -> None:
    """Raises InputError if the user chose what prototypes of this kind of pattern have no use for."""
    if course.method.lower() not in ("auto", "prototypes"):
        raise InputError(f"there is no method `{course.method}` for {kind}; choose from auto, prototypes")
    if course.options:
        raise InputError(
            f"the method `prototypes` has no option `{next(iter(course.options))}`; it takes none"
        )
    if course.detector is not None:
        raise InputError(
            f"classes of {kind} take no detector; to read lines of symbols with one, train a reader"
        )


@contextmanager
def blaming(course: Course, index: int) -> Iterator[None]:
    """Make an error say which example it is about."""
    try:
        yield
    except (InputError, LimitError) as error:
        kind = LimitError if isinstance(error, LimitError) else InputError
        raise kind(f"example {index + 1}, of the class `{course.labels[index]}`: {error}") from error
