"""Scorers as plain arrays, so that a loaded model need not read its grammars.

Kernels check no index, so all that is unpacked is checked here.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from patrec.classes.matcher import Stored
from patrec.classes.strings.scorers import Costs, Nearest, Scorer, is_finite
from patrec.classes.strings.vocabulary import Vocabulary
from patrec.models.contents import checked_arrays, checked_texts, require
from patrec.models.grammars import stored_grammar
from patrec_base import Array, InputError
from patrec_syntax import Grammar, Rule
from patrec_syntax.inference.algorithms.correcting.prototypes import Prototypes
from patrec_syntax.regular.automaton import Automaton
from patrec_syntax.regular.corpus import Corpus
from patrec_syntax.regular.layout import JUMP

_PARSER, _AUTOMATON = -2, -1
"""Any other form is that of prototypes, and is the index of their costs."""
_LAYOUTS = {
    "wholes": "int64[wholes]",
    "weights": "float64[weights] >= 0 < inf",
    "wholes-sizes": "int64[whole_parts] >= 0 <= wholes",
    "weights-sizes": "int64[weight_parts] >= 0 <= weights",
}


def packed(scorers: Sequence[Scorer]) -> Stored:
    """All whole numbers go into one array and all weights into another, with the sizes of their parts."""
    forms, wholes, weights, shared = [], [np.zeros(0)], [np.zeros(0)], dict[Costs, int]()
    for scorer in scorers:
        if isinstance(scorer, Automaton):
            forms.append(_AUTOMATON)
            wholes += [scorer.source, scorer.symbol, scorer.target]
            weights += [scorer.weight, scorer.final]
        elif isinstance(scorer, Nearest):
            forms.append(shared.setdefault(scorer.costs, len(shared)))
            wholes += [scorer.prototypes.corpus.symbols, scorer.prototypes.corpus.lengths]
            weights += [scorer.prototypes.corpus.weights]
        else:
            forms.append(_PARSER)
    arrays: dict[str, Array] = {
        "wholes": np.concatenate(wholes).astype(np.int32),
        "weights": np.concatenate(weights),
    }
    for name, parts in ("wholes", wholes), ("weights", weights):
        arrays[f"{name}-sizes"] = np.array([len(part) for part in parts[1:]], np.int64)
    edits = [Grammar([Rule("S", [])], edits=costs.edits).to_text() for costs in shared]
    return {"forms": forms, "edits": edits}, arrays


def unpacked(stored: Stored, vocabulary: Vocabulary) -> list[Scorer]:
    settings, arrays = stored
    arrays = checked_arrays(arrays, _LAYOUTS)
    wholes, weights = _parts(arrays, "wholes"), _parts(arrays, "weights")
    shared = [_costs(text, vocabulary) for text in checked_texts(settings["edits"])]

    def scorer(form: int) -> Scorer:
        if form == _AUTOMATON:
            return _automaton(vocabulary, *_next(wholes, 3), *_next(weights, 2))
        if form == _PARSER:
            return None
        return Nearest(_prototypes(vocabulary, *_next(wholes, 2), *_next(weights, 1)), shared[form])

    return [scorer(form) for form in settings["forms"]]


def _parts(arrays: dict[str, Array], name: str) -> Iterator[Array]:
    values, sizes = arrays[name], arrays[f"{name}-sizes"]
    _require(sizes.sum() == len(values))
    return iter(np.split(values, sizes.cumsum())[:-1])


def _next(parts: Iterator[Array], count: int) -> list[Array]:
    taken = [part for _, part in zip(range(count), parts, strict=False)]
    _require(len(taken) == count)
    return taken


def _automaton(vocabulary: Vocabulary, *columns: Array) -> Automaton:
    source, symbol, target, weight, final = columns
    _require(len(source) == len(symbol) == len(target) == len(weight) and len(final) > 0)
    _require(
        _within(np.append(source, target), 0, len(final)) and _within(symbol, JUMP, len(vocabulary.alphabet))
    )
    return Automaton(vocabulary.alphabet, *columns)


def _prototypes(vocabulary: Vocabulary, *columns: Array) -> Prototypes:
    symbols, lengths, weights = columns
    _require(len(lengths) == len(weights) > 0 and lengths.min() >= 0 and lengths.sum() == len(symbols))
    _require(_within(symbols, 0, len(vocabulary.alphabet)) and weights.min() > 0)
    bounds = np.append(0, lengths.cumsum())
    return Prototypes.of(Corpus(vocabulary.alphabet, symbols.astype(np.int32), bounds, weights))


def _costs(text: str, vocabulary: Vocabulary) -> Costs:
    edits = stored_grammar(text).edits
    if edits is None or not is_finite(edits):
        raise InputError("it is damaged: its edit costs are missing or infinite")
    return Costs(edits, vocabulary.index)


def _within(values: Array, low: int, high: int) -> bool:
    return bool(((low <= values) & (values < high)).all())


def _require(is_sound: bool) -> None:
    require(is_sound, "its arrays do not fit together")
