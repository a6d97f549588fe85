"""Every limit on size and work that a user can meet, and the error that names one."""

from dataclasses import dataclass

from patrec_base.errors import LimitError


@dataclass(slots=True)
class Limits:
    """The limits in force. Raise one by assigning to it: `patrec.limits.states = 10**7`."""

    grammar: int = 20_000_000
    """Characters of one grammar, with all that it imports and with the ranges in its regexes written out."""
    states: int = 500_000
    """Automaton states of one grammar, with repetitions written out."""
    nesting: int = 100
    """Depth of groups, of imports, and of what nests in hOCR and graph files."""
    chart: int = 80_000_000
    """Entries in one table of a parser, an edit distance or a method of inference."""
    work: int = 1_500_000_000
    """Steps of one exact parse or edit distance, or of training on one string."""
    budget: int = 2_000_000
    """Steps of a search that need not end, where `parse` is given no budget."""
    pixels: int = 120_000_000
    """Pixels of one image."""
    marks: int = 1_000
    """Separate marks in an image of one line, or of figures."""
    strokes: int = 2_000
    """Pen strokes of one pattern."""
    xml: int = 100_000_000
    """Bytes of one XML or hOCR file."""
    unpacked: int = 2_000_000_000
    """Bytes of memory that a model file or a compressed data set needs once it is unpacked, by estimate."""


limits = Limits()


def past_limit(what: str, name: str) -> LimitError:
    """The error for work that would pass the limit with this name."""
    return LimitError(
        f"{what} (the limit `{name}` is {getattr(limits, name):,}; "
        f"raise it with `--limit {name}=N` or `patrec.limits.{name} = N`)"
    )
