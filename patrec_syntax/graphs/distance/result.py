"""An edit distance, with the correspondence and the edits behind it."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from patrec_syntax.graphs.distance.labelled import Labelled
from patrec_syntax.graphs.flat import GraphEdit


@dataclass(frozen=True, eq=False, repr=False)
class GraphDistance:
    """What `graph_distance` returns. `float()` of it is its cost."""

    cost: float
    """Of the edits and of any uncertain labels: the distance if `is_exact`, and else an upper bound."""
    lower_bound: float
    edits: Sequence[GraphEdit]
    """What turns the first graph into the second: substitutions and deletions, and then insertions."""
    images: Sequence[int]
    """For each node and then each edge of the first graph: its place in the second, counted so, or -1."""
    first: Labelled
    second: Labelled

    def __float__(self) -> float:
        return self.cost

    def __str__(self) -> str:
        if self.is_exact:
            return f"{self.cost:g}"
        return f"{self.cost:g} (an upper bound: the distance is at least {self.lower_bound:g})"

    def __repr__(self) -> str:
        return f"<GraphDistance {self}>"

    @property
    def is_exact(self) -> bool:
        return self.lower_bound == self.cost

    @cached_property
    def nodes(self) -> dict[Hashable, Hashable]:
        """The node of the second graph that each node of the first becomes. Deleted ones are left out."""
        pairs = zip(self.first.nodes, self.images, strict=False)
        return {node: self.second.nodes[image] for node, image in pairs if image >= 0}

    @cached_property
    def edges(self) -> dict[Any, Any]:
        """The same for edges, which are named as `graph.edges` names them."""
        pairs = zip(self.first.edges, self.images[len(self.first.nodes) :], strict=True)
        return {edge: self.second.edges[at - len(self.second.nodes)] for edge, at in pairs if at >= 0}
