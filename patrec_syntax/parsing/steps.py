"""A derivation as a textbook shows it: one sentential form after another."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple, overload

from patrec_syntax.rules.rule import Rule


class Rewriting(NamedTuple):
    """The rule's left side, at index `position` of the form, becomes `produced`."""

    rule: Rule
    position: int
    produced: Sequence[str]


@dataclass(frozen=True)
class Step:
    """One rewriting: `rule` is applied at index `position` of the form before, and gives `form`."""

    rule: Rule
    position: int
    form: tuple[str, ...]

    def __str__(self) -> str:
        return " ".join(self.form) or "ε"


class Steps(Sequence[Step]):
    """The steps from the start symbol to the reading. Each form is built only when its step is asked for."""

    def __init__(self, start: str, rewritings: Sequence[Rewriting], step: type[Step] = Step) -> None:
        self._step = step
        self.start = start
        self._rewritings = rewritings

    def __len__(self) -> int:
        return len(self._rewritings)

    def __iter__(self) -> Iterator[Step]:
        return (self._step(rule, position, tuple(form)) for rule, position, form in self._replay())

    def __reversed__(self) -> Iterator[Step]:
        return iter(self[::-1])

    @overload
    def __getitem__(self, index: int) -> Step: ...
    @overload
    def __getitem__(self, index: slice) -> list[Step]: ...
    def __getitem__(self, index: int | slice) -> Step | list[Step]:
        if isinstance(index, slice):
            wanted = range(len(self))[index]
            replay = enumerate(self._replay())
            found = {
                at: self._step(rule, position, tuple(form))
                for at, (rule, position, form) in replay
                if at in wanted
            }
            return [found[at] for at in wanted]
        rule, position, form = next(islice(self._replay(), range(len(self))[index], None))
        return self._step(rule, position, tuple(form))

    def __str__(self) -> str:
        return "\n".join([self.start, *(f"⇒ {step}" for step in self)])

    def __repr__(self) -> str:
        return f"<{len(self)} steps from {self.start}>"

    def _replay(self) -> Iterator[tuple[Rule, int, list[str]]]:
        form = [self.start]
        for rule, position, produced in self._rewritings:
            form[position : position + len(rule.left)] = produced
            yield rule, position, form
