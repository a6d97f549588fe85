"""A context-free grammar as a recursive transition network: one automaton a nonterminal, all numbered.

Symbols and states share one range of labels: first the terminals, then the nonterminals, then the states.
A terminal is a set of primitives that no rule tells apart, such as the ten digits of `/[0-9]/`.

Right recursion would cost Earley's algorithm quadratic time. So where a rule ends with a nonterminal that
leads back to it, the automaton jumps to a copy of that nonterminal's automaton, as a compiler turns a tail
call into a loop. A right-linear grammar becomes one automaton, and its parse is that automaton's run.
"""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

from patrec_syntax.digraphs import components_of
from patrec_syntax.parsing.events import CLOSE, TAIL, event
from patrec_syntax.rules.automata import Automaton, determinize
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
    def top(self) -> int:
        """The first state of the top automaton. Its last is `top + 2`."""
        return self.symbols

    def add(self, owner: int) -> int:
        self.moves.append([])
        self.exits.append([])
        self.owner.append(owner)
        return len(self.owner) - 1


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
    indices: dict[str, list[int]] = {}
    for index, rule in enumerate(rules):
        indices.setdefault(rule.head, []).append(index)
    number = {name: terminals + offset for offset, name in enumerate(indices)}

    def encode(atom: Symbol | AnyOf) -> Sequence[int]:
        if isinstance(atom, AnyOf):
            return sorted({terminal_of[name] for name in atom.names})
        if isinstance(atom, Nonterminal):
            return (number[atom.name],) if atom.name in number else ()
        return (terminal_of[atom.name],)

    automata = {number[name]: determinize(rules, own, encode) for name, own in indices.items()}
    _trim(automata)
    jumps = _jumps(automata, number[start], regular, {number[name] for name in kept_apart})
    network = Network([terminal_of[name] for name in primitives], terminals, terminals + len(number))
    for _ in range(network.symbols + 3):
        network.add(number[start])
    network.moves[network.top].append((number[start], network.top + 1))
    network.moves[network.top + 1].append((END, network.top + 2))
    first_rules = {number[name]: own[0] for name, own in indices.items()}
    called = {number[start]: None}
    while owners := [owner for owner in called if owner not in network.entries]:
        for owner in owners:
            network.entries[owner] = len(network.owner), first_rules[owner]
            called.update(dict.fromkeys(_copy(network, owner, automata, jumps, rules)))
    return network


def _terminals(rules: Sequence[Rule], primitives: Sequence[str]) -> dict[str, int]:
    used = dict.fromkeys(
        atoms(item for rule in rules for item in rule.right if not isinstance(item, Nonterminal))
    )
    sets: dict[str, list[int]] = {name: [] for name in primitives}
    for index, atom in enumerate(used):
        if not isinstance(atom, Nonterminal):
            for name in atom.names if isinstance(atom, AnyOf) else (atom.name,):
                sets[name].append(index)
    numbers: dict[tuple[int, ...], int] = {}
    return {name: numbers.setdefault(tuple(member), len(numbers) + 1) for name, member in sets.items()}


def _trim(automata: dict[int, Automaton]) -> None:
    """Remove the moves that lead to no string, so that whatever the parser expects can really come."""
    into: dict[tuple[int, int], list[tuple[int, int]]] = {}
    for name, automaton in automata.items():
        for state, moves in enumerate(automaton.moves):
            for symbol, target in moves.items():
                into.setdefault((name, target), []).append((symbol, state))
    pending = [
        (name, at) for name, own in automata.items() for at, rule in enumerate(own.accepts) if rule >= 0
    ]
    alive: set[tuple[int, int]] = set()
    blocked: dict[int, list[tuple[int, int]]] = {}
    while pending:
        if (node := pending.pop()) in alive:
            continue
        alive.add(node)
        if node[1] == 0:
            pending += blocked.pop(node[0], ())
        for symbol, state in into.get(node, ()):
            ready = symbol not in automata or (symbol, 0) in alive
            (pending if ready else blocked.setdefault(symbol, [])).append((node[0], state))
    for (name, target), sources in into.items():
        for symbol, state in sources:
            if symbol in blocked or (name, target) not in alive:
                del automata[name].moves[state][symbol]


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
    rules: Sequence[Rule],
) -> Iterable[int]:
    """Add the automaton of `owner`, and of all that it jumps to. Yield the nonterminals that they call."""
    labels: dict[tuple[int, int], int] = {}
    states: list[tuple[int, int]] = []

    def label_of(name: int, state: int) -> int:
        if (name, state) not in labels:
            labels[name, state] = network.add(owner)
            states.append((name, state))
        return labels[name, state]

    label_of(owner, 0)
    for name, state in states:
        automaton, label = automata[name], labels[name, state]
        if (rule := automaton.accepts[state]) >= 0:
            network.exits[label].append((owner, math.log(rules[rule].weight), event(CLOSE, rule)))
        for symbol, target in automaton.moves[state].items():
            if not automaton.moves[target] and (name, symbol) in jumps:
                rule = automaton.accepts[target]
                network.exits[label].append(
                    (label_of(symbol, 0), math.log(rules[rule].weight), event(TAIL, rule))
                )
            else:
                network.moves[label].append((symbol, label_of(name, target)))
                if symbol in automata:
                    yield symbol
