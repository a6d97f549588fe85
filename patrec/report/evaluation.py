"""An evaluation as a page: figures, the confusion matrix, accuracy against rejection, and the mistakes."""

from collections import Counter

import numpy as np

from patrec.patterns import kind_of
from patrec.recognition.evaluation import Evaluation, Outcome
from patrec.report.markup import Html, bar, joined, table, tag
from patrec.report.pictures import picture
from patrec.report.result import verdict

_WIDEST_MATRIX = 40
_MOST_ROWS = 25
_THUMBNAIL = 500
_WIDTH, _HEIGHT = 340, 220


def evaluation_html(result: Evaluation, name: str | None = None, mistakes: int = 48) -> Html:
    """With a gallery of so many of the worst mistakes."""
    summary = f"{result.count:,} examples, accuracy {result.accuracy:.1%}, rejected {result.rejected:.1%}"
    what, worst = "class" if result.of_classes else "symbol", result.mistakes[:mistakes]
    return tag(
        "section",
        tag("h2", name) if name else None,
        tag("p", summary),
        tag(
            "div",
            tag("div", tag("h3", "Accuracy against rejection"), _curve(result)),
            tag("div", tag("h3", f"By {what}, worst first"), _classes(result, what)),
            class_="row",
        ),
        _matrix(result),
        tag("h3", f"Worst mistakes ({len(worst)} of {len(result.mistakes):,})") if worst else None,
        tag("div", *map(_mistake, worst), class_="gallery" if result.of_classes else "gallery lines"),
    )


def _classes(result: Evaluation, what: str) -> Html:
    tested = [(name, figures) for name, figures in result.classes.items() if figures.count]
    rows = [
        [
            tag("code", name),
            one.count,
            bar(one.recall or 0),
            "" if one.precision is None else bar(one.precision),
        ]
        for name, one in sorted(tested, key=lambda item: item[1].recall or 0)[:_MOST_ROWS]
    ]
    return tag(
        "div", table([what, "count", "recall", "precision"], rows), class_="scroll", style="max-height:17rem"
    )


def _matrix(result: Evaluation) -> Html:
    confusion, confused = result.confusion, Counter(dict.fromkeys(result.classes, 0))
    for (truth, given), count in confusion.items():
        if given not in (truth, None):
            confused.update({truth: count, str(given): count})
    names, title = list(result.classes), "Confusion: a row for each truth, a column for each answer"
    if len(names) > _WIDEST_MATRIX:
        kept = dict(confused.most_common(_WIDEST_MATRIX))
        title += f" (the {len(kept)} most confused of {len(names):,})"
        names = [name for name in names if name in kept]
    answers = [*names, *[None] * any(confusion[name, None] for name in names)]

    def cell(truth: str, given: str | None) -> Html:
        count = confusion[truth, given]
        if not count:
            return tag("td")
        strength = 0.1 + 0.5 * (count / result.classes[truth].count) ** 0.5
        return tag(
            "td",
            count,
            style=f"background:rgba({'37,99,235' if given == truth else '234,88,12'},{strength:.2f})",
        )

    heads = [
        tag("th", name or tag("i", "none"), class_="long" if len(name or "none") > 3 else None)
        for name in answers
    ]
    rows = [tag("tr", tag("th", truth), *(cell(truth, given) for given in answers)) for truth in names]
    matrix = tag("table", tag("tr", tag("th"), *heads), *rows, class_="matrix")
    return joined(
        [tag("h3", title), tag("div", matrix, class_="scroll", style="max-height:none")] if names else []
    )


def _curve(result: Evaluation) -> Html:
    """The accuracy of what is kept, as the refused and then the least confident are set aside."""
    order = sorted(result.outcomes, key=lambda outcome: outcome.doubt)
    kept = np.arange(1, len(order) + 1)
    accuracy = np.cumsum([outcome.guessed_right for outcome in order]) / kept
    shown = np.unique(np.linspace((len(order) - 1) / 2, len(order) - 1, 200).round().astype(int))
    lowest = min(np.floor(accuracy[shown].min() * 50) / 50, 0.98)
    across, down = (1 - kept[shown] / len(order)) * 2 * _WIDTH, (1 - accuracy[shown]) / (1 - lowest) * _HEIGHT
    marks = []
    for step in range(6):
        x, y = step * _WIDTH / 5, step * _HEIGHT / 5
        marks.append(tag("path", d=f"M{x} 0V{_HEIGHT}M0 {y}H{_WIDTH}", stroke="#e3e8f0"))
        marks.append(tag("text", f"{step / 10:.0%}", x=x, y=_HEIGHT + 16, text_anchor="middle"))
        marks.append(tag("text", f"{1 - step * (1 - lowest) / 5:.1%}", x=-6, y=y + 4, text_anchor="end"))
    points = " ".join(f"{x:.1f},{y:.1f}" for x, y in zip(across, down, strict=True))
    marks.append(tag("polyline", points=points, fill="none", stroke="#2563eb", stroke_width=2))
    marks.append(
        tag("text", "set aside, least confident first", x=_WIDTH / 2, y=_HEIGHT + 34, text_anchor="middle")
    )
    size = {"width": _WIDTH + 75, "height": _HEIGHT + 50}
    return tag(
        "svg", *marks, viewBox=f"-55 -10 {size['width']} {size['height']}", font_size=12, fill="#556", **size
    )


def _mistake(outcome: Outcome) -> Html:
    result, shown = outcome.result, None
    if result is not None and kind_of(result.pattern) == "graph" and result.parse:
        shown = tag("div", Html(result.parse._repr_svg_() or ""), class_="scroll")
    elif result is not None:
        shown = tag("div", picture(result, _THUMBNAIL), class_="scroll")
    standing = (
        f"confidence {outcome.confidence:.1%}" if outcome.verdict == "accepted" else verdict(outcome.verdict)
    )
    rows = [["truth", tag("code", outcome.label)], ["answer", tag("code", outcome.answer or "nothing")]]
    caption = tag("table", *(tag("tr", tag("th", key), tag("td", value)) for key, value in rows))
    note = tag("p", outcome.name, ", ", standing, " ", outcome.reason, class_="note")
    return tag("figure", shown, tag("figcaption", caption, note))
