"""The mapping between two ordered trees that saves most, by Zhang and Shasha's algorithm (1989).

In preorder, a subproblem is a pair of forests, each from some node to the end of a keyroot's subtree. A
keyroot is the root, or a node that is not a last child. The trees are mirrored if that leaves fewer
subproblems. The forests of all keyroots lie side by side, so that a row of all their tables is one loop.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from patrec_base import Array, Kernel, limits, past_limit
from patrec_syntax.budget import slices
from patrec_syntax.inputs.trees import FlatTree

_CELLS_A_STEP = 4  # A cell takes far less time than a step of a parser does.


class _Shape(NamedTuple):
    """A tree as it stands, or mirrored. Each array goes by the node's place in that preorder."""

    nodes: Array
    """The node's number in the tree as it stands."""
    sizes: Array
    keyroots: Array
    """Whether it is one."""
    levels: Array
    """By the node's number instead: how many keyroots other than the root it is or lies under."""


class _Forests(NamedTuple):
    """For each keyroot, innermost first: the empty forest, then each forest one node longer."""

    firsts: Array
    """The number of the forest's first node."""
    rests: Array
    """The forest that is left without that node's subtree."""
    filled: Array
    """Whether it has a node at all."""
    trees: Array
    """For each node, the forest that is its subtree. 0 for a leaf, for which nothing is to be solved."""


def best_saving(first: FlatTree, second: FlatTree, savings: Array) -> int:
    """What the best mapping saves. To each entry of `savings` it adds the best for the pair's children."""
    (ours, our_counts), (theirs, their_counts) = _shapes(first), _shapes(second)
    side = int(our_counts[1] * their_counts[1] < our_counts[0] * their_counts[0])
    height, width, shape = our_counts[side], their_counts[side], ours[side]
    cells, levels = height * width, shape.levels
    kept = int(levels[levels.argmax()]) + 1
    if cells > _CELLS_A_STEP * limits.work:
        raise past_limit(f"the distance of these trees takes {cells // _CELLS_A_STEP:,} steps", "work")
    if max(kept * width, height) > limits.chart:
        raise past_limit("the distance of these trees needs too large a table", "chart")
    rows, columns = _forests(shape, height), _forests(theirs[side], width)
    row, earlier = np.empty(width, np.int64), np.empty((kept, width), np.int64)
    for start, stop in slices(height, cells):
        _fill(rows, columns, levels, savings, row, earlier, start, stop, work=cells)
    return int(row[-1])


def best_pairs(first: FlatTree, second: FlatTree, savings: Array) -> Iterator[tuple[int, int]]:
    """The nodes that the best mapping pairs, from `savings` as `best_saving` left them."""
    our_ends, their_ends = np.array(first.ends), np.array(second.ends)
    forests = [(0, len(first), 0, len(second))]
    while forests:
        top, bottom, left, right = forests.pop()
        downs, rights = our_ends[top:bottom] - top, their_ends[left:right] - left
        gains = savings[top:bottom, left:right]
        table = _table(gains, downs, rights)
        row = column = 0
        while row < len(downs) and column < len(rights):
            down, across = int(downs[row]), int(rights[column])
            if table[row, column] == gains[row, column] + table[down, across]:
                yield top + row, left + column
                # If only their children are left, those are in this table.
                if (down, across) == gains.shape:
                    row, column = row + 1, column + 1
                    continue
                if down > row + 1 and across > column + 1:
                    forests.append((top + row + 1, top + down, left + column + 1, left + across))
                row, column = down, across
            elif table[row, column] == table[row + 1, column]:
                row += 1
            else:
                column += 1


def _table(gains: Array, downs: Array, rights: Array) -> Array:
    """What each pair of suffixes of two forests saves."""
    table = np.zeros((len(downs) + 1, len(rights) + 1), np.int64)
    for row in reversed(range(len(downs))):
        best = np.maximum(table[row + 1, :-1], gains[row] + table[downs[row], rights])
        table[row, -2::-1] = np.maximum.accumulate(best[::-1])
    return table


