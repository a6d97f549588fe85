"""The matches that a regex prefers, as a minimal deterministic automaton over classes of characters.

A state is the list of a program's threads in order of preference. When one accepts, those after it are
dropped (as in RE2), which is how `".*?"` comes to stop at the first quote. The match is then the last
accepting state that the text reaches.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from patrec_syntax.dialects.lark.alphabet import Alphabet, indices
from patrec_syntax.dialects.lark.program import ACCEPT, Choose, Doubt, LookAhead, LookBehind, Program, Read

_MOST_STATES = 2_000
_OWN_WORK, _SPARE_WORK = 2_000, 1_000_000
"""In threads visited. Each regex may take its own, and half of what is still spare."""


@dataclass(frozen=True)
class Matcher:
    """State 0 is the start."""

    moves: list[dict[int, int]]
    """For each state, the next state by class."""
    barriers: dict[int, int]
    """For each accepting state, the classes that cannot come next, because the match would take them in."""
    exact: bool
    """False if it may accept where the regex would not."""

    def leaving(self, state: int) -> int:
        return sum(1 << label for label in self.moves[state])

    def is_exact_before(self, follow: int) -> bool:
        """Whether the barrier alone tells if a match ends, when the next character is in `follow`."""
        doubts = (self.leaving(end) & ~barrier & follow for end, barrier in self.barriers.items())
        return self.exact and not any(doubts)

    def narrowed(self, barred: int, ends: Iterable[int]) -> "Matcher":
        """Only the matches that begin with no class in `barred`, and end at one of `ends`."""
        first = {label: target for label, target in self.moves[0].items() if not barred >> label & 1}
        return _minimal([*self.moves, first], len(self.moves), dict.fromkeys(ends, 0), self.exact)


class _Condition(NamedTuple):
    """A look-ahead that the text has not settled yet: whether its body, now at `steps`, must match."""

    steps: frozenset[int]
    wanted: bool


class _Thread(NamedTuple):
    step: int
    conditions: frozenset[_Condition] = frozenset()


_NEVER_SETTLED = _Condition(frozenset(), True)


def matchers_of(programs: Mapping[str, Program], alphabet: Alphabet) -> dict[str, Matcher]:
    """A regex whose automaton would cost too much gets one that matches any text."""
    anything = Matcher([dict.fromkeys(range(len(alphabet.classes)), 1)] * 2, {1: 0}, exact=False)
    found, spare = {}, _SPARE_WORK
    for name, program in programs.items():
        machine = _Machine(program, alphabet)
        found[name] = _matcher(program, machine, _OWN_WORK + spare // 2) or anything
        spare = max(0, spare - max(0, machine.work - _OWN_WORK))
    return found


def _matcher(program: Program, machine: "_Machine", most_work: int) -> Matcher | None:
    states = [machine.closure([_Thread(program.start)], None)]
    numbers: dict[tuple[_Thread, ...], int] = {}  # The start stays apart, because no match is empty.
    moves: list[dict[int, int]] = []
    for threads in states:
        if len(states) > _MOST_STATES or machine.work > most_work:
            return None
        moves.append({})
        for label in machine.readable(threads):
            following = machine.advance(threads, label)
            moves[-1][label] = numbers.setdefault(following, len(states))
            if len(numbers) == len(states):
                states.append(following)
    accepting = [[thread for thread in threads if thread.step == ACCEPT] for threads in states]
    sure = [threads == [_Thread(ACCEPT)] for threads in accepting]
    barriers = {
        state: sum(1 << label for label, target in moves[state].items() if sure[state] and sure[target])
        for state in range(1, len(states))
        if accepting[state]
    }
    return _minimal(moves, 0, barriers, exact=sure == list(map(bool, accepting)))


def can_both_match(first: Matcher, second: Matcher) -> bool:
    """Whether some text begins with a match of each."""
    pairs = [(0, 0)]
    for ours, theirs in pairs:
        if ours in first.barriers or theirs in second.barriers:
            return True
        shared = first.moves[ours].keys() & second.moves[theirs].keys()
        pairs += {(first.moves[ours][label], second.moves[theirs][label]) for label in shared} - set(pairs)
    return False


class _Machine:
    """Runs a program's threads in step."""

    def __init__(self, program: Program, alphabet: Alphabet) -> None:
        self.work = 0
        self._steps = program.steps
        self._bits = alphabet.bits
        self._reads = {
            index: (alphabet.bits(step.allowed), step.then)
            for index, step in enumerate(program.steps)
            if isinstance(step, Read)
        }

    def readable(self, threads: Iterable[_Thread]) -> list[int]:
        bits = 0
        for thread in threads:
            bits |= 0 if thread.step == ACCEPT else self._reads[thread.step][0]
        return indices(bits)

    def advance(self, threads: Iterable[_Thread], label: int) -> tuple[_Thread, ...]:
        moved: list[_Thread] = []
        for step, conditions in threads:
            for then in self._read([step], label):
                pending = conditions & {_NEVER_SETTLED}
                looks = [(self._read(steps, label), wanted) for steps, wanted in conditions - pending]
                moved += self._assuming(_Thread(then, pending), looks)
        return self.closure(moved, label)

    def closure(self, threads: list[_Thread], before: int | None) -> tuple[_Thread, ...]:
        """The threads that read or accept next. `before` is the class just read, or None at the start."""
        seen: dict[_Thread, None] = {}
        stack = threads[::-1]
        while stack and _Thread(ACCEPT) not in seen:
            if (thread := stack.pop()) not in seen:
                seen[thread] = None
                stack += reversed(self._next(thread, before))
        self.work += len(seen)
        return tuple(thread for thread in seen if thread.step == ACCEPT or thread.step in self._reads)

    def _next(self, thread: _Thread, before: int | None) -> list[_Thread]:
        """Where a thread goes without reading."""
        step, conditions = self._steps[thread.step], thread.conditions
        if isinstance(step, Choose):
            return [_Thread(option, conditions) for option in step.options]
        if isinstance(step, LookAhead):
            return self._assuming(_Thread(step.then, conditions), [([step.body], step.wanted)])
        if isinstance(step, LookBehind) and before is not None:
            holds = bool(self._bits(step.allowed) >> before & 1) == step.wanted
            return [_Thread(step.then, conditions)] if holds else []
        if isinstance(step, LookBehind | Doubt):
            return [_Thread(step.then, conditions | {_NEVER_SETTLED})]
        return []

    def _assuming(self, thread: _Thread, looks: list[tuple[list[int], bool]]) -> list[_Thread]:
        """The thread under further look-aheads, unless one of them has failed."""
        conditions = set(thread.conditions)
        for starts, wanted in looks:
            steps = frozenset(inner.step for inner in self.closure(list(map(_Thread, starts)), None))
            if steps and ACCEPT not in steps:
                conditions.add(_Condition(steps, wanted))
            elif bool(steps) != wanted:
                return []
        return [_Thread(thread.step, frozenset(conditions))]

    def _read(self, steps: Iterable[int], label: int) -> list[int]:
        reads = (self._reads[step] for step in steps if step != ACCEPT)
        return [then for bits, then in reads if bits >> label & 1]


