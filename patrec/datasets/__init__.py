"""Labelled examples, from folders, tables and arrays."""

from patrec.datasets.delimited import NoHeader
from patrec.datasets.examples import Example
from patrec.datasets.reading import TABLE_SUFFIXES, Data, read_examples

__all__ = ["TABLE_SUFFIXES", "Data", "Example", "NoHeader", "read_examples"]
