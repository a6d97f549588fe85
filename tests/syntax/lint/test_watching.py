import pytest

from patrec_syntax.lint.watching import Watch


def polls(watch):
    return [watch.has_changed(), watch.has_changed()]


@pytest.fixture
def main(tmp_path):
    (tmp_path / "main.grammar").write_text('%import "middle"\nS -> A')
    (tmp_path / "middle.grammar").write_text('%import "leaf.grammar"\n%import "later"\n%import "main"')
    (tmp_path / "leaf.grammar").write_text('A -> "never closed')
    return tmp_path / "main.grammar"


def test_other_files_do_not_matter(main):
    watch = Watch(main)
    main.with_name("other.grammar").write_text("S -> a")
    assert polls(watch) == [False, False]


@pytest.mark.parametrize("name", ["main", "middle", "leaf", "later"])
def test_a_change_is_reported_once_the_files_keep_still(main, name):
    watch = Watch(main)
    main.with_stem(name).write_text("A -> a")
    assert polls(watch) == [False, True]


def test_a_save_by_replacement_is_one_change(main):
    watch = Watch(main)
    old = main.rename(main.with_suffix(".bak"))
    assert not watch.has_changed()
    main.write_text(old.read_text().replace("A", "B"))
    assert polls(watch) == [False, True]


@pytest.mark.parametrize("statement", ["%import .part.word", "%import .part (word)"])
def test_the_imports_of_a_lark_file_are_watched(tmp_path, statement):
    (tmp_path / "main.lark").write_text(f"start: word\n{statement}")
    watch = Watch(tmp_path / "main.lark")
    (tmp_path / "part.lark").write_text('word: "a"')
    assert polls(watch) == [False, True]