def _minimal(moves: list[dict[int, int]], start: int, barriers: Mapping[int, int], exact: bool) -> Matcher:
    """Drop the states that lead to no match, and merge those that are alike (Moore's algorithm)."""
    to_match = _distances(moves, barriers)
    moves = [{label: target for label, target in row.items() if target in to_match} for row in moves]
    # States that are alike are equally far from an end. That saves a round for each state of a chain.
    to_end = _distances(moves, [state for state in barriers if not moves[state]])
    block: list[object] = [(barriers.get(at), to_match.get(at), to_end.get(at)) for at in range(len(moves))]
    count = 0
    while count < (count := len(set(block))):
        numbers: dict[object, int] = {}
        keys = [
            (own, *row, *map(block.__getitem__, row.values())) for own, row in zip(block, moves, strict=True)
        ]
        block = [numbers.setdefault(key, len(numbers)) for key in keys]
    kept, number = [start], {block[start]: 0}
    for state in kept:
        for target in moves[state].values():
            if number.setdefault(block[target], len(kept)) == len(kept):
                kept.append(target)
    return Matcher(
        [{label: number[block[target]] for label, target in moves[state].items()} for state in kept],
        {index: barriers[state] for index, state in enumerate(kept) if state in barriers},
        exact,
    )


def _distances(moves: list[dict[int, int]], goals: Iterable[int]) -> dict[int, int]:
    """The fewest moves to a goal, from each state that can reach one."""
    sources: list[list[int]] = [[] for _ in moves]
    for state, leaving in enumerate(moves):
        for target in set(leaving.values()):
            sources[target].append(state)
    distances = dict.fromkeys(goals, 0)
    reached = list(distances)
    for state in reached:
        for source in sources[state]:
            if source not in distances:
                distances[source] = distances[state] + 1
                reached.append(source)
    return distances
