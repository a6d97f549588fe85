"""What a detector sees of each segment, and the reader that it makes once it is fitted."""

from collections.abc import Mapping
from typing import Any

from patrec.images.features import PATCH_SHAPE
from patrec.images.segmenters import Segmenter
from patrec.models import Reader
from patrec.training.fitting import fitted
from patrec_base import Array
from patrec_syntax import Grammar


def features_for(estimator: Any) -> str:
    """What it gets to see of each segment."""
    return "patches" if hasattr(estimator, "image_shape") else "gradients"


def fitted_reader(
    estimator: Any,
    rows: Array,
    labels: Array,
    segmenter: Segmenter,
    grammars: Mapping[str, Grammar] | None = None,
) -> Reader:
    features = features_for(estimator)
    form = {"image_shape": PATCH_SHAPE} if features == "patches" else {}
    return Reader(fitted(estimator, rows, labels, **form), features, segmenter=segmenter, grammars=grammars)
