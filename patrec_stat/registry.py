"""Detectors by name. A method's module, and scikit-learn with it, is imported when it is first asked for."""

from collections.abc import Iterable, Iterator, Mapping
from difflib import get_close_matches
from importlib import import_module
from typing import Any

from patrec_base import InputError, PatrecError
from patrec_stat.scoring.scorer import Scorer

_BUILT_IN = {
    "bayes": "densities.gaussian:GaussianBayes",
    "knn": "densities.neighbours:NearestNeighbours",
    "svm-linear": "linear.svm:LinearSVM",
    "mlp": "networks.mlp:MultilayerPerceptron",
    "cnn": "networks.cnn:ConvolutionalNetwork",
}


class _Methods(Mapping[str, type[Any]]):
    def __getitem__(self, name: str) -> type[Any]:
        module, _, attribute = _BUILT_IN[name].partition(":")
        method: type[Any] = getattr(import_module(f"patrec_stat.{module}"), attribute)
        return method

    def __contains__(self, name: object) -> bool:
        return name in _BUILT_IN

    def __iter__(self) -> Iterator[str]:
        return iter(_BUILT_IN)

    def __len__(self) -> int:
        return len(_BUILT_IN)


METHODS: Mapping[str, type[Any]] = _Methods()


def make_detector(name: str, /, **options: Any) -> Any:
    """An unfitted estimator. Raises InputError for an unknown name, or an unknown or unusable option."""
    if name not in METHODS:
        raise InputError(f"there is no detector named {name!r}; {_choices(name, METHODS)}")
    detector = METHODS[name]()
    known = detector.get_params()
    for option in options:
        if option not in known:
            raise InputError(f"the detector {name!r} has no option {option!r}; {_choices(option, known)}")
    detector.set_params(**options).check_options()
    return detector


def scorer_of(fitted: object) -> Scorer:
    """The plain arrays that predict as a fitted detector does. Raises PatrecError if there are none."""
    scorer = getattr(fitted, "scorer_", fitted)
    if not isinstance(scorer, Scorer):
        raise PatrecError(f"a {type(fitted).__name__} cannot be stored: it is not a fitted patrec detector")
    return scorer


def _choices(wrong: str, known: Iterable[str]) -> str:
    names = list(known)
    guesses = get_close_matches(wrong.lower(), names, n=1)
    return "".join(f"did you mean {guess!r}? " for guess in guesses) + f"choose from {', '.join(names)}"
