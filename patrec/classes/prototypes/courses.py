"""Checking what a learner of prototypes is given."""

from collections.abc import Iterator
from contextlib import contextmanager

from patrec.classes.matcher import Course
from patrec_base import InputError, LimitError
from patrec_syntax.inference.registry import check_options, chosen_name


def check_choices(course: Course, kind: str) -> None:
    """Raises InputError if the user chose what prototypes of this kind of pattern have no use for."""
    chosen_name(course.method, ("auto", "prototypes"), kind)
    check_options("prototypes", course.options)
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
