"""The detector, the pairing of strokes and the training loss, each against a naive twin."""

import numpy as np
import pytest
from scipy.optimize import approx_fprime, linear_sum_assignment

from patrec.classes.characters import ordering
from patrec.classes.characters.bank import Bank, Cutting
from patrec.classes.characters.costs import Costs
from patrec.classes.characters.distortion import distorted, slipped
from patrec.classes.characters.exercises import exercises_from
from patrec.classes.characters.looks import SIZE, look_of
from patrec.classes.characters.search import Search
from patrec.classes.characters.traces import Strokes
from patrec.classes.characters.weighing import Evidence, Likelihood
from patrec.ink.strokes import resampled


def random_ink(random):
    return [random.random((random.integers(1, 4), 2)) for _ in range(random.integers(1, 6))]


def figure_of(strokes):
    return Cutting().figure(strokes, look_of(strokes))


def test_a_figure_does_not_depend_on_place_size_or_sampling():
    ink = [np.array([(0, 0), (4, 0), (4, 3)]), np.array([(1, 1), (1, 5)])]
    sparse, dense = (
        figure_of(Strokes.of(one)) for one in (ink, [7 * resampled(one, 701) - 90 for one in ink])
    )
    assert dense.trace.points == pytest.approx(sparse.trace.points, abs=1e-4)
    assert dense.look == pytest.approx(sparse.look, abs=1e-3)
    assert look_of(Strokes.of([one[::-1] for one in ink[::-1]])) == pytest.approx(sparse.look, abs=0.02)


def test_strokes_pair_as_scipy_pairs_them(kernels):
    random = np.random.default_rng(0)
    own, *others = (figure_of(Strokes.of(random_ink(random))).trace.sketches() for _ in range(30))
    pairing = ordering.paired(own, np.concatenate(others), np.array(list(map(len, others))))

    def distance(one, other):
        gaps = one - other
        return np.sqrt(np.mean(np.abs(gaps.mean() + ordering._SHAPE * (gaps - gaps.mean())) ** 2))

    for cost, theirs in zip(pairing.costs, others, strict=True):
        table = [
            [min(distance(a, b), distance(a[::-1], b) + ordering._BACKWARDS) for b in theirs] for a in own
        ]
        savings = np.minimum(np.array(table) - 2 * ordering._UNPAIRED, 0)
        unpaired = ordering._UNPAIRED * (len(own) + len(theirs))
        assert cost == pytest.approx(savings[linear_sum_assignment(savings)].sum() + unpaired, abs=1e-3)


def test_training_sees_the_costs_that_the_search_found_and_their_gradient():
    random = np.random.default_rng(1)
    examples = [Strokes.of(random_ink(random)) for _ in range(12)]
    bank = Bank.of(list(map(figure_of, examples)), np.arange(12), Cutting(), np.eye(SIZE, dtype=np.float32))
    search, evidence = Search(bank, Costs()), []
    for example in examples:
        matches = search.matches(figure_of(slipped(distorted(example, random), random)), np.ones(12, bool))
        evidence.append(Evidence.of(matches, np.argsort([one.cost for one in matches]).argsort() == 1))
        totals = Likelihood(evidence[-1:]).totals(np.array(Costs()))[0]
        assert totals == pytest.approx([match.cost for match in matches], abs=1e-3)
    likelihood, logs = Likelihood(evidence), np.log(Costs()) + random.normal(0, 0.2, len(Costs())) - 1
    numeric = approx_fprime(logs, lambda at: likelihood.loss(at)[0], 1e-3)
    assert likelihood.loss(logs)[1] == pytest.approx(numeric, abs=0.05)
    assert likelihood.best(Costs())[1] < likelihood.loss(np.log(Costs()))[0]


def test_an_exercise_is_kept_from_its_writer_or_itself_but_never_from_its_whole_class():
    random = np.random.default_rng(2)
    owners, writers = np.array([0, 0, 0, 1, 1, 2]), np.array([0, 0, 1, 0, 0, 1])
    examples = [Strokes.of(random_ink(random)) for _ in owners]
    barred = {(one.truth, tuple(one.barred)) for one in exercises_from(examples, owners, writers, 30, random)}
    assert barred == {(0, (0, 1, 3, 4)), (0, (2, 5)), (1, (3,)), (1, (4,)), (2, ())}
