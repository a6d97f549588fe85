"""What recognition returns."""

from dataclasses import dataclass, field

from patrec_syntax import Lattice, Parse
from patrec_syntax.parsing.result import Verdict
from patrec_syntax.trees.tree import ParseTree

Place = tuple[int, ...]
"""(left, top, right, bottom) in an image, and (start, end) in anything else."""


@dataclass(frozen=True)
class Found:
    """One symbol of a reading."""

    symbol: str
    place: Place
    probability: float
    detected: str | None
    """What the detector alone would have said of the same segment. None if it would have skipped it."""


@dataclass(frozen=True)
class Recognition:
    """The decision about one pattern. It is true if accepted; a refused one still has its best guess."""

    verdict: Verdict
    label: str | None = None
    """The name of the grammar that won."""
    text: str = ""
    confidence: float = 0.0
    """The winner's share of the probability of all classes or, under one grammar, of all readings."""
    primitives: tuple[Found, ...] = ()
    detected: str = ""
    """What the detector alone would have read."""
    reason: str | None = None
    """Why the pattern was not accepted."""
    place: Place | None = None
    """Where it went wrong, if one place is to blame."""
    parse: Parse | None = field(default=None, repr=False, compare=False)
    """The parse behind the decision, which has the lattice and the runners-up: `parse.readings(5)`."""

    def __bool__(self) -> bool:
        return self.verdict == "accepted"

    @property
    def symbols(self) -> list[str]:
        return [found.symbol for found in self.primitives]

    @property
    def logp(self) -> float:
        return self.parse.logp if self.parse else -float("inf")

    @property
    def tree(self) -> ParseTree | None:
        """The structure of the reading. None if no reading fits, or if the grammar is of type 0 or 1."""
        return self.parse.tree if self.parse and self.parse.has_trees else None

    def _repr_svg_(self) -> str | None:
        return self.parse._repr_svg_() if self.parse else None


def place_of(lattice: Lattice, arc: int) -> Place:
    return tuple((lattice.spans if lattice.places is None else lattice.places)[arc].tolist())
