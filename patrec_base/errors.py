"""The errors that patrec raises on purpose. The command line prints them without a traceback."""


class PatrecError(Exception):
    """The root of patrec's errors."""


class InputError(PatrecError, ValueError):
    """A file, a pattern or an argument cannot be used as it is."""


class LimitError(PatrecError):
    """The work would pass one of patrec's stated limits. The message names the limit."""


FAULTS = PatrecError, OSError, MemoryError, RecursionError
"""What an input or the machine can be to blame for. In a batch, each ends the work on one input only."""


def shortened(text: str, most: int) -> str:
    """
    >>> shortened("abc", 3), shortened("abcd", 3)
    ('abc', 'abc…')
    """
    return text[:most] + "…" * (len(text) > most)


def explain(fault: Exception) -> str:
    if isinstance(fault, MemoryError):
        return "there is not enough memory"
    if isinstance(fault, RecursionError):
        return "the input is nested too deeply"
    if isinstance(fault, OSError) and fault.strerror:
        return f"{fault.filename}: " * bool(fault.filename) + fault.strerror.lower()
    return str(fault)
