"""Loading a grammar file in whichever notation its extension names."""

import os
from pathlib import Path

from patrec_base import InputError, read_text
from patrec_syntax.grammar import Grammar
from patrec_syntax.rules.diagnostics import error


def load(file: str | os.PathLike[str]) -> Grammar:
    """Each reader is imported only when its notation is met."""
    path = Path(file)
    text, suffix = read_source(path), path.suffix.lower()
    if suffix in (".cfg", ".pcfg"):
        from patrec_syntax.dialects.nltk_reader import read_nltk

        return read_nltk(text, path)
    if suffix == ".lark":
        from patrec_syntax.dialects.lark.grammar import LarkGrammar

        return LarkGrammar(text, path)
    from patrec_syntax.notation.reader import read

    return read(text, path)


def read_source(path: Path) -> str:
    try:
        text = read_text(path)
    except InputError as fault:
        raise error("not-text", str(fault)) from None
    if "\0" in text:
        raise error("not-text", f"{path} is not a text file", hint="a grammar is plain text")
    return text
