"""One decision, explained: the input, what the grammar overruled, the runners-up and the tree."""

import math
from contextlib import suppress

from patrec.recognition.result import Recognition
from patrec.report.markup import Html, bar, joined, table, tag
from patrec.report.pictures import is_character, picture
from patrec_base import LimitError
from patrec_base.errors import shortened
from patrec_syntax import Parse

_RUNNERS_UP = 5
_MOST_ROWS = 30
_MOST_LEAVES = 1500
_LONGEST_ANSWER = 120


def result_html(result: Recognition, name: str | None = None) -> Html:
    figures = result.figures if len(result.figures) > 1 else ()
    details = [
        joined([tag("h3", f"Figure {number}"), answer(figure), _details(figure)])
        for number, figure in enumerate(figures, 1)
    ]
    heading = tag("h2", name) if name else None
    return tag("section", heading, answer(result), picture(result), *details or [_details(result)])


def failure_html(message: str, name: str) -> Html:
    return tag("section", tag("h2", name), tag("p", verdict("error"), " ", message))


def answer(result: Recognition) -> Html:
    """The verdict, with the class if there were several or it is a shape's, and otherwise the reading."""
    is_shape = result.parse is not None and result.parse.grammar.closed
    is_class = is_shape or len(result.candidates) > 1 or len(result.text) > _LONGEST_ANSWER
    shown = (result.label if is_class else None) or shortened(result.text, _LONGEST_ANSWER)
    standing = f"confidence {result.confidence:.1%}" if result else "is the best guess" if shown else None
    line = tag(
        "p",
        verdict(result.verdict),
        tag("code", shown),
        tag("span", standing, class_="note"),
        class_="answer",
    )
    return joined([line, tag("p", result.reason) if result.reason else None])


def verdict(word: str) -> Html:
    return tag("span", word, class_=f"verdict {word}")


def _details(result: Recognition) -> Html:
    parse = result.parse
    parts = {
        "Components": _components(result) if is_character(result) else None,
        "What the grammar overruled": _overruled(result),
        "Runners-up": _runners_up(result),
    }
    shown = [tag("div", tag("h3", title), part) for title, part in parts.items() if part]
    drawing = parse._repr_svg_() if parse and len(parse.symbols) <= _MOST_LEAVES else None
    tree = joined([tag("h3", "Tree"), tag("div", Html(drawing), class_="scroll")]) if drawing else None
    return joined([tag("div", *shown, class_="row"), tree])


def _components(result: Recognition) -> Html | None:
    from patrec.classes.characters import components

    rows = [
        [tag("code", "  " * (part.depth - 1) + part.name), " ".join(map(str, part.strokes))]
        for part in components(result)[:_MOST_ROWS]
    ]
    return table(["component", "strokes"], rows) if rows else None


def _overruled(result: Recognition) -> Html | None:
    if not result.parse:
        return None
    edits = result.parse.edits
    rows = [
        [number, tag("code", found.detected or "nothing"), tag("code", found.symbol), bar(found.probability)]
        for number, found in enumerate(result.primitives, 1)
        # Where the input leaves no doubt, the corrections say it all.
        if found.is_overruled and not (edits and found.probability in (0, 1))
    ]
    parts = [
        tag("p", "The detector alone reads ", tag("code", result.detected))
        if result.detected != result.text
        else None,
        table(["symbol", "detected", "read as", "probability"], rows[:_MOST_ROWS]) if rows else None,
        table(["correction", "cost"], ([edit, f"{edit.cost:.2f}"] for edit in edits[:_MOST_ROWS]))
        if edits
        else None,
    ]
    return joined(parts) or tag("p", "Nothing.", class_="note")


def _runners_up(result: Recognition) -> Html | None:
    if len(result.candidates) > 1:
        rows = ([tag("code", label), bar(share)] for label, share in result.candidates[:_RUNNERS_UP])
        return table(["class", "confidence"], rows)
    readings = _readings(result.parse) if result.parse else []
    return table(["reading", "less likely by"], readings) if len(readings) > 1 else None


def _readings(parse: Parse) -> list[list[Html | str]]:
    rows: list[list[Html | str]] = []
    with suppress(LimitError):
        for reading, _ in zip(parse.iter_readings(), range(_RUNNERS_UP), strict=False):
            odds = _times(parse.logp - reading.logp) if rows else "best"
            rows.append([tag("code", parse.grammar.show(reading.pattern)), odds])
    return rows


def _times(nats: float) -> str:
    return f"{math.exp(nats):,.{int(nats < 2)}f}×" if nats < 14 else f"{nats:.0f} nats"
