"""What the columns of one network's output mean to one grammar. Worked out once, and kept with the parser."""

from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

from patrec_base import Array
from patrec_syntax.ctc.machine import Machine, flatten
from patrec_syntax.ctc.trellis import Trellis
from patrec_syntax.inputs.frames import Frames
from patrec_syntax.inputs.lattice import SKIP
from patrec_syntax.parsing.arcs import UNKNOWN, read_as
from patrec_syntax.strings.earley.tables import Tables
from patrec_syntax.strings.network import Network
from patrec_syntax.strings.parser import Parser

_LATEST: "WeakKeyDictionary[Parser, Columns]" = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Columns:
    names: tuple[str, ...]
    blank: int
    indices: dict[str, int]
    """Of the grammar's primitives."""
    primitives: Array
    """For each column, the primitive that it is read as, or `SKIP` or `UNKNOWN`."""
    network: Network
    tables: Tables

    @classmethod
    def of(cls, frames: Frames, parser: Parser) -> "Columns":
        known = _LATEST.get(parser)
        if known is None or (known.names, known.blank) != (frames.names, frames.blank):
            indices = {name: index for index, name in enumerate(parser.primitives.tolist())}
            primitives = read_as(frames.names, indices, parser.cutter.skips)[:-1]
            primitives[frames.blank] = SKIP
            parts = frames.names, frames.blank, indices, primitives, parser.network, parser.tables(None)
            known = _LATEST[parser] = cls(*parts)
        return known

    @cached_property
    def machine(self) -> Machine | None:
        return flatten(self.network, self.tables.layout)

    @property
    def has_totals(self) -> bool:
        """False if anything derives no input in several ways, for the machine takes in only the best."""
        return len(self.tables.empty_edges) == len(self.tables.empty_scores)

    @cached_property
    def trellis(self) -> Trellis | None:
        if self.machine is None:
            return None
        members: dict[int, list[int]] = {}
        for primitive, columns in self._by_primitive.items():
            members.setdefault(self.terminal_of(primitive), []).extend(columns)
        return Trellis.of(self.machine, members)

    def spelling(self, primitives: list[int]) -> Trellis:
        """The trellis of one reading."""
        return Trellis.of(Machine.chain(primitives), self._by_primitive)

    def terminal_of(self, primitive: int) -> int:
        """`SKIP` and `UNKNOWN` stand for themselves."""
        return primitive if primitive < 0 else self.network.terminal_of[primitive]

    @cached_property
    def _by_primitive(self) -> dict[int, list[int]]:
        columns = {SKIP: [self.blank]}
        for column, primitive in enumerate(self.primitives.tolist()):
            if primitive != UNKNOWN and column != self.blank:
                columns.setdefault(primitive, []).append(column)
        return columns
