"""Matching a graph to one graph grammar a class."""

import math
import os
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, NamedTuple, Self

import networkx as nx
import numpy as np

from patrec.classes.graphs.labelling import Labellers
from patrec.classes.graphs.prototypes import Prototypes
from patrec.classes.graphs.symbols import SEEN, detected
from patrec.classes.graphs.views import Encoded, Structure
from patrec.classes.matcher import Matcher, Stored
from patrec.models.grammars import StoredGrammars, digests
from patrec.recognition.result import Found
from patrec_base import Array, InputError
from patrec_syntax import Grammar, Parse
from patrec_syntax.graphs import files, text


class Description(NamedTuple):
    graph: Any
    encoded: Encoded | None
    """None if the model has no prototypes."""


def as_graph(x: Any) -> Any:
    """A networkx graph, from itself, from the path of a graph file, or from its text."""
    if isinstance(x, os.PathLike) or (isinstance(x, str) and x.lower().endswith(files.SUFFIXES)):
        return files.read_graph(x)
    if isinstance(x, str):
        return text.read_graph(x)
    if not isinstance(x, nx.Graph):
        raise InputError(
            f"the classes are of graphs: give a networkx graph or a graph file, not {type(x).__name__}"
        )
    return x


class GraphMatcher(Matcher[Description]):
    """Learned prototypes are scored in batches, and any other grammar by the parser.

    A grammar of prototypes scores the sum over them, each at the quick bound on its edit distance.
    """

    KIND: ClassVar[str] = "graphs:grammars"

    def __init__(
        self,
        grammars: Mapping[str, Grammar],
        labellers: Labellers,
        prototypes: Prototypes | None = None,
        learned: Sequence[str] = (),
    ) -> None:
        """`learned` has the digest of the grammar that each class of `prototypes` stands for."""
        self.grammars = StoredGrammars(grammars)
        self._labellers, self._prototypes, self._digests = labellers, prototypes, list(learned)
        texts = self.grammars.texts() if learned else {}
        known = {digest: index for index, digest in enumerate(learned)}
        pairs = zip(texts, digests(texts.values()), strict=True)
        self._columns = {name: known[digest] for name, digest in pairs if digest in known}

    @classmethod
    def learned(cls, texts: Mapping[str, str], prototypes: Prototypes, labellers: Labellers) -> Self:
        return cls(StoredGrammars(texts), labellers, prototypes, digests(texts.values()))

    def describe(self, x: Any) -> Description:
        graph = self._labellers.applied(as_graph(x))
        if self._prototypes is None:
            return Description(graph, None)
        if graph.is_directed() and not self._prototypes.is_directed:
            # `to_undirected` would merge two edges that run opposite ways.
            directed, graph = graph, nx.MultiGraph()
            graph.add_nodes_from(directed.nodes(data=True))
            graph.add_edges_from(directed.edges(data=True))
        return Description(graph, self._prototypes.encoder.encode(Structure.of(graph)))

    def scores(self, description: Description) -> Array:
        sums = np.empty(0)
        if self._prototypes and description.encoded and self._columns:
            sums = self._prototypes.scores(self._prototypes.match(description.encoded).costs)
        return np.array(
            [
                sums[self._columns[name]] if name in self._columns else self.parse(description, name)[1]
                for name in self.grammars
            ]
        )

    def parse(self, description: Description, label: str) -> tuple[Parse, float]:
        """Under one class's grammar, with the score."""
        grammar, (graph, encoded) = self.grammars[label], description
        if self._prototypes and encoded:
            graph = detected(self._prototypes, graph, encoded, grammar.primitives)
        if (
            grammar.edits
            and (parse := grammar.parse(graph, edits=True, budget=0))
            and hasattr(parse.best, "distance")
        ):
            return parse, parse.total()
        parse = grammar.parse(graph, edits=grammar.edits)
        return parse, parse.logp

    def fit(self, description: Description, index: int, score: float) -> float:
        if self._prototypes is None or description.encoded is None:
            return score / int(1 + len(description.graph) + description.graph.size())
        if list(self.grammars)[index] not in self._columns:
            return math.inf  # The held-out fits say nothing of an edited grammar.
        return self._prototypes.fit(description.encoded, score)

    def explain(self, description: Description, label: str) -> tuple[Parse, tuple[Found, ...]]:
        parse, _ = self.parse(description, label)
        lattice = parse.lattice
        seen = lattice.symbols_of(lattice.best_path())
        return parse, tuple(
            Found(symbol, (start, end), 0.0, None)
            if arc is None
            else Found(symbol, (start, end), math.exp(lattice.logps[arc]), seen[start])
            for symbol, start, end, arc in parse.leaves
        )

    def texts(self, parse: Parse, primitives: Sequence[Found], label: str) -> tuple[str, str]:
        best: Any = parse.best
        if not best:
            return "", ""
        return parse.text, text.graph_text(best.graph.source.graph.get(SEEN, best.graph.source))

    def with_grammars(self, grammars: Mapping[str, Grammar]) -> Self:
        matcher = type(self)(grammars, self._labellers, self._prototypes, self._digests)
        for name in grammars:
            if name not in matcher._columns and grammars[name].kind != "graph":
                raise InputError(
                    f"the classes are of graphs, but the grammar for `{name}` has no `%kind graph`"
                )
        return matcher

    def stored(self) -> Stored:
        labellers, arrays = self._labellers.stored()
        prototypes, more = self._prototypes.stored() if self._prototypes else (None, {})
        return {"labellers": labellers, "prototypes": prototypes, "learned": self._digests}, arrays | more

    @classmethod
    def restored(cls, grammars: Mapping[str, Grammar], stored: Stored) -> Self:
        settings, arrays = stored
        labellers, learned = (
            Labellers.restored((settings["labellers"], arrays)),
            list(map(str, settings["learned"])),
        )
        prototypes = settings["prototypes"] and Prototypes.restored((settings["prototypes"], arrays))
        if len(learned) != (len(prototypes.rule_weights) if prototypes else 0):
            raise InputError("the classifier is damaged: it does not have prototypes for each class")
        return cls(grammars, labellers, prototypes or None, learned)
