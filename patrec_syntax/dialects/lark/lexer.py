"""Plain text as a lattice of tokens, cut as Lark's dynamic lexer cuts it.

Each terminal has at most one match at a position: the one that its regex prefers. It is tried only where
a terminal that it may follow has ended. An arc reaches back over the ignored text before its token, so two
ways to ignore the same text are one path.
"""

from heapq import heappop, heappush

import numpy as np

from patrec_base import Array
from patrec_syntax.dialects.lark.definition import Definition
from patrec_syntax.dialects.lark.lookahead import lookahead
from patrec_syntax.inputs.lattice import SKIP, Lattice


class Lexer:
    """`alphabet` has the symbol for each of the definition's `used` terminals."""

    def __init__(self, definition: Definition, alphabet: tuple[str, ...]) -> None:
        labels = {name: 1 << label for label, name in enumerate(definition.used)}
        first, follow, _ = lookahead(definition.productions, labels)
        self._alphabet = alphabet
        self._first = first[definition.start]
        self._ignored = [definition.patterns[name] for name in definition.ignored]
        self._terminals = [
            (label, definition.patterns[name], follow[name]) for label, name in enumerate(labels)
        ]

    def lattice(self, text: str) -> Lattice:
        origins, starts, ends, labels = self._arcs(text).T
        nodes = np.unique(np.concatenate([[0, len(text)], ends]))
        spans = np.array([starts, ends]).T
        return Lattice(
            len(nodes) - 1,
            nodes.searchsorted(origins).astype(np.int32),
            nodes.searchsorted(ends).astype(np.int32),
            labels.astype(np.int32),
            np.zeros(len(labels)),
            self._alphabet,
            spans,
            text=text,
        )

    def past_ignored(self, text: str, position: int) -> list[int]:
        """This position, and each one that ignored terminals lead to from it."""
        reached = [position]
        for start in reached:
            for pattern in self._ignored:
                if (match := pattern.match(text, start)) and match.end() not in reached:
                    reached.append(match.end())
        return reached

    def _arcs(self, text: str) -> Array:
        """Rows of (end of the token before, start, end, label). Ignored text at the end is an arc too."""
        arcs: list[int] = []
        agenda, expected = [0], {0: self._first}
        candidates = {}
        while agenda:
            origin = heappop(agenda)
            bits = expected.pop(origin)
            if bits not in candidates:
                candidates[bits] = [terminal for terminal in self._terminals if bits >> terminal[0] & 1]
            for start in self.past_ignored(text, origin):
                if origin < start == len(text):
                    arcs += origin, start, start, SKIP
                for label, pattern, followers in candidates[bits]:
                    if match := pattern.match(text, start):
                        end = match.end()
                        arcs += origin, start, end, label
                        if end not in expected:
                            heappush(agenda, end)
                        expected[end] = expected.get(end, 0) | followers
        return np.array(arcs, np.int64).reshape(-1, 4)
