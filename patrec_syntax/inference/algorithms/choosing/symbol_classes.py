"""Learning the shape of text: an automaton over the classes digit, small letter and capital.

Far fewer samples give away a shape than its symbols one by one, and the grammar reads as a pattern would.
"""

import math
import string
from collections.abc import Callable
from dataclasses import replace
from itertools import chain

import numpy as np

from patrec_base import Array
from patrec_syntax.inference.algorithms.choosing.neighbours import FEW_STRINGS
from patrec_syntax.regular.automaton import Automaton
from patrec_syntax.regular.corpus import Corpus

_CLASSES = string.digits, string.ascii_lowercase, string.ascii_uppercase
_CONVINCING = 6.0
_CONVINCING_FOR_AN_ARC = 35.0
"""Nats. An arc needs more, since there are many, and its symbols are seldom equally likely."""
_RARE = 2


def count_classes(corpus: Corpus) -> int:
    """How many classes the strings give reason to try. `abc` and `abd` say nothing of other letters."""
    alphabet = set(corpus.alphabet)
    if any(len(symbol) > 1 for symbol in alphabet) or (len(corpus) < 5 and all(map(str.isalpha, alphabet))):
        return 0
    least = 3 if len(corpus) >= FEW_STRINGS else 6
    return sum(len(alphabet.intersection(members)) >= least for members in _CLASSES)


def class_of(symbol: str, joined: bool) -> str:
    """A name that the members of one class share."""
    return next(("0" if joined else members[0] for members in _CLASSES if symbol in members), symbol)


def by_classes(fit: Callable[[Corpus], Automaton], corpus: Corpus, joined: bool) -> Automaton:
    """Fit an automaton without jumps to the classes, and let each arc read all of its class alike.

    An arc reads only the symbols that it saw, if that is no accident.
    A class is narrowed in the same way, so strings of `a` and `b` do not bring in the other letters.
    If `joined`, the classes count as one, as the digits and letters of a hexadecimal number do.
    """
    groups = _groups(corpus, joined)
    group_of = {symbol: index for index, group in enumerate(groups) for symbol in group}
    indices = np.array([group_of[symbol] for symbol in corpus.alphabet], np.int32)
    coarse = fit(
        replace(corpus, alphabet=tuple(group[0] for group in groups), symbols=indices[corpus.symbols])
    )
    alphabet = tuple(symbol for group in groups for symbol in group)
    firsts = np.cumsum([0, *map(len, groups)])
    members = [np.arange(firsts[group], firsts[group + 1]) for group in coarse.symbol]
    sizes = np.array([len(symbols) for symbols in members])
    fine = replace(
        coarse.select(np.arange(len(sizes)).repeat(sizes)), alphabet=alphabet, symbol=np.concatenate(members)
    )
    counts = fine.counts(corpus)
    shared = []
    for seen in np.split(counts.arcs.round(), sizes.cumsum()[:-1]):
        read = seen > 0 if _is_narrow(seen, _CONVINCING_FOR_AN_ARC, few=3) else np.ones(len(seen))
        shared.append(read * seen.sum() / read.sum())
    return fine.weighted(np.concatenate(shared), counts.final).normalized().trimmed()


def _groups(corpus: Corpus, joined: bool) -> list[list[str]]:
    """The classes, and each other symbol by itself."""
    others, classes = dict(zip(corpus.alphabet, corpus.frequencies(), strict=True)), []
    for members in _CLASSES:
        known = [symbol for symbol in members if symbol in others]
        seen = np.array([others.pop(symbol, 0.0) for symbol in members])
        if known:
            is_narrow = len(known) == 1 or _is_narrow(seen, _CONVINCING, few=len(members) // 2)
            classes.append(known if is_narrow else list(members))
    return ([list(chain(*classes))] if joined else classes) + [[symbol] for symbol in others]


def _is_narrow(seen: Array, convincing: float, few: int) -> bool:
    """Whether the symbols that were not seen are shut out, and not just missed by chance."""
    (places,) = seen.nonzero()
    used = len(places)
    # More than a few must be one range, with none so rare that its neighbours could be rarer still.
    if not used or (used > few and (np.ptp(places) >= used or seen[places].min() <= _RARE)):
        return False
    return bool(seen.sum() * math.log(len(seen) / used) > math.log(math.comb(len(seen), used)) + convincing)
