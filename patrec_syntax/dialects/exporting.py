"""What the writers for other tools share: which grammars they can take, and names that those tools allow."""

import re
import unicodedata
from collections.abc import Callable, Iterable

from patrec_syntax.grammar import Grammar
from patrec_syntax.rules.diagnostics import error


def require_context_free(grammar: Grammar, tool: str) -> None:
    """Refuse a grammar whose language is not just what its context-free rules derive."""
    if grammar.kind != "string":
        message = f"{tool} has grammars of strings only, and this is a grammar of {grammar.kind}s"
        raise error("cannot-export", message, hint="patrec's own notation can write it")
    if grammar.chomsky_type < 2:
        wide = next(rule for rule in grammar.rules if len(rule.left) > 1)
        message = f"{tool} cannot express a grammar of type {grammar.chomsky_type}"
        raise error("cannot-export", message, wide.place, "every left side must be one nonterminal")
    if grammar.closed:
        hint = "without it, the rules describe the pattern from one starting point"
        raise error("cannot-export", f"{tool} cannot express `%closed`", hint=hint)
    if grammar.checks:
        hint = "remove it, and test the check digit after parsing"
        raise error("cannot-export", f"{tool} cannot express `%check`", grammar.checks[0].place, hint)


def rules_by_name(grammar: Grammar) -> dict[str, list[int]]:
    """The indices of each nonterminal's rules. The start symbol comes first."""
    indices: dict[str, list[int]] = {grammar.start: []}
    for index, rule in enumerate(grammar.rules):
        indices.setdefault(rule.head, []).append(index)
    return indices


class Names(dict[str, str]):
    """Each nonterminal's name in another notation. Those that `legal` leaves as they are have first claim."""

    def __init__(
        self, names: Iterable[str], legal: Callable[[str], str], reserved: Iterable[str] = ()
    ) -> None:
        self._legal = legal
        self._taken = dict.fromkeys(reserved, 1)
        super().__init__(
            (name, self.fresh(name)) for name in sorted(names, key=lambda name: legal(name) != name)
        )

    def __missing__(self, name: str) -> str:
        return self.setdefault(name, self.fresh(name))

    def fresh(self, like: str) -> str:
        name = stem = self._legal(like)
        while name in self._taken:
            self._taken[stem] += 1
            name = f"{stem}_{self._taken[stem]}"
        self._taken[name] = 1
        return name


def ascii_name(name: str) -> str:
    """
    >>> ascii_name("Größe'"), ascii_name("2nd NP")
    ('grosse', 'rule_2nd_np')
    """
    plain = unicodedata.normalize("NFKD", name.casefold()).encode("ascii", "ignore").decode()
    words = re.findall("[a-z0-9]+", plain)
    return "_".join(words if words and words[0][0].isalpha() else ["rule", *words])
