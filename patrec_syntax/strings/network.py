"""A context-free grammar as a recursive transition network: one automaton a nonterminal, all numbered.

Symbols and states share one range of labels: first the terminals, then the nonterminals, then the states.
A terminal is a set of primitives that no rule tells apart, such as the ten digits of `/[0-9]/`.

Right recursion would cost Earley's algorithm quadratic time. So where a rule ends with a nonterminal that
leads back to it, the automaton jumps to a copy of that nonterminal's automaton, as a compiler turns a tail
call into a loop. A right-linear grammar becomes one automaton, and its parse is that automaton's run.
"""

import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from patrec_syntax.digraphs import close, components_of
from patrec_syntax.parsing.events import CLOSE, TAIL, event
from patrec_syntax.rules.automata import Automaton, Determinizer
from patrec_syntax.rules.expressions import AnyOf, Nonterminal, Symbol, atoms
from patrec_syntax.rules.rule import Rule

END = 0
"""The terminal that follows every input."""

# Each way into a group of right-recursive nonterminals needs its own copy of the group.
_MOST_COPIES = 3


@dataclass
class Network:
    """Lists are indexed by label. The top automaton reads the start symbol, then `END`."""

    terminal_of: list[int]
    """For each primitive, its terminal."""
    terminals: int
    symbols: int
    moves: list[list[tuple[int, int]]] = field(default_factory=list)
    """(symbol, next state)."""
    exits: list[list[tuple[int, float, int]]] = field(default_factory=list)
    """(label, log weight, event): the nonterminal that a state completes, or the state that it jumps to."""
    owner: list[int] = field(default_factory=list)
    """The nonterminal whose automaton a state belongs to."""
    entries: dict[int, tuple[int, int]] = field(default_factory=dict)
    """For each nonterminal in use, its start state and the index of its first rule."""

    @property
    def start(self) -> int:
        """The start symbol."""
        return self.owner[self.top]

    @property
    def top(self) -> int:
        """The first state of the top automaton. Its last is `top + 2`."""
        return self.symbols


def build_network(
    rules: Sequence[Rule],
    start: str,
    primitives: Sequence[str],
    regular: bool,
    kept_apart: Collection[str] = (),
) -> Network:
    """`kept_apart` names nonterminals that take part in no jump, so that each has events of its own."""
    terminal_of = _terminals(rules, primitives)
    terminals = max(terminal_of.values(), default=END) + 1
    indices, number, automata = right_sides(rules, terminal_of, terminals)
    _trim(automata)
    jumps = _jumps(automata, number[start], regular, {number[name] for name in kept_apart})
    network = Network([terminal_of[name] for name in primitives], terminals, terminals + len(number))
    for _ in range(network.symbols + 3):
        network.moves.append([])
        network.exits.append([])
        network.owner.append(number[start])
    network.moves[network.top].append((number[start], network.top + 1))
    network.moves[network.top + 1].append((END, network.top + 2))
    first_rules = {number[name]: own[0] for name, own in indices.items()}
    weights, called = [math.log(rule.weight) for rule in rules], [number[start]]
    for owner in called:
        if owner in automata and owner not in network.entries:
            network.entries[owner] = len(network.owner), first_rules[owner]
            called += _copy(network, owner, automata, jumps, weights)
    return network


class RightSides(NamedTuple):
    indices: dict[str, list[int]]
    """Each nonterminal's rules."""
    number: dict[str, int]
    automata: dict[int, Automaton]
    """By the nonterminal's number."""


def right_sides(rules: Sequence[Rule], terminal_of: Mapping[str, int], terminals: int) -> RightSides:
    """One deterministic automaton for each nonterminal. These are numbered from `terminals` on."""
    indices: dict[str, list[int]] = {}
    for index, rule in enumerate(rules):
        indices.setdefault(rule.head, []).append(index)
    number = {name: terminals + offset for offset, name in enumerate(indices)}

    def encode(atom: Symbol | AnyOf) -> Sequence[int]:
        if isinstance(atom, Nonterminal):
            return (number[atom.name],) if atom.name in number else ()
        if isinstance(atom, AnyOf):
            return sorted({terminal_of[name] for name in atom.names})
        return (terminal_of[atom.name],)

    determinizer = Determinizer(rules, encode)
    return RightSides(
        indices, number, {number[name]: determinizer.automaton(own) for name, own in indices.items()}
    )


