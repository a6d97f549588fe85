"""Matching a graph to one graph grammar a class."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar, NamedTuple, Self

import networkx as nx
import numpy as np

from patrec.classes.graphs.holdings import Holding
from patrec.classes.graphs.labelling import Labellers
from patrec.classes.graphs.prototypes import Prototypes
from patrec.classes.graphs.symbols import SEEN, UNSEEN, detected, seen_as, with_known_labels
from patrec.classes.graphs.views import Encoded, Structure
from patrec.classes.matcher import Matcher, Stored, best_score
from patrec.models.contents import checked_texts, require
from patrec.models.grammars import StoredGrammars
from patrec.recognition.primitives import Found
from patrec_base import Array
from patrec_syntax import Grammar, Parse
from patrec_syntax.graphs.files import as_graph
from patrec_syntax.graphs.parsing.prototypes import Correction
from patrec_syntax.graphs.text import graph_text


class Description(NamedTuple):
    graph: Any
    encoded: Encoded | None
    """None if the model has no prototypes."""


class GraphMatcher(Matcher[Description]):
    """Learned prototypes are scored in batches, and any other rule by the parser.

    A grammar of prototypes scores the sum over them, each at the quick bound on its edit distance.
    """

    KIND: ClassVar[str] = "graphs:grammars"

    def __init__(
        self,
        grammars: StoredGrammars,
        labellers: Labellers,
        prototypes: Prototypes | None = None,
        learned: Sequence[str] = (),
    ) -> None:
        """`learned` has the digest of the grammar that each class of `prototypes` stands for."""
        self.grammars, self._labellers, self._prototypes = grammars, labellers, prototypes
        self._learned, self._columns = list(learned), grammars.unedited(learned)
        self._holdings: dict[str, Holding | None] = {}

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
        costs = self._costs(description)
        sums = self._prototypes.scores(costs) if self._prototypes else np.empty(0)
        return np.array(
            [
                sums[self._columns[name]] if name in self._columns else self._score(description, name, costs)
                for name in self.grammars
            ]
        )

    def parse(self, description: Description, label: str) -> tuple[Parse, float]:
        """Under the whole of one class's grammar, with the score."""
        grammar = self.grammars[label]
        graph = self._as_read(description, grammar)
        if grammar.edits and (parse := _matched(grammar, graph)) and isinstance(parse.best, Correction):
            return parse, parse.total()
        parse = grammar.parse(graph, edits=grammar.edits)
        return parse, best_score(parse)

    def fit(self, description: Description, index: int, score: float) -> float:
        if self._prototypes is None or description.encoded is None:
            return score / int(1 + len(description.graph) + description.graph.size())
        label = list(self.grammars)[index]
        if label not in self._columns and not self._holding(label):
            return math.inf  # The held-out fits say nothing of a grammar of another sort.
        return self._prototypes.fit(description.encoded, score)

    def explain(self, description: Description, label: str) -> tuple[Parse, tuple[Found, ...]]:
        if holding := self._holding(label):
            grammar = holding.nearest(self._costs(description))
            grammar.name = label
            parse = _matched(grammar, self._as_read(description, grammar))
        else:
            parse, _ = self.parse(description, label)
        return parse, tuple(self._primitives(parse))

    def texts(self, parse: Parse, primitives: Sequence[Found], label: str) -> tuple[str, str]:
        best: Any = parse.best
        if not best:
            return "", ""
        return parse.text, graph_text(best.graph.source.graph.get(SEEN, best.graph.source))

    def with_grammars(self, grammars: StoredGrammars) -> Self:
        grammars.check_kind("graph")
        return type(self)(grammars, self._labellers, self._prototypes, self._learned)

    def stored(self) -> Stored:
        labellers, arrays = self._labellers.stored()
        prototypes, more = self._prototypes.stored() if self._prototypes else (None, {})
        settings = {"labellers": labellers, "prototypes": prototypes, "learned": self._learned}
        return settings, arrays | more

    @classmethod
    def restored(cls, grammars: StoredGrammars, stored: Stored) -> Self:
        settings, arrays = stored
        labellers = Labellers.restored((settings["labellers"], arrays))
        learned = checked_texts(settings["learned"])
        prototypes = settings["prototypes"] and Prototypes.restored((settings["prototypes"], arrays))
        require(
            len(learned) == (len(prototypes.rule_weights) if prototypes else 0), "a class has no prototypes"
        )
        return cls(grammars, labellers, prototypes or None, learned)

    def _primitives(self, parse: Parse) -> Iterator[Found]:
        best: Any = parse.best
        likeliest = parse.lattice.symbols_of(parse.lattice.best_path())
        for symbol, start, end, arc in parse.leaves:
            if arc is None:
                yield Found(symbol, (start, end), 0.0, None)
            else:
                seen = self._prototypes and seen_as(self._prototypes, best.graph, start, symbol)
                yield Found(
                    symbol, (start, end), math.exp(parse.lattice.logps[arc]), seen or likeliest[start]
                )

    def _costs(self, description: Description) -> Array:
        """Of matching each prototype."""
        prototypes, encoded = self._prototypes, description.encoded
        return prototypes.match(encoded).costs if prototypes and encoded else np.empty(0)

    def _score(self, description: Description, label: str, costs: Array) -> float:
        """Under a grammar that is not as it was learned."""
        if not (holding := self._holding(label)):
            return self.parse(description, label)[1]
        logps = holding.logps(costs)
        if holding.rest and (parse := _matched(holding.rest, self._as_read(description, holding.rest))):
            logps = np.append(logps, parse.total())
        return float(np.logaddexp.reduce(logps))

    def _holding(self, label: str) -> Holding | None:
        if self._prototypes and label not in self._holdings:
            self._holdings[label] = (
                Holding.learned(self._prototypes, self._columns[label], self.grammars.text(label))
                if label in self._columns
                else Holding.of(self._prototypes, self.grammars[label])
            )
        return self._holdings.get(label)

    def _as_read(self, description: Description, grammar: Grammar) -> Any:
        graph, encoded = description
        if UNSEEN in grammar.primitives:
            return with_known_labels(graph, grammar.primitives)
        if self._prototypes and encoded:
            return detected(self._prototypes, graph, encoded, grammar.primitives)
        return graph


def _matched(grammar: Grammar, graph: Any) -> Parse:
    """Each graph of a finite grammar, at the quick bound on its edit distance."""
    return grammar.parse(graph, edits=True, budget=0)
