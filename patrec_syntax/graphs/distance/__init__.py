"""Graph edit distance: the cheapest insertions, deletions and relabellings of nodes and edges."""

from patrec_syntax.graphs.distance.labelled import GraphSet
from patrec_syntax.graphs.distance.measure import graph_distance, graph_distances
from patrec_syntax.graphs.distance.result import GraphDistance

__all__ = ["GraphDistance", "GraphSet", "graph_distance", "graph_distances"]
