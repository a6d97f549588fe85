"""Readers, which turn a pattern into a lattice; classifiers; and the files and names that load them."""

from patrec.models.classifier import Classifier
from patrec.models.loading import load, model_names
from patrec.models.model import Model
from patrec.models.readers.detector import NOT_A_SYMBOL, SPECK, UNLABELLED
from patrec.models.readers.images import Reader
from patrec.models.readers.ink import InkReader

__all__ = [
    "NOT_A_SYMBOL",
    "SPECK",
    "UNLABELLED",
    "Classifier",
    "InkReader",
    "Model",
    "Reader",
    "load",
    "model_names",
]
