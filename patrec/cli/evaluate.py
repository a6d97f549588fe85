"""`patrec evaluate`: measure recognition on labelled examples."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from patrec.cli.common import batches, options
from patrec.cli.common.output import attributed, complain, exit_status, print_json, print_table
from patrec.cli.common.values import FILE
from patrec.recognition.evaluation import Evaluation, Outcome, evaluate
from patrec_syntax.trees.text import printable

_MISTAKES_SHOWN = 20
# Beyond this many classes, only the worst of them and the commonest confusions are listed.
_WIDEST_MATRIX = 30
_NO_ANSWER = "none"


@click.command("evaluate")
@click.argument("data", type=FILE)
@options.recognition
@options.as_json
@options.report
@batches.jobs
def command(
    data: str,
    grammars: tuple[str, ...],
    patterns: tuple[str, ...],
    as_json: bool,
    report: Path | None,
    **settings: Any,
) -> None:
    """Measure how many labelled examples are classified, or read wholly right.

    DATA is as for `patrec train`. A rejection counts as wrong. For lines, the tables are about their symbols.

    \b
    Examples (`patrec train --help` shows how to make words.patrec):
      patrec demo --copy photos
      patrec evaluate photos/labels.jsonl -g arithmetic --report errors.html
      patrec evaluate words.csv -m words.patrec --no-reject --json
    """
    result = evaluate(data, options.chosen_grammars(grammars, patterns), **settings)
    if report:
        result.report(report, Path(data).name)
    unread = [outcome for outcome in result.outcomes if outcome.verdict == "error"]
    for outcome in unread:
        complain(attributed(str(outcome.reason), outcome.name))
    if as_json:
        print_json({"input": data, **_record(result)})
    else:
        click.echo(
            f"examples  {result.count}\naccuracy  {result.accuracy:.1%}\nrejected  {result.rejected:.1%}"
        )
        if any(truth != answer for truth, answer in result.confusion):
            _print_classes(result)
            _print_confusion(result)
        _print_mistakes(result)
    sys.exit(exit_status(outcome.verdict for outcome in unread))


def _record(result: Evaluation) -> dict[str, Any]:
    keys = "name", "label", "answer", "verdict", "correct", "reason", "confidence"
    return {
        "count": result.count,
        "accuracy": result.accuracy,
        "rejected": result.rejected,
        "classes": {name: asdict(figures) for name, figures in result.classes.items()},
        "confusion": [
            {"label": t, "answer": a, "count": count} for (t, a), count in result.confusion.items()
        ],
        "mistakes": [{key: getattr(outcome, key) for key in keys} for outcome in result.mistakes],
    }


def _print_classes(result: Evaluation) -> None:
    classes = list(result.classes.items())
    if len(classes) > _WIDEST_MATRIX:
        tested = [(name, figures) for name, figures in classes if figures.count]
        classes = sorted(tested, key=lambda item: (item[1].recall, -item[1].count))[:_MISTAKES_SHOWN]
        click.echo(f"\nthe {len(classes)} worst of {len(tested):,}:", nl=False)
    rows = [[name, str(one.count), _percent(one.recall), _percent(one.precision)] for name, one in classes]
    click.echo()
    print_table([["class" if result.of_classes else "symbol", "count", "recall", "precision"], *rows])


def _print_confusion(result: Evaluation) -> None:
    confusion, names = result.confusion, list(result.classes)
    if len(names) > _WIDEST_MATRIX:
        wrong = [
            [true, answer, str(n)]
            for (true, answer), n in confusion.most_common()
            if answer and answer != true
        ]
        if wrong:
            click.echo("\ncommonest confusions:")
            print_table([["truth", "answer", "count"], *wrong[:_MISTAKES_SHOWN]])
        return
    answers: list[str | None] = [*names, *[None] * any(answer is None for _, answer in confusion)]
    # Long names head the rows, and their numbers the columns.
    is_numbered = max(map(len, names), default=0) * len(names) > 80
    heads = [str(number) if is_numbered else name for number, name in enumerate(names, 1)]
    rows = [
        [
            f"{head} {true}" if is_numbered else true,
            *(str(confusion[true, answer] or ".") for answer in answers),
        ]
        for head, true in zip(heads, names, strict=True)
    ]
    click.echo("\nconfusion (a row for each truth, a column for each answer):")
    print_table([["", *heads, _NO_ANSWER][: len(answers) + 1], *rows], gap=1 if len(names) > 12 else 2)


def _print_mistakes(result: Evaluation) -> None:
    if mistakes := result.mistakes:
        click.echo(f"\nworst mistakes ({min(len(mistakes), _MISTAKES_SHOWN)} of {len(mistakes)}):")
    for outcome in mistakes[:_MISTAKES_SHOWN]:
        verb = "taken for" if result.of_classes else "read as"
        truth, answer = outcome.label or "(no label)", outcome.answer or "nothing"
        click.echo(printable(f"  {outcome.name}: {truth} {verb} {answer}  ({_standing(outcome)})"))


def _standing(outcome: Outcome) -> str:
    return f"confidence {outcome.confidence:.1%}" if outcome.verdict == "accepted" else outcome.verdict


def _percent(fraction: float | None) -> str:
    return "-" if fraction is None else f"{fraction:.1%}"