def _shapes(tree: FlatTree) -> tuple[tuple[_Shape, _Shape], tuple[int, int]]:
    """The tree as it stands and mirrored, and how many forests each has."""
    block = np.zeros((8, len(tree)), np.int64)
    shapes = _Shape(block[0], block[1], block[2], block[3]), _Shape(block[4], block[5], block[6], block[7])
    arities = np.fromiter(tree.arities, np.int64, len(tree))
    return shapes, _survey(arities, np.zeros_like(arities), *shapes, work=5 * len(tree))


def _forests(shape: _Shape, count: int) -> _Forests:
    # Unsigned indices spare the compiled loop a test for negative ones.
    firsts, rests = np.zeros(count, np.uint32), np.zeros(count, np.uint32)
    forests = _Forests(firsts, rests, np.zeros(count, np.bool_), np.zeros(len(shape.nodes), np.int64))
    _list_forests(shape, forests, work=count)
    return forests


@Kernel
def _survey(arities: Array, places: Array, plain: _Shape, mirrored: _Shape) -> tuple[int, int]:
    sizes = plain.sizes
    for node in range(len(arities) - 1, -1, -1):
        plain.nodes[node], sizes[node] = node, 1
        for _ in range(arities[node]):
            sizes[node] += sizes[node + sizes[node]]
    plain.keyroots[0], mirrored.keyroots[0], mirrored.sizes[0] = 1, 1, sizes[0]
    plain_count = mirrored_count = sizes[0] + 1
    for node in range(len(arities)):
        child = node + 1
        for turn in range(arities[node]):
            size = sizes[child]
            place = places[node] + 1 + node + sizes[node] - child - size
            places[child], mirrored.nodes[place], mirrored.sizes[place] = place, child, size
            plain.keyroots[child], mirrored.keyroots[place] = int(turn < arities[node] - 1), int(turn > 0)
            plain.levels[child] = plain.levels[node] + plain.keyroots[child]
            mirrored.levels[child] = mirrored.levels[node] + mirrored.keyroots[place]
            if size > 1:
                plain_count += (size + 1) * plain.keyroots[child]
                mirrored_count += (size + 1) * mirrored.keyroots[place]
            child += size
    return plain_count, mirrored_count


@Kernel
def _list_forests(shape: _Shape, forests: _Forests) -> None:
    empty = 0
    for keyroot in range(len(shape.nodes) - 1, -1, -1):
        size = shape.sizes[keyroot]
        if shape.keyroots[keyroot] and (size > 1 or keyroot == 0):
            for length in range(1, size + 1):
                place, forest = keyroot + size - length, empty + length
                forests.firsts[forest], forests.filled[forest] = shape.nodes[place], True
                forests.rests[forest] = forest - shape.sizes[place]
                if shape.sizes[place] == length > 1:
                    forests.trees[shape.nodes[place]] = forest
            empty += size + 1


@Kernel
def _fill(
    rows: _Forests,
    columns: _Forests,
    levels: Array,
    savings: Array,
    row: Array,
    earlier: Array,
    start: int,
    stop: int,
) -> None:
    """Move `row` on from one forest to the next. `earlier` keeps, by level, the rows still needed."""
    firsts, rests, filled, trees = columns
    for forest in range(start, stop):
        if not rows.filled[forest]:
            for column in range(len(row)):
                row[column] = 0
            continue
        node = rows.firsts[forest]
        level = levels[node]
        if not rows.trees[node]:
            for column in range(len(row)):
                earlier[level, column] = row[column]
        elif rows.trees[node] == forest:
            for other in range(len(trees)):
                savings[node, other] += row[max(trees[other] - 1, 0)]
        best = 0
        for column in range(len(row)):
            paired = savings[node, firsts[column]] + earlier[level, rests[column]]
            best = max(best, max(paired, row[column])) if filled[column] else 0
            row[column] = best
