"""The best derivation of a long lattice under a regular grammar, in memory that no grammar multiplies.

The tokens of a stretch are dropped once the next has begun, but for a checkpoint of its last few nodes. The
best path is then traced from the end, and each stretch is worked out again from its checkpoint.
"""

from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from patrec_base import Array, limits, past_limit
from patrec_syntax.budget import STEPS_A_CALL, TOO_LONG, Work
from patrec_syntax.forest.forest import unwound
from patrec_syntax.inputs.edits import Edits
from patrec_syntax.inputs.lattice import SKIP, Lattice
from patrec_syntax.parsing.arcs import Arcs
from patrec_syntax.parsing.derivation import Derivation
from patrec_syntax.parsing.events import KIND_BITS, READ, with_reads
from patrec_syntax.strings.earley.records import NONE
from patrec_syntax.strings.stretches.kernel import BEFORE, Stretch, Tokens, pass_tokens, trace

if TYPE_CHECKING:
    from patrec_syntax.strings.parser import Parser

_FEWEST_NODES, _MOST_NODES = 256, 4096
"""In a stretch, which is one call of a kernel, and so shorter under a large grammar."""
_TURNS_A_STEP = 2


class _Checkpoint(NamedTuple):
    """The tokens of `node`, and of those before it from which an arc could pass it."""

    node: int
    first: Array
    label: Array
    score: Array
    offset: int
    """Where they began in the stretch before."""


class _Passed(NamedTuple):
    arcs: Arcs
    order: Array
    """The index in `arcs` of each arc of `stretch`."""
    stretch: Stretch
    tokens: Tokens
    last: int
    turns: int

    def checkpoint(self, window: int) -> _Checkpoint:
        first = self.tokens.first[-window - 1 :]
        kept = slice(first[0], first[-1])
        label, score = self.tokens.label[kept].copy(), self.tokens.score[kept].copy()
        return _Checkpoint(self.last, first - first[0], label, score, int(first[0]))


