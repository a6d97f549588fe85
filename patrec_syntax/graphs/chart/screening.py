"""Quick tests that reject a graph without a search, and say why."""

from collections.abc import Sequence

from patrec_syntax.graphs.chart.host import Host
from patrec_syntax.graphs.chart.profiles import EXCESS, NONE, PIECES
from patrec_syntax.graphs.chart.skeleton import core, is_one_edge
from patrec_syntax.graphs.chart.tables import Star, Tables
from patrec_syntax.trees.text import shown

_MOST_LISTED = 8


def objection(tables: Tables, is_series_parallel: bool, host: Host, names: Sequence[object]) -> str | None:
    """Why no derivation can cover the graph, if that is plain. `names` are those of its nodes."""
    if (whole := tables.profiles[0]) is None:
        return "the grammar derives no graph at all"
    for star, nodes in host.stars.items():
        if not tables.roles_of(star):
            return f"no rule makes a node like {names[nodes[0]]}, which has {_described(star)}"
    if is_series_parallel and len(host.pieces.whole) == 1 and not is_one_edge(host.skeleton):
        left = listed([names[node] for node in host.skeleton])
        return f"it is not series-parallel: merging edges in series and in parallel leaves the nodes {left}"
    low, high = whole.get((PIECES, 0), NONE)
    if not low <= (count := len(host.pieces.whole)) <= high:
        return f"it has {_counted(count, 'connected component')}, and the grammar allows {_span(low, high)}"
    low, high = (host.node_count + excess for excess in whole.get(EXCESS, NONE))
    if not low <= len(host.edges) <= high:
        wanted = _span(max(0, low), high)
        return f"it has {_counted(len(host.edges), 'edge')}, and for its nodes the grammar allows {wanted}"
    if knot := [names[node] for node in core(host.skeleton, tables.width)]:
        return f"the nodes {listed(knot)} are joined more tightly than rules of treewidth {tables.width} can"
    return None


def listed(nodes: Sequence[object]) -> str:
    more = f" and {len(nodes) - _MOST_LISTED} more" if len(nodes) > _MOST_LISTED else ""
    return ", ".join(map(str, nodes[:_MOST_LISTED])) + more


def _described(star: Star) -> str:
    label = "no label" if star.labels is None else "the label " + " or ".join(map(shown, sorted(star.labels)))
    if star.out is None:
        return f"{label} and {_counted(star.degree, 'edge')}"
    return f"{label}, {_counted(star.degree - star.out, 'edge')} in and {star.out} out"


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def _span(low: float, high: float) -> str:
    if high <= low:
        return f"{low:.0f}"
    return f"{low:.0f} or more" if high == float("inf") else f"{low:.0f} to {high:.0f}"
