"""Measuring recognition on labelled examples."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from functools import cached_property, partial
from typing import Any, NamedTuple

from patrec.datasets import Data, Example, read_examples
from patrec.lookup import Grammars
from patrec.patterns import kind_of, opened
from patrec.recognition.batches import Brief, portable
from patrec.recognition.recognizer import Recognizer
from patrec.recognition.result import Recognition
from patrec_base import InputError
from patrec_base.batches import Jobs, check_jobs, ordered_map
from patrec_base.errors import FAULTS, explain
from patrec_base.progress import track
from patrec_syntax.inference.samples import cut_texts


@dataclass(frozen=True)
class Outcome:
    """What became of one example. `answer` is its reading or its class, even if that was refused."""

    name: str
    label: str
    answer: str
    verdict: str
    """A verdict, or "error" if the example could not be read."""
    correct: bool
    reason: str | None = None
    confidence: float = 0.0
    pairs: tuple[tuple[str, str | None], ...] = field(default=(), repr=False)
    """(truth, answer) for the class, or for each symbol of a line. The answer may be None."""
    guessed_right: bool = False
    """Whether the answer is right, accepted or not."""
    result: Recognition | None = field(default=None, repr=False, compare=False)
    """Kept for a mistake, so that it can be looked into."""

    @property
    def doubt(self) -> tuple[bool, float]:
        """A key that sorts the accepted first, with the most confident leading."""
        return self.verdict != "accepted", -self.confidence


@dataclass(frozen=True)
class Figures:
    """How one class, or one symbol of lines, fared. A fraction of nothing is None."""

    count: int
    recall: float | None
    precision: float | None


@dataclass(frozen=True)
class Evaluation:
    """What `evaluate` found: the outcome of each example, and the figures that follow from them."""

    outcomes: tuple[Outcome, ...]
    of_classes: bool = False
    """Whether the labels were classes. If not, `confusion` and `classes` are about the symbols of lines."""

    @property
    def count(self) -> int:
        """How many examples there were."""
        return len(self.outcomes)

    @property
    def accuracy(self) -> float:
        """The fraction accepted and wholly right. A rejection counts as wrong."""
        return sum(outcome.correct for outcome in self.outcomes) / self.count

    @property
    def rejected(self) -> float:
        """The fraction rejected or left undecided."""
        return sum(outcome.verdict in ("rejected", "undecided") for outcome in self.outcomes) / self.count

    @cached_property
    def confusion(self) -> Counter[tuple[str, str | None]]:
        """How often each (truth, answer) occurred. The answer is None where none was given."""
        return Counter(pair for outcome in self.outcomes for pair in outcome.pairs)

    @cached_property
    def classes(self) -> dict[str, Figures]:
        """For every name that is a truth or an answer, with numbers in their natural order."""
        true, given = Counter[str](), Counter[str]()
        for (truth, answer), count in self.confusion.items():
            true[truth] += count
            given.update({} if answer is None else {answer: count})
        names = sorted(true | given, key=lambda name: (name.zfill(20) if name.isdecimal() else name, name))
        right = {name: self.confusion[name, name] for name in names}
        return {
            name: Figures(true[name], _fraction(right[name], true[name]), _fraction(right[name], given[name]))
            for name in names
        }

    @property
    def mistakes(self) -> list[Outcome]:
        """Worst first: the accepted ones, with the most confident leading, and then the refusals."""
        wrong = [outcome for outcome in self.outcomes if not outcome.correct]
        return sorted(wrong, key=lambda outcome: outcome.doubt)

    def report(self, path: str | os.PathLike[str], title: str = "Evaluation") -> None:
        """Write one HTML page: the confusion matrix, accuracy against rejection, and the worst mistakes."""
        from patrec.report import evaluation_html, write_page

        write_page(path, title, evaluation_html(self, title))

    def _repr_html_(self) -> str:
        from patrec.report import evaluation_html, framed

        return str(framed(evaluation_html(self, mistakes=12)))

    def __repr__(self) -> str:
        return f"<Evaluation of {self.count}: accuracy {self.accuracy:.1%}, rejected {self.rejected:.1%}>"


class _Question(NamedTuple):
    name: str
    label: str
    pattern: Any
    symbols: tuple[str, ...] | None
    """The right reading, or None if the label is a class."""

    @property
    def truth(self) -> tuple[str, ...]:
        return (self.label,) if self.symbols is None else self.symbols


_Answer = tuple[Outcome, Brief | None]


def evaluate(
    data: Data, grammar: Grammars | None = None, model: Any = None, reject: bool = True, *, jobs: Jobs = None
) -> Evaluation:
    """Recognise each example, and compare with its label. The other arguments are those of `recognize_many`.

    The labels are classes under a classifier, or if any is the name of a grammar. Otherwise they are
    readings. Under one grammar, those of an Abbadingo file say whether it should accept.

    Raises InputError if the data, a grammar or the model cannot be used. One example that cannot be read, or
    that passes a limit, only gets the verdict "error".
    """
    check_jobs(jobs)
    recognizer = Recognizer(grammar, model, reject)
    examples = read_examples(data)
    grammars = recognizer.prepare() if _needs_model(examples[0]) else recognizer.grammars
    labels = [example.label for example in examples]
    if not grammars:
        raise InputError("these examples need a grammar or a trained model")
    if recognizer.classifier and recognizer.grammars.keys().isdisjoint(labels) and any(labels):
        known = ", ".join(recognizer.grammars)
        raise InputError(
            f"no label, such as `{max(labels)}`, is a class of the model, whose classes are {known:.200}"
        )
    judge, truths = _outcome, list[tuple[str, ...] | None]([None] * len(labels))
    if not recognizer.classifier and recognizer.grammars.keys().isdisjoint(labels):
        if len(grammars) == 1 and all("member" in example.extras for example in examples):
            judge = _membership
        else:
            whole = {name for grammar in grammars.values() for name in grammar.primitives}
            cuts = zip(labels, cut_texts(labels), strict=True)
            truths = [(label,) if label in whole else cut for label, cut in cuts]
    questions = [
        _Question(one.name, one.label, one.pattern, truth)
        for one, truth in zip(examples, truths, strict=True)
    ]
    answers = ordered_map(partial(judge, recognizer), questions, jobs, pack=_packed, lost=_failure)
    outcomes = (
        replace(outcome, result=brief.restored(recognizer, question.pattern)) if brief else outcome
        for question, (outcome, brief) in zip(track(questions, "Recognising"), answers, strict=True)
    )
    return Evaluation(tuple(outcomes), of_classes=truths[0] is None)


def _packed(question: _Question) -> _Question:
    return question._replace(pattern=portable(question.pattern))


def _needs_model(example: Example) -> bool:
    try:
        return kind_of(opened(example.pattern)) in ("image", "ink")
    except FAULTS:
        return True


def _outcome(recognizer: Recognizer, question: _Question) -> _Answer:
    try:
        result = recognizer(question.pattern)
    except FAULTS as fault:
        return _failure(question, fault)
    truth, is_class = question.truth, question.symbols is None
    given = (result.label or "",) if is_class else tuple(result.symbols)
    right = bool(result) and given == truth
    outcome = Outcome(
        question.name,
        question.label,
        given[0] if is_class else result.text,
        result.verdict,
        right,
        result.reason,
        result.confidence,
        tuple(_aligned(truth, given if result or not is_class else ())),
        given == truth,
    )
    return outcome, None if right else Brief(result)


def _failure(question: _Question, fault: Exception) -> _Answer:
    pairs = tuple(_aligned(question.truth, ()))
    return Outcome(question.name, question.label, "", "error", False, explain(fault), 0.0, pairs), None


def _membership(recognizer: Recognizer, question: _Question) -> _Answer:
    """A rejection is an answer here, so only "undecided" counts as none."""
    (grammar,) = recognizer.grammars.values()
    answer = {"accepted": "1", "rejected": "0"}.get(grammar.parse(question.pattern).verdict)
    verdict, right = "accepted" if answer else "undecided", answer == question.label
    pairs = ((question.label, answer),)
    return Outcome(question.name, question.label, answer or "", verdict, right, None, 1.0, pairs, right), None


def _aligned(truth: Sequence[str], given: Sequence[str]) -> Iterator[tuple[str, str | None]]:
    """Each true symbol with the one that was read in its place."""
    if len(truth) == len(given):
        yield from zip(truth, given, strict=True)
        return
    for _, start, end, first, last in SequenceMatcher(None, truth, given, autojunk=False).get_opcodes():
        yield from zip(truth[start:end], [*given[first:last], *[None] * (end - start)], strict=False)


def _fraction(part: int, whole: int) -> float | None:
    return part / whole if whole else None
