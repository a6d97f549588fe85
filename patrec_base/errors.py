"""The errors that patrec raises on purpose. The command line prints them without a traceback."""


class PatrecError(Exception):
    """The root of patrec's errors."""


class InputError(PatrecError, ValueError):
    """A file, a pattern or an argument cannot be used as it is."""


class LimitError(PatrecError):
    """The work would pass one of patrec's stated limits. The message names the limit."""


def explain(fault: Exception) -> str:
    if isinstance(fault, OSError) and fault.filename and fault.strerror:
        return f"{fault.filename}: {fault.strerror.lower()}"
    return str(fault)
