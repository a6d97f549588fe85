"""A class's grammar as text: one alternative a prototype, with its components as nonterminals."""

from collections import Counter
from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any

from patrec.classes.characters.costs import Costs
from patrec.classes.prototypes.texts import edits_text
from patrec_base import InputError
from patrec_syntax import Nonterminal
from patrec_syntax.notation.writer import alternatives_text, sequence_text

INK, MOVE = "ink", "move"
"""The symbols of a step that no primitive reads."""

Nesting = tuple[tuple[int, str], ...]
"""The components that hold a stroke, outermost first, each with a number of its own."""

_LEGEND = '# "7" is example 7 as a whole, "7.2.1" piece 1 of its stroke 2, and "7.2-3" the move to stroke 3.'


def symbols_of(prototype: int, counts: Sequence[int]) -> list[str]:
    """The names of a prototype's primitives, from how many each stroke has.

    >>> symbols_of(7, [1, 2])
    ['7.1.1', '7.1-2', '7.2.1', '7.2.2']
    """
    symbols = []
    for stroke, count in enumerate(counts, 1):
        symbols += [f"{prototype}.{stroke}.{piece}" for piece in range(1, count + 1)]
        symbols.append(f"{prototype}.{stroke}-{stroke + 1}")
    return symbols[:-1]


def nestings_in(tree: Any, strokes: int) -> list[Nesting]:
    """For each stroke, from a tree of dicts with `element` and `children`, whose leaves number strokes.

    The root is the character itself. It, lists, and components without a name get no nonterminal.
    """
    found: dict[int, Nesting] = {}
    pending: list[tuple[Any, Nesting]] = [(tree, ())]
    for number, (node, above) in enumerate(pending):
        if isinstance(node, Mapping) and isinstance(node.get("children"), list | tuple):
            inside = (*above, (number, str(node["element"]))) if number and node.get("element") else above
            pending += [(child, inside) for child in node["children"]]
        elif isinstance(node, list | tuple):
            pending += [(child, above) for child in node]
        elif isinstance(node, Integral) and 0 <= int(node) < strokes:
            found.setdefault(int(node), above)
        else:
            raise InputError(
                'its `tree` must be made of {"element": name, "children": [...]} '
                f"and stroke numbers from 0 to {strokes - 1}, unlike {node!r:.60}"
            )
    return [found.get(stroke, ()) for stroke in range(strokes)]


def grammar_text(
    label: str, prototypes: Mapping[int, tuple[Sequence[int], Sequence[Nesting]]], costs: Costs
) -> str:
    """`prototypes` has, by number, the primitives and the nesting of each stroke."""
    rules = _Rules(label)
    for prototype, (counts, nestings) in prototypes.items():
        rules.add(prototype, counts, nestings)
    edits = edits_text(costs.insertion, {INK: costs.stray_ink, MOVE: costs.stray_move})
    lines = [alternatives_text(head, list(map(" ".join, options))) for head, options in rules.options.items()]
    return "\n".join([_LEGEND, *edits, *lines, ""])


class _Rules:
    def __init__(self, label: str) -> None:
        self.options: dict[str, list[list[str]]] = {}
        self._uses: Counter[str] = Counter()
        self._start = self._head(label)

    def add(self, prototype: int, counts: Sequence[int], nestings: Sequence[Nesting]) -> None:
        """A component that other strokes interrupt becomes one nonterminal for each of its runs."""
        symbols = (f'"{symbol}"' for symbol in symbols_of(prototype, counts))
        bodies, before = [[f'"{prototype}"']], Nesting()
        self.options[self._start].append(bodies[0])
        for stroke, (count, nesting) in enumerate(zip(counts, nestings, strict=True)):
            shared = sum(ours == theirs for ours, theirs in zip(before, nesting, strict=False))
            del bodies[shared + 1 :]
            if stroke:
                bodies[-1].append(next(symbols))
            for _, name in nesting[shared:]:
                bodies[-1].append(head := self._head(name))
                bodies.append([])
                self.options[head].append(bodies[-1])
            bodies[-1] += [next(symbols) for _ in range(count)]
            before = nesting

    def _head(self, name: str) -> str:
        """A new nonterminal: `口`, and then `口_2`."""
        while True:
            self._uses[name] += 1
            numbered = name if self._uses[name] == 1 else f"{name}_{self._uses[name]}"
            head = sequence_text([Nonterminal(numbered)])
            if head not in self.options:
                self.options[head] = []
                return head
