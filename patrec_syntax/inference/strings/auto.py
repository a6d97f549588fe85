"""The default method: try the others that suit the samples, each at several sizes, and keep the best.

Those that learn an automaton from positives are compared on validation folds. The winner then meets the
grammars of `edsm` and `chunk-merge`, which are too slow to fit fold by fold, by description length.
"""

import math
from collections.abc import Iterable, Iterator

from patrec_base import LimitError
from patrec_base.progress import track
from patrec_syntax.grammar import Grammar
from patrec_syntax.inference.algorithms.choosing import candidates
from patrec_syntax.inference.algorithms.choosing.description import grammar_nats, strings_nats
from patrec_syntax.inference.algorithms.choosing.symbol_classes import count_classes
from patrec_syntax.inference.algorithms.choosing.validation import Candidate, Trial, Validation
from patrec_syntax.inference.algorithms.chunking.contest import beats
from patrec_syntax.inference.strings import chunk_merge, edsm
from patrec_syntax.inference.task import String, Task
from patrec_syntax.regular.corpus import Corpus

_MANY_NEGATIVES = 500
_FEW_SYMBOLS = 20_000
_LEAST_SYMBOLS_FOR_EM = 150
_MOST_SYMBOLS_TO_CHUNK = 50_000
_LARGEST_ALPHABET = 300
_MOST_ALIGNED_CELLS = 2e7
_MOST_SHOWN = 4


def learn(task: Task[String]) -> Grammar:
    """The grammar's comment says what was chosen, and how the others did."""
    validation = Validation(task, is_wary=True)
    grammar, trials = _regular(validation)

    def is_better(nested: Grammar, seen: Task[String]) -> bool:
        return beats(nested, grammar if seen is task else _regular(Validation(seen))[0], seen)

    if _may_nest(validation) and (nested := chunk_merge.find(task, is_good=is_better)):
        # For scoring, it must also get the lengths and the repeats right, which `beats` overlooks.
        grammar = _briefest([nested, grammar], validation.corpus) if task.smooth else nested
    grammar.comment = "\n".join([grammar.comment, *_account(validation, trials)])
    return grammar


def _regular(validation: Validation) -> tuple[Grammar, list[Trial]]:
    """The best automaton's grammar, and each method's best trial, best first."""
    task = validation.task
    finalists = [edsm.learn(task)] if task.negatives else []
    trials = _trials(validation) if len(set(task.negatives)) < _MANY_NEGATIVES else []
    finalists += [validation.grammar(winner.candidate) for winner in trials[:1]]
    return _briefest(finalists, validation.corpus), trials


def _trials(validation: Validation) -> list[Trial]:
    """A method for which the samples are too large is passed over, unless they are so for all."""
    trials, refusal = [], None
    for ladder in track(_ladders(validation), "Trying methods"):
        try:
            trials.append(validation.best(ladder))
        except LimitError as error:
            refusal = error.with_traceback(None)
    usable = [trial for trial in trials if trial.score > -math.inf]
    if refusal and not usable and not validation.negatives:
        raise refusal
    return sorted(usable, key=lambda trial: -trial.score)


def _ladders(validation: Validation) -> Iterator[Iterable[Candidate]]:
    """The methods that suit the samples and the effort. The first is preferred among equals."""
    corpus, effort = validation.corpus, validation.task.effort
    is_small = len(corpus.symbols) <= _FEW_SYMBOLS * max(effort, 1)
    is_narrow = len(corpus.alphabet) <= _LARGEST_ALPHABET
    merging = [
        [candidates.alergia(validation, alpha, lone_start) for alpha in candidates.ALPHAS]
        for lone_start in ((False, True) if is_small else (False,))
        if is_narrow
    ]
    pieces = [candidates.k_testable(k, backs_off=False) for k in candidates.LENGTHS]
    classes = count_classes(corpus)
    # Codes of a fixed length mix letters and digits freely, and names do not.
    for joined in (False, True)[: classes if _lengths(corpus) <= 2 else min(classes, 1)]:
        yield from ([candidates.over_classes(one, joined) for one in ladder] for ladder in [*merging, pieces])
    yield from merging
    yield (candidates.k_testable(k, validation.task.is_lenient) for k in candidates.LENGTHS)
    if is_small:
        yield map(candidates.k_tails, candidates.LENGTHS)
    cells = corpus.lengths @ corpus.lengths * len(validation.folds)
    if is_narrow and _may_be_copies(corpus) and cells <= _MOST_ALIGNED_CELLS * effort:
        yield [candidates.left_to_right(validation)]
        if is_small:
            yield [candidates.ecgi(validation)]
    if len(corpus.symbols) >= _LEAST_SYMBOLS_FOR_EM and not validation.negatives:
        yield map(candidates.baum_welch, [validation])  # Its search is then a part of the trial.


def _may_be_copies(corpus: Corpus) -> bool:
    """Whether the lengths are alike enough for the strings to be versions of one shape."""
    lengths = corpus.lengths
    return bool(lengths.std() < 0.35 * lengths.mean() and lengths.min() > lengths.mean() / 4)


def _may_nest(validation: Validation) -> bool:
    """Whether to look for a context-free grammar. A large sample is scored well enough by an automaton."""
    corpus, task = validation.corpus, validation.task
    is_large = len(corpus.symbols) > _MOST_SYMBOLS_TO_CHUNK * task.effort
    return _lengths(corpus) > 2 and not (is_large and task.smooth)


def _lengths(corpus: Corpus) -> int:
    return len(set(corpus.lengths.tolist()))


def _briefest(finalists: list[Grammar], corpus: Corpus) -> Grammar:
    """Their likelihood is that of the very samples that they were fitted to, so each pays its full size."""
    if len(finalists) == 1:
        return finalists[0]
    return min(finalists, key=lambda one: grammar_nats(one) + strings_nats(one, corpus))


def _account(validation: Validation, trials: list[Trial]) -> Iterator[str]:
    if shown := trials[:_MOST_SHOWN]:
        yield f"The best automata {validation}, in nats a string (less is better):"
        yield from (
            f"  {-trial.logp:z.3f}, or {-trial.score:z.3f} with its size: {trial.candidate.name}"
            for trial in shown
        )
