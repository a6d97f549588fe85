"""From the choices that a search made back to the productions that they stand for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from patrec_syntax.graphs.chart.host import Reading
from patrec_syntax.graphs.chart.program import Bind, Call, Choose, Read, Step
from patrec_syntax.graphs.productions import Production


@dataclass
class Match:
    """A production on nodes of the input. Its `readings` and `children` go by the index of the part."""

    production: Production
    nodes: dict[int, int]
    readings: dict[int, tuple[int, Reading]] = field(default_factory=dict)
    """With the atom that is read."""
    children: dict[int, "Match"] = field(default_factory=dict)


def replay(steps: Sequence[Step], choice_for: Callable[[Step], Any]) -> list[Match]:
    """The leftmost derivation. The choices are asked for from the top down, and right before left."""
    top = Match(Production(-1, 0, (), ()), {})
    pending: list[tuple[Call, Sequence[int], Match, Sequence[int]]] = [(Call(0, ()), (), top, [0])]
    while pending:
        call, outer, match, parts = pending.pop()
        step, nodes = steps[call.step], [outer[node] for node in call.nodes]
        if isinstance(step, Read | Choose) and match is not top:
            match.nodes.update(zip(dict.fromkeys(match.production.parts[parts[0]].nodes), nodes, strict=True))
        if isinstance(step, Read):
            match.readings[parts[0]] = choice_for(step)
        elif isinstance(step, Choose):
            alternative, then = step.options[choice_for(step)]
            for production in alternative.origin:
                match.children[parts[0]] = Match(production, dict(enumerate(nodes)))
                match, parts = match.children[parts[0]], [0]
            if then:
                pending.append((then, nodes, match, range(len(alternative.parts))))
        elif isinstance(step, Bind):
            pending.append((step.then, [*nodes, choice_for(step)], match, parts))
        else:
            for side, is_left in ((step.left, True), (step.right, False)):
                own = [part for index, part in enumerate(parts) if (index in step.left_parts) == is_left]
                pending.append((side, nodes, match, own))
    matches, later = [], [top.children[0]]
    while later:
        matches.append(match := later.pop())
        later += (match.children[part] for part in sorted(match.children, reverse=True))
    return matches
