"""One graph against many, under tables of costs: bounds for all at once, and a search for any one."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from patrec_base import Array, limits, past_limit
from patrec_syntax.budget import Budget
from patrec_syntax.graphs.distance.assignment import NONE, room_for
from patrec_syntax.graphs.distance.bounds import bound_each, grow, look_further
from patrec_syntax.graphs.distance.branching import branch, empty_stack
from patrec_syntax.graphs.distance.bundles import map_edges, price_bundles
from patrec_syntax.graphs.distance.layout import Layout
from patrec_syntax.graphs.distance.matching import Problem, empty_matching

_WORK_PER_STEP = 100
_WORK_PER_CALL = 100_000_000
_LONGEST_GROWTH = 2_000_000_000
"""Growth is cubic in the nodes. Past this work, which is about a second, it is left out."""
_DEAREST = 1e200
"""A greater cost forbids its edit, since sums of such costs would overflow."""
_PRECISION = 1e-7
"""Of a cost that is called exact: as a share of it, or below 1 as an amount."""
_SIGHT = 6
"""How many edges away `grow` compares the surroundings of two nodes."""


class Prices(NamedTuple):
    """The costs for nodes, or those for edges. Rows are the one graph's symbols, and columns the others'."""

    substitute: Array
    delete: Array
    insert: Array


def check_size(rows: int, columns: int) -> None:
    """Call it before making a table. A comparison keeps several of each size."""
    if 4 * rows * columns > limits.chart:
        raise past_limit(f"comparing these graphs needs tables of {rows:,} by {columns:,} entries", "chart")


class Comparison:
    """The best correspondences known, from the one graph of `a` to each graph of `b`."""

    def __init__(self, a: Layout, b: Layout, nodes: Prices, edges: Prices) -> None:
        self.a, self.b, self.nodes, self.edges = a, b, nodes, edges
        self._sizes = np.diff(b.node_start)
        rows, columns = len(a.node_symbol), int(self._sizes.max(initial=0))
        check_size(rows, columns)
        check_size(len(a.example), len(b.example))
        widest = [int(np.diff(side.member_start).max(initial=0)) for side in (a, b)]
        check_size(*widest)
        self._work = 6 * (rows + 1) * (self._sizes + 1) + a.first[-1] * np.diff(b.first[b.node_start])
        """About how often the inner loops turn for one assignment."""
        if (most := int(self._work.max(initial=0))) > limits.work:
            raise past_limit(f"comparing two of these graphs takes {most:,} steps", "work")
        self._state, self._task = empty_matching(rows, columns), room_for(rows, columns)
        self._bundle_task = room_for(*widest)
        self.node_images = np.full((len(self._sizes), rows), NONE)
        """For each graph and each node of `a`: the node that it becomes, or -1 if it is deleted."""
        self._bounds = np.zeros((len(self._sizes), 2))
        self._bound_all(_DEAREST)
        # An enormous cost drowns the others in rounding. One above every bound might as well be infinite.
        if self._blur(worst := float(self.costs.max(initial=0.0))):
            self._bound_all(worst)

    @cached_property
    def edge_images(self) -> Array:
        """Like `node_images`."""
        images = np.full((len(self._sizes), len(self.a.edge_symbol)), NONE)
        arguments = self.a, self.b, self._edge_change, self._bundle_task, self.node_images, images
        map_edges(*arguments, work=10 * images.size)
        return images

    @cached_property
    def costs(self) -> Array:
        """What each correspondence costs."""
        a, b = self.a, self.b
        nodes = _costs(self.nodes, a.node_symbol, b.node_symbol, b.node_start, self.node_images)
        return nodes + _costs(self.edges, a.edge_symbol, b.edge_symbol, b.edge_start, self.edge_images)

    def lower_bound(self, graph: int) -> float:
        """The least that the distance can be. It equals the cost if that is known to be the distance."""
        cost, gap = float(self.costs[graph]), self._gap(graph)
        return 0.0 if gap and cost > self._ceiling else max(0.0, cost - gap - self._blur(cost))

    def improve(self, graph: int, budget: Budget) -> None:
        """Search until the distance to one graph is known, or the budget is spent."""
        if self._gap(graph) and budget.spent < budget.steps:
            self._grow(graph, budget)
            if self._gap(graph):
                self._branch(graph, budget)
            self._forget("costs", "edge_images")

    def _bound_all(self, ceiling: float) -> None:
        """Start afresh, with the edits that cost more than `ceiling` forbidden."""
        self._ceiling, self.node_images[:], self._bounds[:] = ceiling, NONE, 0.0
        self._problem, self._edge_change = self._pose()
        self._forget("costs", "edge_images", "_margin")
        work = 2 * int(self._work.sum())
        for graphs in np.array_split(np.arange(len(self._sizes)), 1 + work // _WORK_PER_CALL):
            step = partial(bound_each, self._problem, self._state, self._task, graphs, *self._best, work=work)
            _interruptibly(step, int(self._work[graphs].max(initial=0)))

    def _forget(self, *cached: str) -> None:
        for name in cached:
            vars(self).pop(name, None)

    def _blur(self, cost: float) -> float:
        """What rounding may hide from the search, or 0 if that does not matter beside this cost."""
        tolerance = self._problem.tolerance
        return tolerance if cost and tolerance > _PRECISION * max(cost, 1.0) else 0.0

    @property
    def _best(self) -> tuple[Array, Array]:
        return self.node_images, self._bounds

    def _gap(self, graph: int) -> float:
        gap = float(self._bounds[graph, 1] - self._bounds[graph, 0])
        return gap if gap > self._margin else 0.0

    @cached_property
    def _margin(self) -> float:
        """The least saving that there can be, but for rounding. Whole costs let a search stop far sooner."""
        tables = self._problem.node_change, self._problem.bundle_change
        is_whole = self._problem.tolerance < 1e-3 and all((table == table.round()).all() for table in tables)
        return 0.99 if is_whole else self._problem.tolerance

    def _pose(self) -> tuple[Problem, Array]:
        a, b = self.a, self.b
        tables = *self.nodes, *self.edges
        largest = max(float(table.max(initial=0.0, where=table <= self._ceiling)) for table in tables) or 1.0
        # A forbidden edit is one that costs more than all the others together.
        items = len(a.node_symbol) + len(a.edge_symbol) + np.diff(b.node_start + b.edge_start).max(initial=0)
        ban = np.ceil(largest) * (items + 1) if largest >= 1 else largest * (items + 1)
        node_change, edge_change = (
            np.minimum(substitute, 3 * ban) - np.minimum(delete, ban)[:, None] - np.minimum(insert, ban)
            for substitute, delete, insert in (self.nodes, self.edges)
        )
        bundle_change = np.empty((len(a.example), len(b.example)))
        price_bundles(
            a, b, edge_change, self._bundle_task, bundle_change, work=4 * len(a.member) * len(b.example)
        )
        return Problem(a, b, node_change, bundle_change, 1e-13 * float(ban)), edge_change

    def _grow(self, graph: int, budget: Budget) -> None:
        """Try several seeds. This finds what an assignment misses where many nodes look alike."""
        rows, size, work = len(self._state.image), int(self._sizes[graph]), int(self._work[graph])
        growing = work + rows * rows * size // 4
        if _SIGHT * work + growing > _LONGEST_GROWTH:
            return
        likeness = np.zeros((rows, size))
        for _ in range(_SIGHT):
            look_further(self._problem, self._state, self._task, graph, likeness, work=work)
            likeness = self._task.cost[:, :size].copy()
        budget.spent += _SIGHT * work // _WORK_PER_STEP
        unlikeness = likeness - (likeness.min(axis=0) + likeness.min(axis=1, keepdims=True)) / 2
        tries = int(min(rows, 1 + max(0, budget.steps - budget.spent) * _WORK_PER_STEP / (4 * growing)))
        for seed in unlikeness.min(axis=1).argsort(kind="stable")[:tries].tolist():
            if self._gap(graph):
                grow(self._problem, self._state, graph, seed, unlikeness, *self._best, work=growing)
                budget.spent += 1 + growing // _WORK_PER_STEP

    def _branch(self, graph: int, budget: Budget) -> None:
        work = int(self._work[graph])
        stack = empty_stack(graph, self._margin, len(self._state.image), int(self._sizes[graph]))
        slice_ = 16
        while (turns := int(min(slice_, (budget.steps - budget.spent) * _WORK_PER_STEP / work))) > 0:
            taken = branch(
                self._problem, self._state, self._task, stack, turns, *self._best, work=turns * work
            )
            budget.spent += 1 + taken * work // _WORK_PER_STEP
            if stack.depth[0] == 0:
                self._bounds[graph, 0] = self._bounds[graph, 1]
                return
            slice_ = min(2 * slice_, 1 + _WORK_PER_CALL // work)


def _interruptibly(step: Callable[[], None], work: int) -> None:
    """An assignment cannot be left half done. A long one gets its own thread, so that Ctrl-C is heard."""
    if work < _WORK_PER_CALL:
        return step()
    from multiprocessing.pool import ThreadPool

    with ThreadPool(1) as pool:
        return pool.apply(step)


def _costs(prices: Prices, ours: Array, theirs: Array, start: Array, images: Array) -> Array:
    """Summed edit by edit, so that equal graphs are at exactly 0 and a forbidden edit gives `inf`."""
    graph, item = (images != NONE).nonzero()
    image = start[graph] + images[graph, item]
    paid = prices.insert[theirs]
    paid[image] = prices.substitute[ours[item], theirs[image]]
    owner = np.arange(len(images)).repeat(np.diff(start))
    deleted: Array = np.where(images == NONE, prices.delete[ours], 0.0).sum(axis=1)
    return deleted + np.bincount(owner, paid, len(images))
