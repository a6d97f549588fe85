import os
import runpy
import tempfile
from collections import namedtuple
from pathlib import Path
from types import SimpleNamespace

import numba
import pytest
from numba.core import caching

from patrec_base.compiling import compiled

KERNEL = "def doubled(number):\n    return FACTOR * number\n"


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Compile afresh, as a new process would. Gives the result, and whether it came from the cache."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))

    def run(number, factor=2, source=KERNEL):
        if not (file := tmp_path / "kernel.py").exists():
            file.write_text(source)
        function = runpy.run_path(str(file), run_name=__name__)["doubled"]
        function = type(function)(function.__code__, {"FACTOR": factor, "__name__": "builtins"})
        dispatcher = compiled(function, [], {})
        return dispatcher(number), bool(dispatcher.stats.cache_hits)

    return run


@pytest.fixture
def nowhere(monkeypatch, tmp_path):
    """Only the temporary folder can be written, whoever runs the tests."""
    ensure = caching._CacheLocator.ensure_cache_path

    def refuse(locator):
        if "patrec-kernels" not in locator.get_cache_path():
            raise PermissionError
        ensure(locator)

    monkeypatch.setattr(caching._CacheLocator, "ensure_cache_path", refuse)


def test_each_signature_is_cached_until_a_constant_from_elsewhere_changes(run):
    assert [run(3), run(1.5), run(3), run(1.5)] == [(6, False), (3.0, False), (6, True), (3.0, True)]
    assert run(3, factor=5) == (15, False)


@pytest.mark.parametrize("damage", [lambda _: b"", lambda old: old[:999], lambda old: old[:-99] + bytes(99)])
def test_a_damaged_entry_is_made_again(run, tmp_path, damage):
    run(3)
    (entry,) = tmp_path.rglob("*.nbc")
    entry.write_bytes(damage(entry.read_bytes()))
    assert [run(3), run(3)] == [(6, False), (6, True)]


@pytest.mark.skipif(os.name != "posix", reason="it needs modes")
@pytest.mark.usefixtures("nowhere")
def test_a_read_only_install_uses_a_temporary_folder_only_if_that_is_private(run, tmp_path):
    assert [run(3), run(3)] == [(6, False), (6, True)]
    Path(tmp_path, f"patrec-kernels-{os.getuid()}").chmod(0o777)
    assert run(3) == (6, False)


def test_reordered_fields_are_noticed_at_any_depth(run):
    source = "def doubled(pairs):\n    return FACTOR * pairs[0].first\n"
    orders = "first second", "first second", "second first"
    results = [run((namedtuple("Pair", order)(3, 4),), source=source) for order in orders]
    assert results == [(6, False), (6, True), (8, False)]


def test_a_changed_table_is_noticed(run):
    source = "def doubled(number):\n    return FACTOR[number]\n"
    assert [run(1, table, source)[0] for table in ((1, 2), (1, 3))] == [2, 3]


def test_without_the_private_names_numba_keeps_its_own_files(run, tmp_path, monkeypatch):
    def renamed(make=caching.IndexDataCacheFile, **settings):
        files = make(**settings)
        return SimpleNamespace(load=files.load, save=files.save)

    monkeypatch.setattr(caching, "IndexDataCacheFile", renamed)
    assert [run(3), run(3)] == [(6, False), (6, True)]
    assert list(tmp_path.rglob("*.nbi"))
