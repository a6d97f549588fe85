"""Readers, which turn a pattern into a lattice; classifiers; and the files and names that load them."""

from patrec.models.classifier import Classifier
from patrec.models.ink_reader import InkReader
from patrec.models.loading import load, model_names
from patrec.models.model import Model
from patrec.models.reader import NOT_A_SYMBOL, SPECK, UNLABELLED, Reader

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
