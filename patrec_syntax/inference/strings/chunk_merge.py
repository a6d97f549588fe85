"""Context-free grammars by chunking and merging, by description length (Stolcke; Langley and Stromsten)."""

from collections import Counter
from collections.abc import Callable

from patrec_syntax.grammar import Grammar
from patrec_syntax.inference.algorithms.chunking.contest import is_self_embedding
from patrec_syntax.inference.algorithms.chunking.search import Search
from patrec_syntax.inference.algorithms.chunking.words import Lexicon
from patrec_syntax.inference.algorithms.chunking.writing import grammar_of
from patrec_syntax.inference.algorithms.weighting.reweighting import fits, presentable
from patrec_syntax.inference.strings import k_tails
from patrec_syntax.inference.task import String, Task

_FEW_SYMBOLS = 10_000
_WEIGHED = 1000
_ROUNDS = 3
_PRIOR = 0.5


def learn(task: Task[String]) -> Grammar:
    """A small grammar that derives the positives and no negative. If there is none, that of k-tails."""
    is_small = sum(map(len, set(task.positives))) <= _FEW_SYMBOLS
    if grammar := find(task, must_convince=not is_small):
        return grammar
    regular = k_tails.learn(task)
    regular.comment = f"Chunking and merging found no phrase structure.\n{regular.comment}"
    return regular


def find(
    task: Task[String],
    must_convince: bool = True,
    is_good: Callable[[Grammar, Task[String]], bool] = lambda *_: True,
) -> Grammar | None:
    """The grammar, or None. One that nests whole words comes before one over the symbols.

    If it `must_convince`, it knows more than which symbols may be neighbours. `is_good` may turn a grammar
    down, given the samples in the form that it was learned from.
    """
    comment = f"Learned by chunking and merging from {task}."
    if lexicon := Lexicon.of(task):
        grammar = _searched(lexicon.task, True, comment)
        if grammar and is_self_embedding(grammar) and is_good(grammar, lexicon.task):
            spelled = lexicon.spelled(grammar)
            if not any(map(spelled.parse, task.negatives)):
                return spelled
    grammar = _searched(task, must_convince, comment)
    return grammar if grammar and is_good(grammar, task) else None


def _searched(task: Task[String], must_convince: bool, comment: str) -> Grammar | None:
    if (sketch := Search(task, must_convince).best()) is None:
        return None
    stride = -(-len(task.positives) // _WEIGHED)
    *_, fit = fits(
        grammar_of(sketch, task.alphabet, () in task.positives), Counter(task.positives[::stride]), _ROUNDS
    )
    return presentable(fit.improved(_PRIOR), comment)
