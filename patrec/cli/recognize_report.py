"""How `patrec recognize` shows one result, as text or as JSON."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from patrec.cli.common.output import styled
from patrec_base.errors import shortened
from patrec_syntax.trees.text import printable, shown, to_outline

if TYPE_CHECKING:
    from patrec.recognition.recognizer import Recognizer
    from patrec.recognition.result import Recognition

_RUNNERS_UP = 4
_LETTERS_SHOWN = 40


def objection(result: "Recognition") -> str:
    """Why a result was not accepted, and where in the image."""
    is_box = len(result.place or ()) == 4
    where = " (from {:g},{:g} to {:g},{:g})".format(*result.place or ()) if is_box else ""
    return printable(f"{result.reason}{where}")


def record_of(file: str, result: "Recognition") -> dict[str, Any]:
    keys = "verdict", "label", "text", "symbols", "logp", "confidence", "detected", "reason", "place", "tree"
    primitives = [
        {key: value for key, value in vars(found).items() if value != ()} for found in result.primitives
    ]
    candidates = [candidate._asdict() for candidate in result.candidates]
    record = {key: getattr(result, key) for key in keys}
    figures = {"figures": [record_of(file, figure) for figure in result.figures]} if result.figures else {}
    return {"input": file, **record, "primitives": primitives, "candidates": candidates, **figures}


def report_of(file: str, result: "Recognition", recognizer: "Recognizer", is_alone: bool) -> Iterator[str]:
    if len(result.figures) > 1:
        for number, figure in enumerate(result.figures, 1):
            yield from report_of(f"{file}, figure {number}", figure, recognizer, False)
    elif recognizer.classifier:
        yield from _classified(file, result, is_alone)
    else:
        # The tree under a reader's own grammar of labels is a chain that says nothing.
        has_classes = len(recognizer.grammars) > 1
        yield from _reading(file, result, has_classes, is_alone and (has_classes or bool(recognizer.given)))


def _classified(file: str, result: "Recognition", is_alone: bool) -> Iterator[str]:
    head, guess = f"{printable(file)}: {styled(result.verdict)}", printable(result.label or "")
    text = f"{shown(shortened(x, _LETTERS_SHOWN))}, " if isinstance(x := result.pattern, str) else ""
    if result:
        yield f"{head}  {guess}  ({text}confidence {result.confidence:.1%})"
    else:
        yield f"{head}  ({text}best guess: {guess})" if guess else head
        yield f"  {objection(result)}"
    others = [one for one in result.candidates if one.label != result.label][:_RUNNERS_UP]
    if is_alone and others:
        yield "  then " + ", ".join(f"{printable(label)} ({share:.1%})" for label, share in others)


def _reading(file: str, result: "Recognition", with_label: bool, with_tree: bool) -> Iterator[str]:
    head, text = f"{printable(file)}: {styled(result.verdict)}", printable(result.text)
    label = f"{printable(result.label)}, " if with_label and result.label else ""
    if result and result.parse and result.parse.grammar.closed:  # A shape's name says more than its sides.
        yield f"{head}  {printable(result.label or '')}  ({text}, confidence {result.confidence:.1%})"
    elif result:
        yield f"{head}  {text}  ({label}confidence {result.confidence:.1%})"
    else:
        yield f"{head}  (best guess: {label}{text})" if text else head
    if result.detected != result.text and f"`{result.detected}`" not in (result.reason or ""):
        yield f"  the detector alone reads {printable(result.detected)}"
    if not result:
        yield f"  {objection(result)}"
    elif with_tree and result.label and result.tree:
        yield to_outline(result.tree)
