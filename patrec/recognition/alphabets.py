"""A model's alphabet beside a grammar's."""

import math
import warnings
from collections.abc import Sequence

from patrec_base import InputError
from patrec_syntax import Edits, Grammar, Nonterminal, Primitive, Rule
from patrec_syntax.parsing.failure import either
from patrec_syntax.rules.expressions import AnyOf, Group, Repeat

_SYMBOLS_SHOWN = 120


def anything(alphabet: Sequence[str]) -> Grammar:
    """Every string of these symbols but the empty one."""
    characters = AnyOf(tuple(sorted(name for name in alphabet if len(name) == 1)))
    symbol = Group(((characters,), *((Primitive(name),) for name in alphabet if len(name) != 1)))
    return Grammar([Rule(Nonterminal("line"), [Repeat(symbol, 1, None)])])


def compare_alphabets(name: str, grammar: Grammar, alphabet: Sequence[str]) -> None:
    """Warn of primitives that the model never reads. Raises InputError if nothing fits without them."""
    if grammar.kind != "string":
        raise InputError(f"the model reads strings, and `{name}` is a grammar of {grammar.kind}s")
    known = set(alphabet)
    missing = [symbol for symbol in grammar.primitives if symbol not in known and not symbol.isspace()]
    if not missing:
        return
    message = f"the model never reads {either(missing)}, which `{name}` uses"
    if len(alphabet) <= _SYMBOLS_SHOWN:
        message += f"; it reads {' '.join(alphabet)}"
    only_these = Edits(insert={None: math.inf} | dict.fromkeys(alphabet, 1e6))
    if grammar.parse([], edits=only_these, budget=0).verdict == "rejected":
        lacks_letters = {"A", "Z"} <= set(missing) or {"a", "z"} <= set(missing)
        hint = "; the model `rapidocr` reads printed letters" if lacks_letters else ""
        raise InputError(f"no reading can fit the grammar: {message}{hint}")
    warnings.warn(message, stacklevel=7)
