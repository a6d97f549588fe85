"""Measuring recognition on labelled examples."""

from dataclasses import dataclass
from typing import Any

from patrec.datasets import Data, Example, label_symbols, read_examples
from patrec.lookup import Grammars
from patrec.recognition.recognizer import Recognizer
from patrec_base import InputError
from patrec_base.progress import track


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


@dataclass(frozen=True)
class Evaluation:
    outcomes: tuple[Outcome, ...]

    @property
    def count(self) -> int:
        return len(self.outcomes)

    @property
    def accuracy(self) -> float:
        """The fraction accepted and wholly right. A rejection counts as wrong."""
        return sum(outcome.correct for outcome in self.outcomes) / self.count

    @property
    def rejected(self) -> float:
        """The fraction rejected or left undecided."""
        return sum(outcome.verdict in ("rejected", "undecided") for outcome in self.outcomes) / self.count

    def __repr__(self) -> str:
        return f"<Evaluation of {self.count}: accuracy {self.accuracy:.1%}, rejected {self.rejected:.1%}>"


def evaluate(
    data: Data, grammar: Grammars | None = None, model: Any = None, reject: bool = True
) -> Evaluation:
    """Recognise each example, and compare with its label. The other arguments are those of `recognize`.

    If any label is the name of a grammar, the labels are classes. Otherwise they are readings.
    """
    recognizer = Recognizer(grammar, model, reject)
    examples = read_examples(data)
    labels = [example.label for example in examples]
    are_texts = all(isinstance(example.pattern, str) for example in examples)
    grammars = recognizer.grammars if are_texts else recognizer.prepare_for_images()
    are_classes = not recognizer.grammars.keys().isdisjoint(labels)
    whole = {name for grammar in grammars.values() for name in grammar.primitives}
    truths = [
        None if are_classes else (label,) if label in whole else symbols
        for label, symbols in zip(labels, label_symbols(labels), strict=True)
    ]
    pairs = track(list(zip(examples, truths, strict=True)), "Recognising")
    return Evaluation(tuple(_outcome(recognizer, example, truth) for example, truth in pairs))


def _outcome(recognizer: Recognizer, example: Example, symbols: tuple[str, ...] | None) -> Outcome:
    """`symbols` is the right reading, or None if the label is a class."""
    try:
        result = recognizer(example.pattern)
    except (InputError, OSError) as fault:
        return Outcome(example.name, example.label, "", "error", False, str(fault))
    if symbols is None:
        answer, right = result.label or "", result.label == example.label
    else:
        answer, right = result.text, tuple(result.symbols) == symbols
    return Outcome(example.name, example.label, answer, result.verdict, bool(result) and right, result.reason)