class Stretches:
    """No arc of the lattice passes more than `window` nodes."""

    def __init__(self, parser: "Parser", lattice: Lattice, edits: Edits | None, window: int) -> None:
        self._parser, self._lattice, self._edits, self._window = parser, lattice, edits, window
        self._tables = parser.tables(edits)
        self._layout = layout = self._tables.layout
        self._turns_a_node = len(layout.move_symbol) + len(layout.step_target)
        self._length = min(max(5 * STEPS_A_CALL // self._turns_a_node, _FEWEST_NODES), _MOST_NODES)
        self._room = min((self._length + window + 1) * layout.labels, limits.chart // 4)
        self._columns = [np.empty(self._room, kind) for kind in (np.int32, float, np.int32, np.int32, bool)]
        self._seeds = np.flatnonzero(self._tables.empty_nodes[0] >= layout.terminals)
        """The nodes of the tables that derive no input, and so are the first tokens."""

    def best(self) -> Derivation | None:
        """Over arcs of its own, which are just those that it takes."""
        checkpoints = self._checkpoints()
        end = checkpoints[-1]
        goals = np.flatnonzero(end.label == self._parser.network.start)
        if not len(goals) or goals[-1] < end.first[-2]:
            return None
        own, events = self._traced(checkpoints, int(goals[-1]))
        tags = np.arange(len(own.source) + 1, dtype=np.int32) << KIND_BITS | READ
        events = with_reads(events, tags, np.append(own.primitive != SKIP, True))
        return self._parser.derivation(own, float(end.score[goals[-1]]), events)

    def furthest(self) -> tuple[int, list[int]]:
        """The last node that any token reaches, and the states there."""
        passed, network = self._pass(self._checkpoints()[-2]), self._parser.network
        first = passed.tokens.first
        node = int(first.searchsorted(first[-1])) - 1
        labels = passed.tokens.label[first[node] : first[-1]]
        states = labels[labels >= network.symbols].tolist() + [network.top + 1] * (network.start in labels)
        return passed.last - (len(first) - 2 - node), states

    def _checkpoints(self) -> list[_Checkpoint]:
        """As far as any token gets."""
        first = np.array([0] * self._window + [len(self._seeds)], np.int32)
        labels, scores = self._tables.empty_nodes[0, self._seeds], self._tables.empty_scores[self._seeds]
        checkpoints, work, kept = [_Checkpoint(0, first, labels, scores, 0)], Work(), 0
        while checkpoints[-1].node < self._lattice.last and len(checkpoints[-1].label):
            passed = self._pass(checkpoints[-1])
            work.spend(passed.turns / _TURNS_A_STEP)
            checkpoints.append(passed.checkpoint(self._window))
            if (kept := kept + len(checkpoints[-1].label)) > limits.chart:
                raise past_limit(TOO_LONG, "chart")
        return checkpoints

    def _pass(self, checkpoint: _Checkpoint) -> _Passed:
        """Work out the stretch that follows a checkpoint."""
        lattice, given = self._lattice, len(checkpoint.label)
        base, last = checkpoint.node + 1 - self._window, min(checkpoint.node + self._length, lattice.last)
        low, high = lattice.starts.searchsorted(np.array([base, last], lattice.starts.dtype))
        arcs = self._parser.arcs_of(lattice.select(slice(low, high)), self._edits, cheapest=True)
        order = np.flatnonzero((checkpoint.node < arcs.ends) & (arcs.ends <= last))
        order = order[arcs.ends[order].argsort(kind="stable")]
        start, end, terminal, score = (column[order] for column in self._parser.kernel_input(arcs)[:4])
        stretch = Stretch(start - base, end - base, terminal, score)
        first = np.append(checkpoint.first, np.zeros(last - checkpoint.node, np.int32))
        tokens = Tokens._make([first, *self._columns, *np.full((2, self._layout.labels), NONE, np.int32)])
        if given <= self._room:
            tokens.label[:given], tokens.score[:given] = checkpoint.label, checkpoint.score
        work = lattice.last * self._turns_a_node
        if (turns := pass_tokens(self._layout, stretch, tokens, self._window, work=work)) < 0:
            raise past_limit(TOO_LONG, "chart")
        arcs = replace(arcs, lattice=lattice, source=(arcs.source + low).astype(np.int32))
        return _Passed(arcs, order, stretch, tokens, last, turns)

    def _traced(self, checkpoints: list[_Checkpoint], token: int) -> tuple[Arcs, Array]:
        """The arcs that lead to a token of the last checkpoint, and the events of the string on them."""
        rows, parts = [np.array([[BEFORE, NONE, READ]], np.int32)], []
        written, path = np.empty((self._room, 3), np.int32), np.empty(self._length, np.int32)
        for end, begin in pairwise(reversed(checkpoints)):
            arcs, order, stretch, tokens, *_ = self._pass(begin)
            ends, work = (token + end.offset, len(begin.label)), self._lattice.last
            token, made, taken = trace(self._layout, stretch, tokens, *ends, written, path, work=work)
            rows.append(written[:made].copy())
            parts.append([column[order[path[:taken]]] for column in (arcs.source, arcs.primitive, arcs.cost)])
        events = self._events(token, rows)
        source, primitive, cost = (np.concatenate(part)[::-1] for part in zip(*parts, strict=True))
        starts, stops = self._lattice.starts[source], self._lattice.ends[source]
        return replace(arcs, source=source, primitive=primitive, cost=cost, starts=starts, ends=stops), events

    def _events(self, seed: int, rows: list[Array]) -> Array:
        """The rows are last first, and go on from a seed. The list is emptied, to free them."""
        empty = self._tables.empty_nodes[1:].T
        left, right, tag = np.concatenate([empty, *(part[::-1] for part in reversed(rows))]).T
        rows.clear()
        before = np.arange(-1, len(tag) - 1, dtype=np.int32)
        before[len(empty)] = self._seeds[seed]
        for tails in (left, right):
            np.copyto(tails, before, where=tails == BEFORE)
        return unwound(left, right, tag, len(tag) - 1, 2 * len(tag))
