"""Labelled examples, from folders, tables and arrays."""

from patrec.datasets.examples import Example, label_symbols
from patrec.datasets.reading import Data, read_examples

__all__ = ["Data", "Example", "label_symbols", "read_examples"]
