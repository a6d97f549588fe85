"""Any input as a lattice whose symbols are single characters."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from patrec_syntax.inputs.lattice import Lattice
from patrec_syntax.strings.parser import as_lattice


def characters_of(x: str | Iterable[object] | Lattice) -> Lattice:
    lattice = replace(Lattice.from_symbols(x), text=x) if isinstance(x, str) else as_lattice(x)
    return lattice if all(len(name) == 1 for name in lattice.alphabet) else _spelled_out(lattice)


def _spelled_out(lattice: Lattice) -> Lattice:
    """An arc becomes a chain of arcs, each with its place. The first has its score."""
    # The entry past the alphabet serves the arcs without a symbol, whose label is -1.
    words: list[list[str | None]] = [[*name] or [None] for name in (*lattice.alphabet, "")]
    letters = Lattice.from_symbols(letter for word in words for letter in word)
    sizes = np.array(list(map(len, words)))
    lengths = sizes[lattice.labels]
    arc = np.arange(len(lengths)).repeat(lengths)
    step = np.arange(len(arc)) - (lengths.cumsum() - lengths)[arc]
    # A chain's own nodes come right after the node that it leaves.
    added = np.append(0, (lengths - 1).cumsum())
    nodes = np.arange(lattice.last + 1)
    nodes += added[lattice.starts.searchsorted(nodes)]
    inner = (lattice.starts + added[:-1])[arc] + step
    pieces = lattice.select(arc)
    pieces = replace(
        pieces,
        last=int(nodes[-1]),
        starts=np.where(step == 0, nodes[pieces.starts], inner).astype(np.int32),
        ends=np.where(step == lengths[arc] - 1, nodes[pieces.ends], inner + 1).astype(np.int32),
        labels=letters.labels[(sizes.cumsum() - sizes)[pieces.labels] + step],
        logps=np.where(step == 0, pieces.logps, 0.0),
        alphabet=letters.alphabet,
    )
    return pieces.select(np.argsort(pieces.starts, kind="stable"))
