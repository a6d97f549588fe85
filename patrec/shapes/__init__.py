"""Figures in images and in ink: their contours, chain codes and skeletons. See `docs/shapes.md`.

    ground ─► mending ─► finding ─► contours ─► shafts ─► bends ─► outline
                 └─► thinning ─► skeletons

SciPy and scikit-image are imported when one of these names is first used.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from patrec.shapes.figure import Figure
    from patrec.shapes.finding import chain_code, find_figures
    from patrec.shapes.skeletons import skeleton

__all__ = ["Figure", "chain_code", "find_figures", "skeleton"]

_HOMES = {"Figure": "figure", "chain_code": "finding", "find_figures": "finding", "skeleton": "skeletons"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
