"""Grammars go to a folder and come back, whatever their classes are called."""

from pathlib import Path
from unicodedata import normalize

import pytest

from patrec.models import load
from patrec.models.editing import edited_grammars, export_grammars
from patrec_base import InputError
from patrec_syntax import Grammar

NAMES = [
    *("../x", "a/b", "/etc", "C:\\x", ".", "..", "", " ", "a ", "%41", "a\nb", "\0", "\udce9"),
    *("CON", "nul.txt", "Com1", "a", "A", "ß", "ss", "SS", "σ", "ς", "é", "e\u0301", "\ufa19", "\u795e"),
    *("x" * 300, "x" * 301, "漢" * 100),
]


def numbered(word):
    return {name: Grammar.from_text(f'S -> "{word}{number}"') for number, name in enumerate(NAMES)}


def test_no_class_is_lost_or_leaves_the_folder(tmp_path):
    before, after, folder = numbered("old"), numbered("new"), tmp_path / "out"
    paths = export_grammars(before, folder)
    assert sorted(tmp_path.rglob("*")) == sorted([folder, *paths])
    names = {normalize("NFD", path.name).casefold() for path in paths}
    assert len(names) == len(NAMES)
    assert not {name.partition(".")[0] for name in names} & {"", "con", "nul", "com1"}
    assert edited_grammars(before, folder) == {}
    for path, grammar in zip(paths, after.values(), strict=True):
        path.unlink()
        path.with_name(normalize("NFD", path.name)).write_text(grammar.to_text())
    found = edited_grammars(before, folder)
    assert {name: found[name].to_text() for name in NAMES} == {name: after[name].to_text() for name in NAMES}


def test_two_files_for_one_class_are_refused(tmp_path):
    for name in ("b.grammar", "%62.grammar"):
        (tmp_path / name).write_text("S -> b")
    with pytest.raises(InputError, match="one class"):
        edited_grammars({}, tmp_path)


@pytest.mark.parametrize("kind", ["shapes", "characters"])
def test_a_grammar_of_lines_is_refused_by_a_model_of_prototypes(kind):
    model = load(Path(__file__).with_name("fixtures") / f"{kind}-1.patrec")
    with pytest.raises(InputError, match="reader=True"):
        model.among({"move": Grammar.from_regex("([A-H][1-8]){2}")})
