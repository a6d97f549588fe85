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
from patrec.models.readers.second_look import SecondLook
from patrec.patterns import given_ink
from patrec_base import InputError
from patrec_stat import pack, scorer_of, unpack
from patrec_syntax import Grammar, Lattice

_SEEN_ONCE, _SEEN_TWICE = "stroke-groups", "stroke-groups-twice"


class InkReader:
    """A model that reads one line of symbols from pen strokes."""

    KIND: ClassVar[str] = "ink-reader"

    def __init__(
        self,
        detector: Detector,
        grammars: Mapping[str, Grammar] | None = None,
        second_look: SecondLook | None = None,
    ) -> None:
        self.detector, self.second_look = detector, second_look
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
        logps = clipped_logs(probabilities_of(self.detector, rows)[:, self._is_symbol])
        if self.second_look:
            logps = self.second_look(logps, groups, rows)
        return groups.lattice(logps, self.alphabet)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a model file. Raises PatrecError if the detector is not of a kind that can be stored."""
        scorer, arrays = pack(scorer_of(self.detector))
        settings: dict[str, Any] = {"features": _SEEN_ONCE, "scorer": scorer}
        if self.second_look:
            specialists, more = self.second_look.packed()
            settings, arrays = settings | {"features": _SEEN_TWICE, "specialists": specialists}, arrays | more
        write_archive(Archive(self.KIND, settings, arrays, self.grammars.texts()), path)

    @classmethod
    def from_archive(cls, archive: Archive) -> Self:
        """The reader that `save` wrote."""
        if (features := archive.settings.get("features")) not in (_SEEN_ONCE, _SEEN_TWICE):
            raise InputError("its detector sees features that this patrec does not know; upgrade patrec")
        reader = cls(
            unpack(archive.settings.get("scorer", {}), archive.arrays), StoredGrammars(archive.grammars)
        )
        if features == _SEEN_TWICE:
            specialists = archive.settings.get("specialists")
            reader.second_look = SecondLook.unpacked(specialists, archive.arrays, len(reader.alphabet))
        return reader
