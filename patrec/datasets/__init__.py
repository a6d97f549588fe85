"""Labelled examples, from folders, tables and arrays."""

from patrec.datasets.examples import Example
from patrec.datasets.reading import Data, read_examples, table_patterns

__all__ = ["Data", "Example", "read_examples", "table_patterns"]
