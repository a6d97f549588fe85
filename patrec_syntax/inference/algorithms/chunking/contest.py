"""Whether nesting explains some strings better than an automaton does.

Likelihood alone would favour the automaton, which can learn how the lengths were drawn and how deep the
samples happen to nest. So each string counts once and given its length, and the automaton must win clearly.
"""

from dataclasses import replace

import numpy as np

from patrec_base import Array
from patrec_syntax.grammar import Grammar
from patrec_syntax.inference.algorithms.choosing.description import grammar_nats
from patrec_syntax.inference.task import String, Task
from patrec_syntax.inputs.lattice import Lattice
from patrec_syntax.regular.corpus import Corpus
from patrec_syntax.regular.reading import automaton_of
from patrec_syntax.rules.expressions import Nonterminal

_LONGEST = 40
_STRINGS = 400
_SLACK = 0.15
_MOST_SLACK = 400.0


def beats(grammar: Grammar, regular: Grammar, task: Task[String]) -> bool:
    """Whether `grammar` embeds itself, and describes the positives nearly as briefly as `regular`."""
    if not is_self_embedding(grammar):
        return False
    distinct = set(filter(None, task.positives))
    longest = max(_LONGEST, min(map(len, distinct)))
    strings = sorted(string for string in distinct if len(string) <= longest)
    some = strings[:: -(-len(strings) // _STRINGS)]
    ours, theirs = (
        grammar_nats(one) - len(distinct) * _given_length(one, some).mean() for one in (grammar, regular)
    )
    return bool(ours < theirs + min(_SLACK * theirs, _MOST_SLACK))


def is_self_embedding(grammar: Grammar) -> bool:
    """Whether some nonterminal derives itself with something on both sides. The rules are plain sequences."""
    index = {name: number for number, name in enumerate(grammar.nonterminals)}
    # By head and child: whether it occurs at all, after something, and before something.
    occurs = np.zeros((3, len(index), len(index)), np.bool_)
    for rule in grammar.rules:
        for place, item in enumerate(rule.right):
            if isinstance(item, Nonterminal):
                occurs[:, index[rule.head], index[item.name]] |= True, place > 0, place < len(rule.right) - 1
    reaches = np.linalg.matrix_power(occurs[0] | np.eye(len(index), dtype=np.bool_), len(index))
    on_left, on_right = ((reaches @ side @ reaches).diagonal() for side in occurs[1:])
    return bool((on_left & on_right).any())


def _given_length(grammar: Grammar, strings: list[String]) -> Array:
    """Each string's log probability among those of its length."""
    lengths, places = np.unique([len(string) for string in strings], return_inverse=True)
    if automaton := automaton_of(grammar):
        blind = replace(automaton, alphabet=("any",), symbol=automaton.symbol.clip(max=0))
        own = automaton.totals(Corpus.of(strings))
        every = blind.totals(Corpus.of([["any"] * length for length in lengths]))
    else:
        alphabet = list(grammar.primitives)
        own = np.array([grammar.parse(string).total() for string in strings])
        rows = (
            Lattice.from_probs(np.full((length, len(alphabet)), 1 / len(alphabet)), alphabet)
            for length in lengths
        )
        every = np.array([grammar.parse(row).total() for row in rows]) + lengths * np.log(len(alphabet))
    logps: Array = own - every[places]
    return logps