def _terminals(rules: Sequence[Rule], primitives: Sequence[str]) -> dict[str, int]:
    items = [item for rule in rules for item in rule.right if type(item) is not Nonterminal]
    used = dict.fromkeys(
        atom.names if isinstance(atom, AnyOf) else (atom.name,)
        for atom in atoms({id(item): item for item in items}.values())
        if not isinstance(atom, Nonterminal)
    )
    sets: dict[str, list[int]] = {name: [] for name in primitives}
    for index, names in enumerate(used):
        for name in names:
            sets[name].append(index)
    numbers: dict[tuple[int, ...], int] = {}
    return {name: numbers.setdefault(tuple(member), len(numbers) + 1) for name, member in sets.items()}


def _trim(automata: dict[int, Automaton]) -> None:
    """Remove the moves that lead to no string, so that whatever the parser expects can really come."""
    barren = _barren(automata)
    for automaton in automata.values():
        moves, is_alive = automaton.moves, [rule >= 0 for rule in automaton.accepts]
        for own in moves if barren else ():
            for symbol in own.keys() & barren:
                del own[symbol]
        # Most moves lead to a later state, so one sweep from the back usually finds every state alive.
        for state in range(len(moves) - 1, -1, -1):
            is_alive[state] = is_alive[state] or any(map(is_alive.__getitem__, moves[state].values()))
        if not all(is_alive):
            _prune(moves, is_alive)


def _prune(moves: list[dict[int, int]], is_alive: list[bool]) -> None:
    """Remove the moves that lead to none of the states known to be alive."""
    sources: list[list[int]] = [[] for _ in moves]
    for state, own in enumerate(moves):
        for target in own.values():
            sources[target].append(state)
    alive = close(list(map(int, is_alive)), sources)
    moves[:] = [{symbol: target for symbol, target in own.items() if alive[target]} for own in moves]


def _barren(automata: dict[int, Automaton]) -> set[int]:
    """The nonterminals that derive no string."""
    barren, seen = set(automata), set[tuple[int, int]]()
    blocked: dict[int, list[tuple[int, int]]] = {}
    pending = [(name, 0) for name in automata]
    while pending:
        name, state = node = pending.pop()
        if name not in barren or node in seen:
            continue
        seen.add(node)
        if automata[name].accepts[state] >= 0:
            barren.remove(name)
            pending += blocked.pop(name, ())
            continue
        for symbol, target in automata[name].moves[state].items():
            (blocked.setdefault(symbol, []) if symbol in barren else pending).append((name, target))
    return barren


def _jumps(
    automata: dict[int, Automaton], start: int, regular: bool, apart: set[int]
) -> set[tuple[int, int]]:
    """The (caller, callee) pairs whose tail calls become jumps."""
    tail_calls: list[list[int]] = [[] for _ in range(max(automata) + 1)]
    entered = {start}
    for name, automaton in automata.items():
        for moves in automaton.moves:
            for symbol, target in moves.items():
                if automaton.moves[target] or name in apart or symbol in apart:
                    entered.add(symbol)
                elif symbol in automata:
                    tail_calls[name].append(symbol)
    pairs = {(caller, callee) for caller, callees in enumerate(tail_calls) for callee in callees}
    if regular:
        return pairs
    group = components_of(tail_calls).component.tolist()
    entered.update(callee for caller, callee in pairs if group[caller] != group[callee])
    copies = Counter(group[name] for name in entered)
    return {
        pair for pair in pairs if group[pair[0]] == group[pair[1]] and copies[group[pair[0]]] <= _MOST_COPIES
    }


def _copy(
    network: Network,
    owner: int,
    automata: dict[int, Automaton],
    jumps: set[tuple[int, int]],
    weights: Sequence[float],
) -> dict[int, None]:
    """Add the automaton of `owner`, and of all that it jumps to. Give the symbols that they read."""
    first, states, read = len(network.owner), [(owner, 0)], dict[int, None]()
    labels = {states[0]: first}
    for name, state in states:
        automaton, moves = automata[name], []
        rule = automaton.accepts[state]
        exits = [(owner, weights[rule], event(CLOSE, rule))] if rule >= 0 else []
        for symbol, target in automaton.moves[state].items():
            is_jump = not automaton.moves[target] and (name, symbol) in jumps
            following, unused = (symbol, 0) if is_jump else (name, target), first + len(states)
            if (label := labels.setdefault(following, unused)) == unused:
                states.append(following)
            if is_jump:
                rule = automaton.accepts[target]
                exits.append((label, weights[rule], event(TAIL, rule)))
            else:
                moves.append((symbol, label))
                read[symbol] = None
        network.moves.append(moves)
        network.exits.append(exits)
    network.owner += [owner] * len(states)
    return read
