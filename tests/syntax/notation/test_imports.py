import os

import pytest

from patrec_base import limits
from patrec_syntax import Grammar, GrammarError


def load(folder, **texts):
    """Each key is a file's name, with `_` for the dot. The first is loaded."""
    paths = [folder / name.replace("_", ".") for name in texts]
    for path, text in zip(paths, texts.values(), strict=True):
        path.write_text(text)
    return Grammar.load(paths[0])


def chain(length):
    return {f"f{at}": f"%import f{at + 1}\n" * (at < length) + f'N{at} -> "a"' for at in range(length + 1)}


def test_a_file_reached_twice_gives_its_rules_once(tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts" / "sign.GRAMMAR").write_text("sign -> + | -")
    (tmp_path / "parts" / "pair.grammar").write_text('%import sign\n%import number\npair -> number "^" sign')
    grammar = load(tmp_path, main="%import parts/pair.grammar\n%import 'parts/sign'\nS -> pair ; sign")
    assert (grammar.start, grammar.parse("1.5^+;-").count()) == ("S", 1)
    assert [rule.head for rule in grammar.rules].count("sign") == 2


def test_an_imported_check_holds_of_its_part():
    grammar = Grammar.from_text('%import isbn\nS -> "#" isbn')
    assert grammar.parse("#0306406152")
    assert not grammar.parse("#0306406153")


def test_an_import_may_use_the_names_of_its_importer(tmp_path):
    assert load(tmp_path, main='%import part\nS -> P | "a"', part='P -> "(" S ")"').parse("((a))")


@pytest.mark.parametrize("suffix", ["grammar", "txt"])
def test_a_circle_is_refused_where_it_closes(tmp_path, suffix):
    texts = {f"a_{suffix}": f"%import b.{suffix}\nA -> a", f"b_{suffix}": f"B -> b\n%import a.{suffix}"}
    with pytest.raises(GrammarError, match="circular-import") as caught:
        load(tmp_path, **texts)
    assert (caught.value.file, caught.value.line) == (str(tmp_path / f"b.{suffix}"), 2)


@pytest.mark.parametrize("name", [".", "pipe", "loop", "absent", "x" * 5000, '$"\\x00"', '""'], ids=range(7))
def test_only_a_file_can_be_imported(tmp_path, name):
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "loop").symlink_to("loop")
    with pytest.raises(GrammarError, match="missing-import") as caught:
        load(tmp_path, main=f"%import {name}\nS -> a")
    assert (caught.value.line, caught.value.column) == (1, 9)


def test_lark_imports_only_files_and_no_python(tmp_path):
    os.mkfifo(tmp_path / "pipe.lark")
    for module in (".pipe", "antigravity"):
        with pytest.raises(GrammarError, match="missing-import"):
            load(tmp_path, main_lark=f"start: a\n%import {module}.a")


def test_imports_can_be_forbidden():
    with pytest.raises(GrammarError, match="may not import"):
        Grammar.from_text("%import number", imports=False)


def test_imports_nest_up_to_the_limit(tmp_path):
    assert len(load(tmp_path, **chain(limits.nesting)).rules) == limits.nesting + 1
    with pytest.raises(GrammarError, match=r"limits\.nesting"):
        load(tmp_path, **chain(limits.nesting + 1))


def test_imports_count_together(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "grammar", 1000)
    part = 'P -> "a" # ' + "." * 600
    assert load(tmp_path, main="%import a\n%import a\nS -> P", a=part)
    with pytest.raises(GrammarError, match=r"limits\.grammar") as caught:
        load(tmp_path, main="%import a\n%import b\nS -> P", a=part, b=part)
    assert caught.value.line == 2
