"""scikit-learn's trees, forests and boosted trees, as one stage of flat arrays."""

from typing import Any

import numpy as np

from patrec_stat.arrays import Floats
from patrec_stat.conversion.support import refusal
from patrec_stat.scoring.trees import Trees


def voted_shares(model: Any) -> Trees:
    """The mean, over a forest's trees or for a single tree, of the classes' shares in the leaf."""
    trees = [member.tree_ for member in getattr(model, "estimators_", [model])]
    counts = [tree.value[:, 0] for tree in trees]
    return _joined(trees, [count / count.sum(axis=1, keepdims=True) / len(trees) for count in counts])


def boosted_scores(model: Any) -> Trees:
    """The weighted votes of an `AdaBoostClassifier`, scaled as its `predict_proba` scales them."""
    if not all(hasattr(member, "tree_") for member in model.estimators_):
        raise refusal(model, "only boosted decision trees are supported")
    trees, classes = [member.tree_ for member in model.estimators_], len(model.classes_)
    weights = model.estimator_weights_ / model.estimator_weights_.sum() * classes / (classes - 1) ** 2
    votes = [np.eye(classes)[tree.value[:, 0].argmax(axis=1)] for tree in trees]
    return _joined(trees, [vote * weight for vote, weight in zip(votes, weights, strict=False)])


def _joined(trees: list[Any], values: list[Floats]) -> Trees:
    def gathered(name: str) -> Any:
        return np.concatenate([getattr(tree, name) for tree in trees])

    sizes = [tree.node_count for tree in trees]
    starts = np.cumsum([0, *sizes[:-1]])
    children = np.column_stack([gathered("children_left"), gathered("children_right")])
    tests = children[:, 0] >= 0
    # Most leaves are pure, so few distinct rows of values serve them all.
    distinct, which = np.unique(np.concatenate(values)[~tests], axis=0, return_inverse=True)
    links = np.cumsum(tests) - 1
    links[~tests] = ~which.ravel()
    return Trees(
        roots=links[starts],
        features=gathered("feature")[tests],
        thresholds=_unrounded(gathered("threshold")[tests]),
        children=links[(children + starts.repeat(sizes)[:, None])[tests]],
        shares=gathered("missing_go_to_left")[tests].astype(np.float64),
        values=distinct,
    )


def _unrounded(thresholds: Floats) -> Floats:
    """The library rounds rows to single precision. These thresholds send unrounded rows the same way."""
    thresholds = np.minimum(thresholds, 1e38)
    nearest = thresholds.astype(np.float32)
    below = np.where(nearest > thresholds, np.nextafter(nearest, np.float32(-np.inf)), nearest)
    middle = (below.astype(np.float64) + np.nextafter(below, np.float32(np.inf))) / 2
    return np.where(middle.astype(np.float32) > below, np.nextafter(middle, -np.inf), middle)
