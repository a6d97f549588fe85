"""The classifier: one grammar a class, and Bayes' rule between them."""

import os
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np

from patrec.classes import KINDS
from patrec.classes.matcher import Matcher
from patrec.lookup import GrammarLike, classes
from patrec.models.archive import Archive, write_archive
from patrec.models.editing import edited_grammars, export_grammars
from patrec.models.grammars import StoredGrammars
from patrec.models.policy import Loss, Policy, Priors
from patrec.recognition.result import Explanation, Recognition, ranked
from patrec_base import Array, InputError
from patrec_stat.decisions import decide, posteriors
from patrec_syntax import Grammar


class Classifier:
    """What `patrec.train` learns. Treat it as a value: each `with_` method gives another."""

    KIND: ClassVar[str] = "classifier"

    def __init__(self, matcher: Matcher[Any], policy: Policy, summary: str = "") -> None:
        self.matcher = matcher
        self.policy = policy
        self.summary = summary
        self.classes = tuple(matcher.grammars)
        self._log_priors = policy.log_priors(self.classes)
        self._loss = policy.loss_matrix(self.classes)

    def __repr__(self) -> str:
        return f"<Classifier of {self.kind} in {len(self.classes)} classes: {self.summary}>"

    @property
    def kind(self) -> str:
        """What it classifies: one of `patrec.classes.KINDS`."""
        return self.matcher.KIND.partition(":")[0]

    @property
    def grammars(self) -> Mapping[str, Grammar]:
        """By the name of their class."""
        return self.matcher.grammars

    @property
    def priors(self) -> dict[str, float]:
        """The probability of each class before a pattern is seen."""
        return dict(zip(self.classes, self.policy.shares(self.classes).tolist(), strict=True))

    def scores(self, x: Any) -> dict[str, float]:
        """The log score of a pattern under each class's grammar, before priors. NaN if it is undecided."""
        return dict(zip(self.classes, self.matcher.scores(self.matcher.describe(x)).tolist(), strict=True))

    def classify(self, x: Any, reject: bool = True) -> Recognition:
        """The class of least risk. `patrec.recognize` also opens files, and reports a blank as rejected."""
        description = self.matcher.describe(x)
        scores = self.matcher.scores(description)
        if not (is_undecided := np.isnan(scores)).any():
            return self._decided(description, scores, reject)
        guess = self._decided(description, np.where(is_undecided, -np.inf, scores), reject=False)
        reason = f"the search under the grammar of `{self.classes[is_undecided.argmax()]}` ran out of budget"
        return replace(guess, verdict="undecided", confidence=0.0, reason=reason)

    def with_decision(
        self, priors: Priors | None = None, loss: Loss | None = None, reject_below: float | None = None
    ) -> Self:
        """The same grammars, deciding in another way. The arguments are those of `patrec.train`."""
        return type(self)(
            self.matcher, self.policy.changed(self.classes, priors, loss, reject_below), self.summary
        )

    def export(self, folder: str | os.PathLike[str]) -> list[Path]:
        """Write each class's grammar to a file, for `with_grammars` to read back once it is edited."""
        return export_grammars(self.grammars, folder)

    def with_grammars(self, grammars: Mapping[str, GrammarLike] | str | os.PathLike[str]) -> Self:
        """With some classes' grammars replaced, or further classes: by name, or from a folder of files."""
        given = (
            classes(grammars) if isinstance(grammars, Mapping) else edited_grammars(self.grammars, grammars)
        )
        return self.among(self.matcher.grammars | given) if given else self

    def among(self, grammars: Mapping[str, Grammar]) -> Self:
        """With these classes and no others."""
        return type(self)(self.matcher.with_grammars(StoredGrammars(grammars)), self.policy, self.summary)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a model file."""
        own, arrays = self.matcher.stored()
        settings = {
            "summary": self.summary,
            "policy": self.policy.stored(),
            "matcher": self.matcher.KIND,
            "matching": own,
        }
        write_archive(Archive(self.KIND, settings, arrays, self.matcher.grammars.texts()), path)

    @classmethod
    def from_archive(cls, archive: Archive) -> Self:
        """The classifier that `save` wrote."""
        settings = archive.settings
        stored = dict(settings["matching"]), dict(archive.arrays)
        matcher = _matcher_named(str(settings["matcher"])).restored(StoredGrammars(archive.grammars), stored)
        return cls(matcher, Policy.restored(settings["policy"]), str(settings["summary"]))

    def _decided(self, description: Any, scores: Array, reject: bool) -> Recognition:
        if np.isneginf(scores).all():
            return Recognition("rejected", reason="it fits no class's grammar")
        logs = [self.policy.scale * scores + self._log_priors]
        choice, shares = int(decide(logs, self._loss)[0]), posteriors(logs)[0]
        label, confidence = self.classes[choice], float(shares[choice])
        reason = self._objection(description, scores, confidence) if reject else None
        candidates = ranked(self.classes, logs[0], shares)
        explain = partial(self._explain, description, label)
        return Recognition(
            "rejected" if reason else "accepted", label, confidence, candidates, reason, None, explain
        )

    def _objection(self, description: Any, scores: Array, confidence: float) -> str | None:
        best, least = int(scores.argmax()), self.policy.least_fit
        fit = self.matcher.fit(description, best, float(scores[best]))
        if fit == -np.inf or (least is not None and fit < least):
            return "it fits every class far worse than the training examples did"
        if confidence < self.policy.least_confidence:
            return f"its confidence is under {self.policy.least_confidence:.1%}"
        return None

    def _explain(self, description: Any, label: str) -> Explanation:
        parse, primitives = self.matcher.explain(description, label)
        text, detected = self.matcher.texts(parse, primitives, label)
        return Explanation(text, detected, primitives, parse)


def _matcher_named(name: str) -> type[Matcher[Any]]:
    kind = name.partition(":")[0]
    known: tuple[type[Matcher[Any]], ...] = (
        import_module(f"patrec.classes.{kind}").MATCHERS if kind in KINDS else ()
    )
    for matcher in known:
        if name == matcher.KIND:
            return matcher
    raise InputError(f"it matches patterns in the unknown way {name!r}; upgrade patrec")
