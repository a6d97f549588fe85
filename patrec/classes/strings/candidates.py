"""What `auto` may try, and about how much work each takes, in steps of a nanosecond or so."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from patrec.classes.strings import methods
from patrec.classes.strings.labelled import Labelled
from patrec_syntax.inference.algorithms.correcting.growing import Growth
from patrec_syntax.inference.algorithms.discriminative.training import Regimen
from patrec_syntax.inference.algorithms.stochastic.frequencies import alergia
from patrec_syntax.inference.algorithms.stochastic.sizing import afresh

MOST_ARCS = 400_000
"""In all the classes' automata together. More would take too long to write, and to read back."""
_LONGEST_CONTEXT = 8
_MOST_CELLS = 1e7
"""Of the alignments that classifying one string may take."""
FEW_CLASSES = 6
_LONGEST_PROTOTYPE = 300
_WORK_PER_MERGING_STEP = 9
_SHORT = 60
_FEW_SYMBOLS = 40


@dataclass(frozen=True, eq=False)
class Candidate:
    """A method at one size."""

    name: str
    method: methods.Method
    to_learn: float = 0.0
    """The work on all the training strings."""
    is_stochastic: bool = True
    """It gives automata whose weights are worth training further."""
    is_chain: bool = False
    is_acceptor: bool = False
    """It learns which strings are members, and not how likely they are."""
    can_mix: bool = True
    """Its scores can be compared with those of other methods."""
    thorough: methods.Method | None = None
    """A longer search, for once it is chosen."""
    fallback: "Candidate | None" = None
    """For a class of which the method finds no model."""

    def fitted(self, models: methods.Models, data: Labelled, label: int) -> tuple["Candidate", methods.Model]:
        """One class's model, and the candidate that it is due to."""
        if (model := models(label)) is not None:
            return self, model
        assert self.fallback is not None
        return self.fallback.fitted(self.fallback.method(data), data, label)


def n_gram(data: Labelled, k: int) -> Candidate:
    return Candidate(f"k-testable with k={k}", methods.n_grams(k), 300 * k * data.symbols)


def n_grams(data: Labelled) -> Iterator[Candidate]:
    """Ever longer contexts."""
    longest = min(_LONGEST_CONTEXT, int(data.corpus.lengths.max()) + 1)
    return (n_gram(data, k) for k in range(1, longest + 1))


def alignments(data: Labelled) -> Iterator[Candidate]:
    """The methods for noisy versions of a shape."""
    length, size = data.corpus.mean_length + 1, len(data.corpus.alphabet)
    if 2.5 * length * (size + 6) * data.classes <= MOST_ARCS and length <= _LONGEST_PROTOTYPE:
        yield Candidate("left-to-right", methods.chains, 250 * length * data.symbols, is_chain=True)
    if length * data.symbols <= _MOST_CELLS:
        yield _canonical(data)


def languages(data: Labelled) -> Iterator[Candidate]:
    """The methods that look for hidden states. They are tried if errors remain."""
    length, size, share = data.corpus.mean_length + 1, len(data.corpus.alphabet), data.symbols / data.classes
    if acceptor := edsm(data):
        yield acceptor
    if size > 5 * _FEW_SYMBOLS:
        return
    merged = methods.each_alone(lambda corpus, _: alergia(corpus, 0.05, 200))
    yield Candidate("alergia", merged, 3000 * data.symbols)
    nodes = length + share / 8
    if 2 * nodes * size * data.classes <= MOST_ARCS and length * nodes <= _MOST_CELLS / 3:
        grown = methods.each_alone(lambda corpus, seed: Growth(corpus, seed).tolerant(), is_smooth=True)
        yield Candidate("ecgi", grown, (3 * nodes + 3e5 / length) * data.symbols)
    yield from (_baum_welch(data, states) for states in (4, 12) if share >= 10 * states**2)


def edsm(data: Labelled) -> Candidate | None:
    """None where the samples leave no hope of finding a small automaton."""
    if not _is_simple(data, _SHORT):
        return None
    searches = _searches(data)
    # Where the labels follow no automaton, merging takes quadratic time, so it is cut short.
    most_steps = (1e8 / searches + 500 * data.symbols) * max(data.effort, 1)
    work = _WORK_PER_MERGING_STEP * min(most_steps, 1e4 * data.symbols) * searches
    thorough = methods.acceptors(1 / searches)
    return Candidate(
        "edsm",
        methods.acceptors(0.03, most_steps),
        work,
        is_stochastic=False,
        is_acceptor=True,
        thorough=thorough,
    )


def last_resort(data: Labelled) -> Candidate | None:
    """A full search by `edsm`, if that explains the labels and does not just learn them by heart."""
    if not _is_simple(data, _SHORT):
        return None
    method = methods.acceptors(1 / _searches(data), must_compress=True)
    is_found = all(model is not None for model in map(method(data), range(data.classes)))
    return Candidate("edsm", method, is_stochastic=False, is_acceptor=True) if is_found else None


def chunk_merge(data: Labelled) -> Candidate | None:
    if not _is_simple(data, 2 * _SHORT):
        return None
    work = 1e9 * data.classes * data.effort
    return Candidate(
        "chunk-merge",
        methods.phrases(0.2),
        work,
        is_stochastic=False,
        is_acceptor=True,
        fallback=n_gram(data, 2),
    )


def discriminative(base: Candidate, data: Labelled, regimen: Regimen, to_score: float) -> Candidate:
    """`to_score` is the base's work for one symbol under all the classes."""
    passes = 1 + regimen.rounds * min(3, 10 / data.classes)
    return replace(
        base,
        name=f"{base.name}, trained discriminatively",
        method=methods.discriminative(base.method, base.is_chain, regimen),
        to_learn=base.to_learn + passes * data.symbols * to_score,
        can_mix=False,
    )


def unproven(data: Labelled) -> Candidate:
    """With one string a class, a short one is a prototype and a long one is a sample of the class's style."""
    return _canonical(data) if data.corpus.mean_length <= _LONGEST_PROTOTYPE else n_gram(data, 4)


def _is_simple(data: Labelled, length: int) -> bool:
    is_small = data.corpus.mean_length <= length and len(data.corpus.alphabet) <= _FEW_SYMBOLS
    return is_small and 1 < data.classes <= FEW_CLASSES


def _searches(data: Labelled) -> int:
    return data.classes if data.classes > 2 else 1


def _canonical(data: Labelled) -> Candidate:
    work = min(1e9, 5e4 * data.symbols)
    return Candidate("canonical", methods.prototypes, work, is_stochastic=False, can_mix=False)


def _baum_welch(data: Labelled, states: int) -> Candidate:
    method = methods.each_alone(lambda corpus, seed: afresh(corpus, states, False, seed))
    seen = min(300 * data.symbols, 3e6 * data.classes) + 10 * data.symbols
    return Candidate(f"baum-welch with {states} states", method, seen * (60 + 20 * states))
