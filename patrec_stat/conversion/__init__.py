"""Fitted scikit-learn estimators as stages, which can be stored and then predict without the library."""

from patrec_stat.conversion.composite import classifier_stages, transformer_stages

__all__ = ["classifier_stages", "transformer_stages"]
