import numpy as np
import pytest

from patrec.ink import as_ink
from patrec.ink.features import describe, surroundings
from patrec.ink.groups import group_strokes, padded
from patrec.ink.layout import Layout
from patrec.ink.line import standard_line
from patrec.models.readers.second_look import SecondLook
from patrec.training.ink.distortion import Writing
from patrec_base import InputError

SMALL, TALL, BAR = range(3)
HEIGHTS = np.array([0.5, 1, 1])
HOOK, STEM = np.array([[0.6, -1], [0, -0.8], [0, -0.2], [0.6, 0]]), np.array([[0, -1], [0, 0]])


def learned_layout():
    """From lines of any size and place, on which the first symbol is half as large as the others."""
    rng, lines = np.random.default_rng(0), []
    for labels in rng.integers(3, size=(60, 5)):
        left, heights = np.arange(5), HEIGHTS[labels] * rng.uniform(0.8, 1.2)
        boxes = np.column_stack([left, -heights, left + 0.6 * heights * (labels != BAR), 0 * left])
        lines.append((boxes + rng.normal(0, 0.02, (5, 4)) + np.tile([0, rng.normal()], 2), labels))
    return Layout.fitted(lines, 3)


def looked_at(layout, shapes, probabilities):
    """Each stroke is a symbol, and too far from the next to be grouped with it."""
    line = standard_line(as_ink([shape + np.array([2 * at, 0]) for at, shape in enumerate(shapes)]))
    groups = group_strokes(line)
    rows = describe(line.points, groups.members, surroundings(line, groups.members))
    return np.exp(SecondLook(layout)(np.log(probabilities), groups, rows))


@pytest.mark.parametrize("truth", [SMALL, TALL])
def test_size_beside_the_others_settles_a_tie_and_the_sum_stays(truth):
    given = np.array([[1e-3, 1e-3, 0.9], [0.3, 0.3, 1e-3], [1e-3, 1e-3, 0.9]])
    revised = looked_at(learned_layout(), [STEM, HOOK * HEIGHTS[truth], STEM], given)
    assert revised[1, truth] > 0.5
    assert revised.sum(axis=1) == pytest.approx(given.sum(axis=1))


def test_a_symbol_alone_has_nothing_to_be_measured_by():
    given = np.array([[0.5, 0.3, 0.1]])
    assert looked_at(learned_layout(), [HOOK], given) == pytest.approx(given, abs=1e-3)


def test_a_doubtful_shape_is_read_as_its_like_was():
    given = np.array([[0.98, 0.01, 0.01], [0.4, 0.5, 0.1], [0.01, 0.98, 0.01]])
    assert looked_at(Layout.fitted([], 3), [HOOK, HOOK, STEM], given).argmax(axis=1).tolist() == [0, 0, 1]


@pytest.mark.parametrize("table", [np.ones((2, 4, 4)), np.zeros((2, 3, 4)), np.full((2, 3, 4), np.nan)])
def test_a_damaged_layout_is_refused(table):
    with pytest.raises(InputError, match="damaged"):
        Layout.stored(table, 3)


@pytest.mark.parametrize("seed", range(4))
def test_the_best_path_has_each_stroke_once_and_groups_are_apart_as_sets_are(seed):
    rng = np.random.default_rng(seed)
    groups = group_strokes(standard_line(as_ink(rng.uniform(0, 1, (7, 3, 2)) + rng.uniform(0, 2, (7, 1, 1)))))
    sets = [set(members) - {-1} for members in groups.members.tolist()]
    path = groups.best_path(rng.normal(size=len(sets)))
    assert sorted(stroke for group in path for stroke in sets[group]) == list(range(7))
    expected = [[one.isdisjoint(sets[group]) for group in path] for one in sets]
    assert groups.apart(np.arange(len(sets)), path).tolist() == expected


def test_distortion_keeps_each_symbol_of_its_label_and_in_its_place():
    labels, rng = np.arange(200) % 2, np.random.default_rng(0)
    points = np.where(labels[:, None, None], [[0, -0.5], [0, 0.5]], [[-0.5, 0], [0.5, 0]]).astype(np.float32)
    points[..., 0] += 5 * labels[:, None]
    numbers = np.arange(200)
    new = Writing(points, numbers // 2, numbers, padded(numbers[:, None].tolist()), labels).rewritten(rng)
    assert (np.ptp(new, axis=1).argmax(axis=1) == labels).all()
    assert ((new[..., 0].mean(axis=1) > 1.5) == labels).all()
