"""Estimators that hold others: pipelines, searches and calibrated classifiers."""

from typing import Any

import numpy as np

from patrec_stat.conversion.classifiers import CLASSIFIERS
from patrec_stat.conversion.margins import MARGINS
from patrec_stat.conversion.support import convert, kind_of, refusal
from patrec_stat.conversion.transformers import TRANSFORMERS
from patrec_stat.scoring.columns import Mixture
from patrec_stat.scoring.layers import Activation, Logarithm, Rescale, fused
from patrec_stat.scoring.scorer import Scorer
from patrec_stat.scoring.stage import Stage


def classifier_stages(model: Any) -> list[Stage]:
    """Stages that give the log of the model's `predict_proba`. Raises PatrecError if it is not supported."""
    before, last = _unwrapped(model)
    if isinstance(scorer := getattr(last, "scorer_", None), Scorer):
        return [*before, *scorer.stages]
    if kind_of(last) in MARGINS.keys() - CLASSIFIERS.keys():
        raise refusal(last, "it gives margins; wrap it in CalibratedClassifierCV to get probabilities")
    return before + convert(last, {**CLASSIFIERS, "CalibratedClassifierCV": _calibrated})


def transformer_stages(model: Any) -> list[Stage]:
    """Stages that do the model's `transform`. Raises PatrecError if it is not supported."""
    before, last = _unwrapped(model)
    if last is None or last == "passthrough":
        return before
    return before + (list(last.stages_) if hasattr(last, "stages_") else convert(last, TRANSFORMERS))


def _unwrapped(model: Any) -> tuple[list[Stage], Any]:
    """The estimator that has the last word, and the stages that come before it."""
    if kind_of(model) == "FrozenEstimator":
        return _unwrapped(model.estimator)
    if kind_of(model).endswith("SearchCV") and hasattr(model, "best_estimator_"):
        return _unwrapped(model.best_estimator_)
    if kind_of(model) != "Pipeline":
        return [], model
    inner, last = _unwrapped(model.steps[-1][1])
    return [stage for _, step in model.steps[:-1] for stage in transformer_stages(step)] + inner, last


def _calibrated(model: Any) -> list[Stage]:
    if model.method not in ("sigmoid", "temperature"):
        raise refusal(model, f"its method is {model.method!r}; use 'sigmoid' or 'temperature'")
    members = tuple(fused(_calibrated_member(member)) for member in model.calibrated_classifiers_)
    return list(members[0]) if len(members) == 1 else [Mixture(members), Logarithm()]


def _calibrated_member(member: Any) -> list[Stage]:
    before, last = _unwrapped(member.estimator)
    classes = len(member.classes)
    if len(last.classes_) != classes:
        raise refusal(last, "it was fitted on a fold that lacks a class")
    margins = before + convert(last, MARGINS)
    if member.method == "temperature":
        return [*margins, Rescale(np.full(classes, float(member.calibrators[0].beta_)), np.zeros(classes))]
    slopes, offsets = np.array([(-sigmoid.a_, -sigmoid.b_) for sigmoid in member.calibrators]).T
    if classes == 2:
        return [*margins, Rescale(np.append(0, slopes), np.append(0, offsets))]
    return [*margins, Rescale(slopes, offsets), Activation("log-logistic")]
