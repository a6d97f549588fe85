"""Each method that learns a stochastic automaton, at the sizes that validation chooses among."""

from functools import partial

from patrec_base.progress import track
from patrec_syntax.inference.algorithms.choosing.symbol_classes import by_classes, class_of
from patrec_syntax.inference.algorithms.choosing.validation import Candidate, Validation
from patrec_syntax.inference.algorithms.correcting.growing import Growth
from patrec_syntax.inference.algorithms.merging.prefix_tree import PrefixTree
from patrec_syntax.inference.algorithms.merging.quotient import quotient
from patrec_syntax.inference.algorithms.merging.tails import states_by_tails
from patrec_syntax.inference.algorithms.stochastic import chains, contexts, frequencies, sizing
from patrec_syntax.inference.algorithms.stochastic.estimation import counted, pruned
from patrec_syntax.regular.automaton import Automaton
from patrec_syntax.regular.corpus import Corpus

LENGTHS = range(1, 13)
ALPHAS = 1e-12, 1e-8, 1e-5, 1e-3, 0.01, 0.1, 0.7

_ALERGIA_ARCS = 20_000
_MOST_PLACES = 1000
_DENSE_WORK = 36e9
_DENSE_WORK_PER_SYMBOL = 3e5


def k_testable(k: int, backs_off: bool) -> Candidate:
    return Candidate(f"k-testable with k={k}", partial(contexts.k_testable, k=k, backs_off=backs_off))


def alergia(validation: Validation, alpha: float, lone_start: bool = False) -> Candidate:
    arcs = _ALERGIA_ARCS * max(validation.task.effort, 1)
    most_states = int(min(max(arcs / (len(validation.corpus.alphabet) + 1), 50), arcs / 10))
    fit = partial(frequencies.alergia, alpha=alpha, most_states=most_states, lone_start=lone_start)
    return Candidate(f"alergia with alpha={alpha:g}{' and a start of its own' * lone_start}", fit)


def over_classes(plain: Candidate, joined: bool) -> Candidate:
    name = f"{plain.name}, over {'letters and digits as one class' if joined else 'classes of characters'}"
    return Candidate(
        name, partial(by_classes, plain.fit, joined=joined), class_of=partial(class_of, joined=joined)
    )


def k_tails(k: int) -> Candidate:
    def fit(corpus: Corpus) -> Automaton:
        tree = PrefixTree.of(list(corpus), corpus.alphabet, corpus.weights.astype(int))
        return quotient(tree, states_by_tails(tree, k))

    return Candidate(f"k-tails with k={k}", fit)


def ecgi(validation: Validation) -> Candidate:
    def fit(corpus: Corpus) -> Automaton:
        growth = Growth(corpus, validation.task.seed)
        return growth.tolerant() if validation.task.is_lenient else growth.exact()

    return Candidate("ecgi", fit)


def left_to_right(validation: Validation, places: int | None = None) -> Candidate:
    places = places or min(chains.default_places(validation.corpus), _MOST_PLACES)

    def fit(corpus: Corpus) -> Automaton:
        chain = chains.fit_chain(corpus, places)
        return chain if validation.task.is_lenient else pruned(counted(chain, corpus), corpus)

    return Candidate(f"left-to-right with states={places}", fit, chains.chain_names)


def baum_welch(validation: Validation, states: int | None = None) -> Candidate:
    """Without a number of `states`, the model that a search on the first fold finds."""
    task, first = validation.task, validation.folds[0]
    if states:
        return Candidate(
            f"baum-welch with states={states}",
            partial(sizing.afresh, states=states, tied=False, seed=task.seed),
        )
    symbols = first.training.weights @ (first.training.lengths + 1)
    search = sizing.Sizing(
        first, validation.charge, task.effort * min(_DENSE_WORK, _DENSE_WORK_PER_SYMBOL * symbols), task.seed
    )
    for _ in track(search.rounds(), "Training automata"):
        pass
    model = search.best

    def fit(corpus: Corpus) -> Automaton:
        if corpus is first.training or corpus is validation.corpus:
            return sizing.continued(model, corpus, task.seed)
        # The model has seen what the other folds hold out.
        return sizing.afresh(corpus, model.states, model.tied, task.seed)

    return Candidate(f"baum-welch with states={model.states}{', as a hidden Markov model' * model.tied}", fit)
