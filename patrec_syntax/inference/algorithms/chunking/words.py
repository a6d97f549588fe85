"""Numbers and names as single symbols, as a compiler's lexer makes them.

Phrase structure shows far better in `N+(N*N)` than in `12+(345*6)`. So it is sought over such words first,
and how they are spelled is learned apart.
"""

import re
from collections import Counter
from dataclasses import dataclass
from functools import partial
from itertools import chain

import numpy as np

from patrec_syntax.grammar import Grammar
from patrec_syntax.inference.algorithms.choosing.symbol_classes import by_classes
from patrec_syntax.inference.algorithms.chunking.classes import log_evidence
from patrec_syntax.inference.algorithms.stochastic.contexts import k_testable
from patrec_syntax.inference.task import String, Task
from patrec_syntax.regular.corpus import Corpus
from patrec_syntax.regular.writing import grammar_of, one_of, rounded
from patrec_syntax.rules.expressions import Item, Nonterminal, Primitive
from patrec_syntax.rules.rule import Rule

_NUMBER, _NAME = re.compile("[0-9]+"), re.compile("[A-Za-z_][A-Za-z0-9_]*")
_WORD = re.compile(f"{_NUMBER.pattern}|{_NAME.pattern}|.", re.DOTALL)
_FEW = 3
_RARE = 0.03
"""A share of all the names."""
_MOST_TOLD = 0.15
"""Nats a word that its neighbours may tell of its spelling."""
_WIDEST_RANGE = 1000


@dataclass(frozen=True)
class Lexicon:
    task: Task[String]
    """The samples over words, in which one word of each kind stands for all."""
    kinds: dict[str, list[str]]
    """`Number` and `Name`, with every word of that kind in the positives. The first stands for them."""
    is_text: bool
    """The symbols were characters, and not words already."""

    @classmethod
    def of(cls, task: Task[String]) -> "Lexicon | None":
        """None if words would change nothing, or leave no structure to find."""
        is_text = all(len(symbol) == 1 for symbol in task.alphabet)
        positives, negatives = (
            [tuple(_WORD.findall("".join(string))) if is_text else string for string in strings]
            for strings in (task.positives, task.negatives)
        )
        words = [word for string in positives for word in string]
        keywords = _keywords(words)
        kinds = _kinds([word for word in words if word not in keywords], positives)
        tokens = {word: tuple(word) if is_text and word not in keywords else (word,) for word in words}
        tokens |= {word: (own[0],) for own in kinds.values() for word in own}
        # A negative with an unseen word may be wrong only in its spelling, which words do not show.
        wanted, refused = (
            tuple(tuple(chain(*map(tokens.__getitem__, one))) for one in strings if tokens.keys() >= set(one))
            for strings in (positives, negatives)
        )
        is_flat = len(set(map(len, wanted))) <= 2 or len(set(tokens.values())) == 1
        if is_flat or wanted == task.positives or set(wanted) & set(refused):
            return None
        return cls(Task(wanted, refused, seed=task.seed, effort=task.effort), kinds, is_text)

    def spelled(self, grammar: Grammar) -> Grammar:
        """A grammar over the words as one over the samples' own symbols."""
        spellings = {words[0]: self._spelling(kind, words) for kind, words in self.kinds.items()}

        def items(item: Item) -> list[Item]:
            if not isinstance(item, Primitive):
                return [item]
            if item.name in spellings:
                return [Nonterminal(spellings[item.name].start)]
            return [*map(Primitive, item.name)] if self.is_text else [item]

        rules = [
            Rule(rule.left, [part for item in rule.right for part in items(item)], rule.weight)
            for rule in grammar.rules
        ]
        rules += [rule for spelling in spellings.values() for rule in spelling.rules]
        return Grammar(rules, comment=grammar.comment)

    def _spelling(self, kind: str, words: list[str]) -> Grammar:
        if self.is_text:
            pairs = partial(k_testable, k=2, backs_off=False)
            automaton = by_classes(pairs, Corpus.counted(list(map(tuple, words))), joined=False)
            return grammar_of(automaton, names=[f"{kind}{state or ''}" for state in range(automaton.states)])
        listed = sorted(_filled(words) if kind == "Number" else set(words), key=lambda one: (len(one), one))
        return Grammar([Rule(Nonterminal(kind), [one_of(listed)], rounded(1 / len(listed)))])


def _keywords(words: list[str]) -> set[str]:
    """All the names, unless new ones keep coming. Then only the common ones of several letters."""
    names = Counter(filter(_NAME.fullmatch, words))
    rare = max(_RARE * names.total(), _FEW)
    # Such as `aaa` beside `a`.
    compounds = {name for name in names if len(name) > 1 and names.keys() >= set(name)}
    if not compounds and sum(count == 1 for count in names.values()) <= rare:
        return set(names)
    return {name for name, count in names.items() if len(name) > 1 and count > rare} - compounds


def _kinds(words: list[str], strings: list[String]) -> dict[str, list[str]]:
    kinds = {"Number": list(filter(_NUMBER.fullmatch, words)), "Name": list(filter(_NAME.fullmatch, words))}
    return {
        kind: own
        for kind, own in kinds.items()
        if len(set("".join(own))) >= _FEW and _are_interchangeable(set(own), strings)
    }


def _are_interchangeable(words: set[str], strings: list[String]) -> bool:
    """Whether their neighbours tell little of how long they are and how they begin.

    In `(+12)` and `(+1(*23))` they tell the length, since each digit there is a part of the structure.
    """
    contexts, features = [], []
    for string in strings:
        padded = ["", *("0" if word.isalnum() else word for word in string), ""]
        for place, word in enumerate(string):
            if word in words:
                contexts.append(f"{padded[place]} {padded[place + 2]}")
                features.append((min(len(word), _FEW), ord(word[0])))
    rows = np.unique(contexts, return_inverse=True)[1]
    for feature in np.transpose(features):
        columns = np.unique(feature, return_inverse=True)[1]
        counts = np.zeros((rows.max() + 1, 1, columns.max() + 1))
        np.add.at(counts[:, 0], (rows, columns), 1)
        if log_evidence(counts).sum() - log_evidence(counts.sum(0)) > _MOST_TOLD * len(rows):
            return False
    return True


def _filled(numbers: list[str]) -> set[str]:
    """With those in between, if some were seen only once and so others were probably missed."""
    counts = Counter(numbers)
    is_plain = all(len(number) < 10 and number == str(int(number)) for number in counts)
    if is_plain and 1 in counts.values():
        between = range(min(map(int, counts)), max(map(int, counts)) + 1)
        if len(between) <= min(_WIDEST_RANGE, 4 * len(counts)):
            return set(map(str, between))
    return set(counts)
