import io
import json
from dataclasses import replace
from pathlib import Path
from zipfile import ZIP_BZIP2, ZipFile

import numpy as np
import pytest

from patrec.models import Reader, archive, load
from patrec_base import InputError, LimitError, limits
from patrec_syntax import Grammar

FIXTURES = Path(__file__).with_name("fixtures")
MODEL, LINE = FIXTURES / "reader-1.patrec", FIXTURES / "line.png"


def rewritten(folder, members=(), **changes):
    """A copy of the fixture with other members, or other entries in its manifest."""
    with ZipFile(MODEL) as old, ZipFile(folder / "m.patrec", "w") as new:
        manifest = json.dumps(json.loads(old.read("manifest.json")) | changes)
        contents = {name: old.read(name) for name in old.namelist()} | {"manifest.json": manifest}
        for name, content in (contents | dict(members)).items():
            new.writestr(name, content)
    return folder / "m.patrec"


def test_a_file_of_the_first_format_predicts_as_it_always_did():
    expected = json.loads((FIXTURES / "reader-1.json").read_text())
    model = load(MODEL)
    lattice = model.lattice(LINE)
    path = lattice.best_path()
    assert lattice.symbols_of(path) == expected["symbols"]
    assert np.exp(lattice.logps[path]) == pytest.approx(expected["probabilities"], abs=0.02)
    assert model.grammars["binary"].parse(lattice)


def test_saving_keeps_everything_and_is_repeatable(tmp_path):
    model = Reader(
        load(MODEL).detector, "gradients", grammars={"../é": Grammar.from_text('S -> "1" S | "0"')}
    )
    model.save(tmp_path / "a.patrec")
    again = load(str(tmp_path / "a.patrec"))
    again.save(tmp_path / "b.patrec")
    assert (tmp_path / "a.patrec").read_bytes() == (tmp_path / "b.patrec").read_bytes()
    assert np.array_equal(again.lattice(LINE).logps, model.lattice(LINE).logps)
    assert again.grammars["../é"].parse("110")


def test_a_failed_save_leaves_the_earlier_file(tmp_path, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    (tmp_path / "m.patrec").write_text("earlier")
    monkeypatch.setattr(np, "save", interrupt)
    with pytest.raises(KeyboardInterrupt):
        load(MODEL).save(tmp_path / "m.patrec")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"version": 2}, r"m\.patrec has format version 2"),
        ({"version": "one"}, "damaged"),
        ({"format": "other"}, "not a patrec model"),
        ({"kind": "oracle"}, "unknown kind 'oracle'"),
        ({"settings": {}}, "damaged"),
        ({"settings": 3}, "damaged"),
        ({"settings": {"features": "gradients", "ink": 1}}, "damaged"),
        ({"arrays": []}, "missing"),
        ({"arrays": ["absent"]}, "damaged"),
        ({"members": {"manifest.json": "[]"}}, "damaged"),
        ({"members": {"manifest.json": "[" * 100_000}}, "damaged"),
        ({"grammars": dict.fromkeys("ab", "grammars/0.grammar")}, "twice"),
    ],
)
def test_a_strange_file_is_refused_by_name(tmp_path, changes, message):
    with pytest.raises(InputError, match=message):
        load(rewritten(tmp_path, **changes))


def test_pickles_are_never_loaded(tmp_path):
    pickled = io.BytesIO()
    np.save(pickled, np.array([{}]))
    with pytest.raises(InputError, match="allow_pickle"):
        load(rewritten(tmp_path, {"arrays/a.npy": pickled.getvalue()}, arrays=["a"]))


def test_damage_anywhere_is_noticed_or_harmless(tmp_path):
    rng, whole, path = np.random.default_rng(0), MODEL.read_bytes(), tmp_path / "m.patrec"
    for place in [*rng.integers(len(whole), size=50), *range(len(whole) - 300, len(whole), 2)]:
        path.write_bytes(whole[:place])
        with pytest.raises(InputError):
            load(path)
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 0x55]) + whole[place + 1 :])
        try:
            model = load(path)
        except (InputError, LimitError):
            continue
        model.save(path)
        assert archive.read_archive(path).settings == archive.read_archive(MODEL).settings


def test_the_unpacked_size_is_limited(monkeypatch):
    monkeypatch.setattr(limits, "unpacked", 10_000)
    with pytest.raises(LimitError, match=r"reader-1\.patrec.*`unpacked`"):
        load(MODEL)


@pytest.mark.parametrize(
    ("descr", "shape"),
    [
        ("<f4", (10**7, 10**7)),
        ("<f4", (10**30,)),
        ("<f4", (-1,)),
        ("<f4", (3,)),
        ("<U0", (10**12,)),
        ("?!", (4,)),
    ],
)
def test_an_array_must_be_of_the_size_that_it_claims(tmp_path, descr, shape):
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": descr, "fortran_order": False, "shape": shape})
    content = header.getvalue() + bytes(0 if descr == "<U0" else 16)
    with pytest.raises(InputError, match="damaged"):
        load(rewritten(tmp_path, {"arrays/stage-0-bias.npy": content}))


@pytest.mark.filterwarnings("ignore:Duplicate name")
@pytest.mark.parametrize(
    ("name", "method", "message"), [("manifest.json", None, "two members"), ("other", ZIP_BZIP2, "deflate")]
)
def test_a_zip_that_is_ambiguous_or_unbounded_is_refused(tmp_path, name, method, message):
    with ZipFile(path := rewritten(tmp_path), "a") as zipped:
        zipped.writestr(name, zipped.read("manifest.json"), method)
    with pytest.raises(InputError, match=message):
        load(path)


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("*.patrec")), ids=lambda path: path.stem)
def test_a_stored_grammar_reads_no_other_file(path, tmp_path):
    stored = archive.read_archive(path)
    name, text = next(iter(stored.grammars.items()))
    (tmp_path / "other.grammar").write_text(text, "utf-8")
    importing = {name: f'{text}\n%import "{(tmp_path / "other.grammar").as_posix()}"'}
    archive.write_archive(replace(stored, grammars=stored.grammars | importing), tmp_path / "m.patrec")
    with pytest.raises(InputError, match="import"):
        load(tmp_path / "m.patrec").grammars[name]


def test_names_are_cached_and_other_packages_add_their_own(tmp_path, monkeypatch):
    (tmp_path / "extra-1.dist-info").mkdir()
    (tmp_path / "extra-1.dist-info/METADATA").write_text("Name: extra\nVersion: 1\n")
    entries = "[patrec.models]\nbinary = extra_models:make\nbroken = builtins:dict\nlost = nowhere:x\n"
    (tmp_path / "extra-1.dist-info/entry_points.txt").write_text(entries)
    (tmp_path / "extra_models.py").write_text(
        f"from patrec.models import load\nmake = lambda: load({str(MODEL)!r})"
    )
    monkeypatch.syspath_prepend(tmp_path)
    assert load("binary") is load("binary")
    assert load("binary").alphabet == ("0", "1")
    with pytest.raises(InputError, match="not a model"):
        load("broken")
    with pytest.raises(InputError, match="could not be loaded from nowhere:x"):
        load("lost")
    with pytest.raises(InputError, match=r"handwriting, .*binary"):
        load("unknown")
