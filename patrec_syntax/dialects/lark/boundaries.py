"""Rules in which no token is followed by a character that it would have taken in.

Under `NAME NAME`, the text `ab` is not two names. So each token ends with a barrier, the characters that
cannot come next, and each symbol is split by the barrier before it and the barrier after it (Bar-Hillel's
intersection). A barrier is cut down to the characters that could really come there, so a grammar whose
tokens never clash keeps one version of each symbol.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from patrec_syntax.dialects.lark.lookahead import Production, lookahead
from patrec_syntax.dialects.lark.matching import Matcher


class Version(NamedTuple):
    """A symbol between two barriers. A `choice` above 0 makes it a helper that joins several options."""

    name: str
    before: int
    after: int
    choice: int = 0


Option = tuple[Version, ...]
_Entry = tuple[str, int]
"""A symbol, with the barrier before it."""


class Boundaries:
    """`rules` and `terminals` define every version that `root`, which is on no right side, can reach."""

    def __init__(self, productions: Sequence[Production], root: str, matchers: Mapping[str, Matcher]) -> None:
        self._matchers = matchers
        self._ahead = lookahead(productions, {name: own.leaving(0) for name, own in matchers.items()})
        self._rights: dict[str, list[Sequence[str]]] = {}
        for left, right in productions:
            self._rights.setdefault(left, []).append(right)
        self.root = Version(root, 0, 0)
        self.rules: dict[Version, list[Option]] = {}
        self.terminals: dict[Version, Matcher] = {}
        self._afters: dict[_Entry, dict[int, None]] = {}
        self._users: dict[_Entry, dict[_Entry, None]] = {}
        self._helpers: dict[tuple[Option, ...], Version] = {}
        self._agenda = {(root, 0): None}
        self._stale: dict[_Entry, None] = {}
        """Entries to define again. They wait, or a rule would be defined once for each symbol in it."""

    def build(self, most: float) -> bool:
        """Find the versions by iterating to a fixpoint. Give up, with False, past `most` of them."""
        while (self._agenda or self._stale) and len(self.rules) <= most:
            entry, _ = (self._agenda or self._stale).popitem()
            known = self._afters.setdefault(entry, {})
            found = (
                self._define_terminal(*entry) if entry[0] in self._matchers else self._define_rules(*entry)
            )
            if found.keys() - known.keys():
                known |= found
                self._stale |= self._users.get(entry, {})
        return not (self._agenda or self._stale)

    @property
    def exact(self) -> bool:
        """Whether a token's regex always ends its match where these rules end the token."""
        return all(own.is_exact_before(self._ahead.follow[name]) for name, own in self._matchers.items())

    def _define_terminal(self, name: str, before: int) -> dict[int, None]:
        own, follow = self._matchers[name], self._ahead.follow[name]
        afters: dict[int, None] = {}
        for after in dict.fromkeys(barrier & follow for barrier in own.barriers.values()):
            ends = [end for end, barrier in own.barriers.items() if barrier & follow == after]
            narrowed = own.narrowed(before, ends)
            if narrowed.barriers:
                self.terminals[Version(name, before, after)] = narrowed
                afters[after] = None
        return afters

    def _define_rules(self, name: str, before: int) -> dict[int, None]:
        rules: dict[Version, list[Option]] = {}
        for right in self._rights.get(name, ()):
            for after, option in self._options((name, before), right):
                rules.setdefault(Version(name, before, after & self._ahead.follow[name]), []).append(option)
        self.rules |= rules
        return {version.after: None for version in rules}

    def _options(self, entry: _Entry, right: Sequence[str]) -> list[tuple[int, Option]]:
        """Each way through a right side, with the barrier after it."""
        ways: list[tuple[int, Option]] = [(entry[1], ())]
        for name in right:
            arriving: dict[int, list[Option]] = {}
            for barrier, option in ways:
                arriving.setdefault(barrier & self._felt_by(name), []).append(option)
            ways = []
            for before, options in arriving.items():
                joined, afters = self._joined(options), self._afters_of(name, before, user=entry)
                ways += [(after, (*joined, Version(name, before, after))) for after in afters]
        return ways

    def _joined(self, options: list[Option]) -> Option:
        """Ways that meet again go on as one, or a long rule would have exponentially many."""
        if len(options) == 1:
            return options[0]
        helper = Version(options[0][-1].name, 0, 0, choice=len(self._helpers) + 1)
        helper = self._helpers.setdefault(tuple(options), helper)
        self.rules[helper] = options
        return (helper,)

    def _felt_by(self, name: str) -> int:
        """The characters that can stand where the symbol begins."""
        first, follow, nullable = self._ahead
        return first[name] | (follow[name] if name in nullable else 0)

    def _afters_of(self, name: str, before: int, user: _Entry) -> list[int]:
        self._users.setdefault((name, before), {})[user] = None
        if (name, before) not in self._afters:
            self._agenda[name, before] = None
        return list(self._afters.get((name, before), ()))
