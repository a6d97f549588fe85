"""From labelled strings to one grammar a class, by the method that the user or validation chose."""

import math
from collections.abc import Sequence
from dataclasses import fields, replace
from typing import Any

import numpy as np

from patrec.classes.matcher import Course, Lesson
from patrec.classes.strings import methods
from patrec.classes.strings.candidates import Candidate
from patrec.classes.strings.chance import Chance
from patrec.classes.strings.choosing import Contest
from patrec.classes.strings.labelled import Labelled
from patrec.classes.strings.matcher import StringMatcher
from patrec.classes.strings.scorers import Nearest
from patrec.classes.strings.trials import Attempt, Trial
from patrec.classes.strings.vocabulary import Vocabulary
from patrec.models.grammars import StoredGrammars
from patrec_base import InputError
from patrec_base.batches import spread
from patrec_base.progress import track
from patrec_syntax import Grammar
from patrec_syntax.inference import registry
from patrec_syntax.inference.algorithms.correcting.listing import listing
from patrec_syntax.inference.algorithms.discriminative.training import Regimen
from patrec_syntax.inference.algorithms.stochastic.chains import chain_names
from patrec_syntax.inference.registry import check_options, chosen_name
from patrec_syntax.inference.samples import are_codes, has_mostly_new_words, task_for, without_spaces
from patrec_syntax.regular.corpus import Corpus
from patrec_syntax.regular.writing import grammar_of

_ENOUGH_TO_CALIBRATE = 150
_ENOUGH_TEXTS = 50


def lesson_from(course: Course) -> Lesson:
    if course.detector is not None:
        raise InputError("strings are made of symbols already, so they take no detector")
    patterns = course.patterns
    if are_codes(patterns) or _are_names(patterns):
        patterns = without_spaces(patterns)
    strings = task_for(patterns, (), "string", True, course.seed, course.effort, cut=True)[1].positives
    names, truth = course.numbered()
    data = Labelled(Corpus.of(strings), truth, len(names), course.seed, course.effort)
    chosen, trial = _choose(course, data)
    grammars = StoredGrammars(dict(zip(names, _grammars(chosen, data, names), strict=True)))
    vocabulary = _vocabulary(patterns, data)
    summary = _summary(chosen, names, trial)
    if trial is None:
        matcher = StringMatcher(grammars, vocabulary, {})
        return Lesson(matcher, summary, np.zeros((0, len(names))), truth[:0], np.zeros(0))
    best, is_stochastic = trial.scores.max(axis=1), all(candidate.is_stochastic for candidate in chosen)
    chance = Chance.learned(data.corpus, trial.rows, best) if is_stochastic else None
    matcher = StringMatcher(grammars, vocabulary, {}, chance)
    fits = vocabulary.fit(best, data.corpus.lengths[trial.rows])
    lesson = Lesson(matcher, summary, trial.scores, trial.truth, fits, is_stochastic=is_stochastic)
    if any(candidate.is_acceptor for candidate in chosen):
        # A member is one whatever its weight, and that is seldom much below a random string's.
        return replace(lesson, safe_fit=-round(math.log(len(vocabulary.alphabet) + 1), 2) - 0.25)
    return lesson


def _are_names(patterns: Sequence[Any]) -> bool:
    """Or addresses, or other texts that have few known words."""
    if not all(isinstance(pattern, str) for pattern in patterns):
        return False
    texts = [text.split() for text in set(patterns)]
    if len(texts) < _ENOUGH_TEXTS and 2 * sum(len(words) > 1 for words in texts) >= len(texts):
        return False  # A few sentences are too few to tell.
    return has_mostly_new_words(texts)


def _choose(course: Course, data: Labelled) -> tuple[Sequence[Candidate], Trial | None]:
    """A candidate for each class, and how they did if that is known."""
    known = [*registry.methods(), "discriminative"]
    name = course.method if callable(course.method) else chosen_name(course.method, known, "strings")
    if name == "auto":
        check_options(name, course.options)
        return Contest(data).best()
    candidate, trial = _named(name, course, data), None
    for fold in track(data.folds(_ENOUGH_TO_CALIBRATE), "Validating"):
        trial = Attempt(candidate, data, fold).added_to(trial)
    return [candidate] * data.classes, trial


def _named(name: str, course: Course, data: Labelled) -> Candidate:
    options = dict(course.options)
    if name == "discriminative":
        check_options(name, options, [field.name for field in fields(Regimen)])
        Regimen(**options)  # A bad value is found now, and not after the search.
        return Contest(data, stochastic_only=True).discriminative(options)
    found = registry.learner("string", name, options)
    name, general = found.name, methods.inferring(found, options)
    special = {
        "canonical": methods.prototypes,
        "edsm": methods.acceptors(1.0),
        "left-to-right": methods.chains,
    }
    method = general if options else special.get(name, general)
    is_acceptor = found.needs_negatives or name == "chunk-merge"
    is_stochastic = not is_acceptor and name != "canonical"
    return Candidate(
        name, method, is_stochastic=is_stochastic, is_chain=method is methods.chains, is_acceptor=is_acceptor
    )


def _grammars(chosen: Sequence[Candidate], data: Labelled, names: Sequence[str]) -> list[Grammar]:
    learners = {one: (one.thorough or one.method)(data) for one in dict.fromkeys(chosen)}
    sizes = np.bincount(data.truth)

    def grammar(label: int) -> Grammar:
        (candidate, model), size = chosen[label].fitted(learners[chosen[label]], data, label), sizes[label]
        comment = f"The class {names[label]}, from {size:,} sample{'s' * int(size > 1)}: {candidate.name}."
        return _written(model, candidate, comment)

    return list(spread(grammar, range(data.classes), "Writing the grammars", threads=True))


def _written(model: methods.Model, candidate: Candidate, comment: str) -> Grammar:
    if isinstance(model, Grammar):
        return model
    if isinstance(model, Nearest):
        return listing(model.prototypes.corpus, model.costs.edits, comment)
    names = ["Start", "Any", *chain_names(model)] if candidate.is_chain else None
    return grammar_of(model, comment, names)


def _vocabulary(patterns: Sequence[Any], data: Labelled) -> Vocabulary:
    alphabet, texts = data.corpus.alphabet, (pattern for pattern in patterns if isinstance(pattern, str))
    is_spaced = any(len(name) > 1 for name in alphabet) or any(len(text.split()) > 1 for text in texts)
    surprise, length = math.log(data.symbols + 10), max(float(data.corpus.mean_length), 1.0)
    return Vocabulary(alphabet, is_spaced, round(surprise, 2), round(length, 2))


def _summary(chosen: Sequence[Candidate], names: Sequence[str], trial: Trial | None) -> str:
    classes: dict[str, list[str]] = {}
    for candidate, name in zip(chosen, names, strict=True):
        classes.setdefault(candidate.name, []).append(name)
    mixed = "; ".join(f"{method} for {', '.join(own)}" for method, own in classes.items())
    method = mixed if len(classes) > 1 else chosen[0].name
    if trial is None:
        return f"{method}; not validated"
    return f"{method}; {1 - trial.is_wrong.mean():.1%} right on {len(trial.truth):,} held-out strings"
