"""Finding grammars by path or by library name."""

import os
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

from patrec_base import InputError
from patrec_syntax import Grammar
from patrec_syntax.library import library, library_path
from patrec_syntax.rules.diagnostics import did_you_mean

GrammarLike = Grammar | str | os.PathLike[str]
Grammars = GrammarLike | Iterable[GrammarLike] | Mapping[str, GrammarLike]


def grammar(source: GrammarLike) -> Grammar:
    """The grammar in a file, or else the library grammar of that name.

    >>> grammar("arithmetic").parse("1+2").verdict
    'accepted'
    """
    if isinstance(source, Grammar):
        return source
    path = grammar_path(source)
    return _shipped(path) if path == library_path(os.fspath(source)) else Grammar.load(path)


def grammar_path(source: str | os.PathLike[str]) -> Path:
    """Raises InputError if there is neither such a file nor such a library grammar."""
    if hasattr(source, "grammars") or str(source).lower().endswith(".patrec"):
        raise InputError("a model stands in the place of a grammar; give it with -m (model=)")
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"a grammar is a Grammar, a path or a library name, not {source!r:.60}")
    name = os.fspath(source)
    if "\n" in name or "->" in name:
        raise InputError(
            "a grammar is named by a path or a library name; for its text, use Grammar.from_text"
        )
    if name == "-":
        return Path("/dev/stdin")
    if Path(name).exists() and not Path(name).is_dir():
        return Path(name)
    if path := library_path(name):
        return path
    raise InputError(f"`{name}` is neither a grammar file nor a library grammar; {_hint(name)}")


def _hint(name: str) -> str:
    if os.path.isfile(f"{name}.grammar"):  # noqa: PTH113, since this one never raises
        return f"did you mean `{name}.grammar`?"
    if set(name) & set("[{|+*"):
        return "for a regular expression, use --pattern (Grammar.from_regex)"
    return did_you_mean(name, library()) or "`patrec grammars` lists the library"


def classes(grammars: Grammars) -> dict[str, Grammar]:
    """One grammar a class, all of one kind. Unless a mapping names the classes, each takes its grammar's."""
    named = _named(grammars)
    if len(kinds := sorted({one.kind for one in named.values()})) > 1:
        raise InputError(f"the grammars must all be of one kind, but are of {'s and of '.join(kinds)}s")
    return named


def _named(grammars: Grammars) -> dict[str, Grammar]:
    if isinstance(grammars, Mapping):
        return {str(name): grammar(source) for name, source in grammars.items()}
    sources = (
        list(grammars) if isinstance(grammars, Iterable) and not isinstance(grammars, str) else [grammars]
    )
    loaded = [grammar(source) for source in sources]
    names = [one.name or one.start for one in loaded]
    named = {}
    for number, (name, one, source) in enumerate(zip(names, loaded, sources, strict=True), 1):
        longer = f"{name} {number}" if isinstance(source, Grammar) else os.fspath(source)
        named[name if names.count(name) == 1 else longer] = one
    return named


@cache
def _shipped(path: Path) -> Grammar:
    return Grammar.load(path)
