"""The reader of ink: a detector's opinion of every plausible group of strokes, as a lattice."""

import os
from collections.abc import Mapping
from typing import Any, ClassVar, Self

import numpy as np

from patrec.ink.features import describe, surroundings
from patrec.ink.groups import group_strokes
from patrec.ink.line import InkLine, require_one_line, standard_line
from patrec.models.archive import Archive, write_archive
from patrec.models.grammars import StoredGrammars
from patrec.models.readers.detector import Detector, classes_of, clipped_logs, lean, probabilities_of
from patrec.patterns import given_ink
from patrec_base import InputError
from patrec_stat import pack, scorer_of, unpack
from patrec_syntax import Grammar, Lattice

_FEATURES = "stroke-groups"


class InkReader:
    """A model that reads one line of symbols from pen strokes."""

    KIND: ClassVar[str] = "ink-reader"

    def __init__(self, detector: Detector, grammars: Mapping[str, Grammar] | None = None) -> None:
        self.detector = detector
        self.grammars = StoredGrammars(grammars or {})
        classes, self.alphabet = classes_of(detector)
        self._is_symbol = np.isin(classes, self.alphabet)

    def __repr__(self) -> str:
        return f"<InkReader of {' '.join(self.alphabet)}>"

    def lattice(self, x: Any) -> Lattice:
        """Every plausible reading of ink. Raises Unreadable unless it is one line of writing."""
        line = standard_line(given_ink(x))
        lattice = lean(self.whole_lattice(line))
        assert lattice.places is not None
        require_one_line(lattice.places[lattice.best_path(), :4] / line.height)
        return lattice

    def whole_lattice(self, line: InkLine) -> Lattice:
        """With an arc for each symbol on each group."""
        groups = group_strokes(line)
        rows = describe(line.points, groups.members, surroundings(line, groups.members))
        probabilities = probabilities_of(self.detector, rows)[:, self._is_symbol]
        return groups.lattice(clipped_logs(probabilities), self.alphabet)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a model file. Raises PatrecError if the detector is not of a kind that can be stored."""
        scorer, arrays = pack(scorer_of(self.detector))
        settings = {"features": _FEATURES, "scorer": scorer}
        write_archive(Archive(self.KIND, settings, arrays, self.grammars.texts()), path)

    @classmethod
    def from_archive(cls, archive: Archive) -> Self:
        """The reader that `save` wrote."""
        if archive.settings.get("features") != _FEATURES:
            raise InputError("its detector sees features that this patrec does not know; upgrade patrec")
        return cls(
            unpack(archive.settings.get("scorer", {}), archive.arrays), StoredGrammars(archive.grammars)
        )
