"""Models, which turn a pattern into a lattice, and the files and names that they are loaded by."""

from patrec.models.loading import load
from patrec.models.model import Model
from patrec.models.reader import NOT_A_SYMBOL, SPECK, Reader

__all__ = ["NOT_A_SYMBOL", "SPECK", "Model", "Reader", "load"]
