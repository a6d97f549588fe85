import json

import pytest

from patrec.ink import as_ink
from patrec.patterns import opened
from patrec_base import InputError


@pytest.fixture
def read(tmp_path):
    def read(body, encoding="utf-8"):
        (tmp_path / "a.InkML").write_bytes(
            f'<ink xmlns="http://www.w3.org/2003/InkML">{body}</ink>'.encode(encoding)
        )
        return [stroke.tolist() for stroke in opened(tmp_path / "a.InkML").strokes]

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_traces_in_groups_are_read_in_order(read, encoding):
    body = "<annotation>×</annotation><trace>\r\n1 2 9, 3.5 -4e1 9,</trace>"
    body += "<traceGroup><trace>.5 #1F</trace></traceGroup>"
    assert read(body, encoding) == [[[1, 2], [3.5, -40]], [[0.5, 31]]]


def test_differences_add_up(read):
    assert read("<trace>100 200,'2'4,\"1\"-1,0-1,* *,!5!6,7 8</trace>") == [
        [[100, 200], [102, 204], [105, 207], [108, 209], [111, 210], [5, 6], [7, 8]]
    ]


def test_a_format_says_where_x_and_y_are(read):
    channels = '<channel name="T"/><channel name="Y" orientation="-ve"/><channel name="X"/>'
    assert read(f"<traceFormat>{channels}</traceFormat><trace>9 1 2</trace>") == [[[2, -1]]]
    definitions = f"""<definitions>
        <traceFormat xml:id="plain"><channel name="X"/><channel name="Y"/></traceFormat>
        <inkSource xml:id="pad"><traceFormat>{channels}</traceFormat></inkSource>
        <context xml:id="c" inkSourceRef="#pad"/><context xml:id="loop" contextRef="#loop"/></definitions>"""
    traces = (
        '<traceGroup contextRef="#c"><trace>9 1 2</trace></traceGroup><trace contextRef="#loop">3 4</trace>'
    )
    assert read(definitions + traces) == [[[2, -1]], [[3, 4]]]


def test_only_ink_on_the_page_counts_and_counts_once(read):
    body = """<definitions><trace xml:id="shown">1 1</trace><trace>9 9</trace></definitions>
        <trace id="0" continuation="begin">2 2</trace><trace type="penUp">8 8</trace>
        <trace continuation="end" priorRef="#0">3 3</trace>
        <traceGroup><traceView traceDataRef="0"/><traceView traceDataRef="#shown"/></traceGroup>"""
    assert read(body) == [[[2, 2], [3, 3]], [[1, 1]]]


@pytest.mark.parametrize(
    "body", ["<trace>1</trace>", "<trace>1 x</trace>", "<trace>1e999 1</trace>", "<trace>1 2"]
)
def test_damage_is_reported(read, body):
    with pytest.raises(InputError, match=r"a\.InkML"):
        read(body)


@pytest.mark.parametrize(
    "ink", [[[[1, 2], [3, 4]]], [[1, 2, 0], [3, 4, 9]], {"strokes": [[{"x": 1, "y": 2}, {"x": 3, "y": 4}]]}]
)
def test_json_ink(tmp_path, ink):
    (tmp_path / "a.json").write_text(json.dumps(ink))
    assert [stroke.tolist() for stroke in opened(tmp_path / "a.json").strokes] == [[[1, 2], [3, 4]]]


@pytest.mark.parametrize(
    "ink", ["12", {}, [[[1]]], [[[1, 2], [3]]], [[[1, float("nan")]]], [[["a", "b"]]], [None]]
)
def test_what_is_not_ink_is_refused(ink):
    with pytest.raises(InputError):
        as_ink(ink)


@pytest.mark.parametrize(
    "form",
    [
        lambda xs, ys: [xs, ys],
        lambda xs, ys: [xs, ys, xs],
        lambda xs, ys: {"x": xs, "y": ys, "t": xs},
        lambda xs, ys: {"color": "red", "points": [{"x": x, "y": y} for x, y in zip(xs, ys, strict=True)]},
    ],
)
def test_strokes_as_columns_or_objects(form):
    ink = as_ink([form([1, 2], [3, 4]), form([0, 1, 2, 3, 4], [5, 6, 7, 8, 9])])
    assert [stroke.tolist() for stroke in ink.strokes] == [[[1, 3], [2, 4]], [[x, x + 5] for x in range(5)]]


def test_what_would_make_a_regex_backtrack_is_refused_at_once(read):
    with pytest.raises(InputError, match="is not a point"):
        read(f"<trace>1{' ' * 20_000}x</trace>")
