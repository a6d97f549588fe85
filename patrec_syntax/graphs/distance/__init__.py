"""Graph edit distance: the cheapest insertions, deletions and relabellings of nodes and edges."""

from patrec_syntax.graphs.distance.labelled import GraphSet
from patrec_syntax.graphs.distance.measure import graph_distance, graph_distances
from patrec_syntax.graphs.distance.result import GraphDistance, GraphEdit

__all__ = ["GraphDistance", "GraphEdit", "GraphSet", "graph_distance", "graph_distances"]
