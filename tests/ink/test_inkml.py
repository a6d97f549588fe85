import json

import pytest

from patrec.ink import as_ink
from patrec.patterns import opened
from patrec_base import InputError

XY = '<channel name="X"/><channel name="Y"/>'
PLAIN, SWAPPED = (
    f"<traceFormat>{XY}</traceFormat>",
    '<traceFormat><channel name="Y"/><channel name="X"/></traceFormat>',
)
TRACE = "<trace>1 2</trace>"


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


def test_values_need_no_space_and_other_channels_may_be_missing(read):
    channels = f'{XY}<intermittentChannels><channel name="B1"/><channel name="B2"/></intermittentChannels>'
    trace = "1125 18432,'23'43,\"7\"-8,3-5,7 -3 T,6 2?F,**TF,!.5!1.25.5"
    assert read(f"<traceFormat>{channels}</traceFormat><trace>{trace}</trace>") == [
        [
            [1125, 18432],
            [1148, 18475],
            [1178, 18510],
            [1211, 18540],
            [1251, 18567],
            [1297, 18596],
            [1349, 18627],
            [0.5, 1.25],
        ]
    ]


@pytest.mark.parametrize(
    ("before", "reference", "point"),
    [
        (f"<context>{SWAPPED}</context>", "", [2, 1]),
        (f"<context>{SWAPPED}</context><context brushRef='#red'/>", "", [2, 1]),
        (f"<context>{SWAPPED}</context><context xml:id='c'/>{PLAIN}", "#c", [2, 1]),
        (f"<context>{SWAPPED}</context>", "#DefaultContext", [1, 2]),
        (f"<context>{SWAPPED}</context><context traceFormatRef='#DefaultTraceFormat'/>", "", [1, 2]),
        (f"{SWAPPED}<definitions><context xml:id='c'/></definitions>", "#c", [1, 2]),
        (f"<definitions><context xml:id='c'>{SWAPPED}</context></definitions>", "", [2, 1]),
        (f"<context><inkSource>{SWAPPED}</inkSource>{PLAIN}</context>", "", [1, 2]),
        (f"<context><canvas>{SWAPPED}</canvas></context>", "", [1, 2]),
        ("<context><canvasTransform><mapping type='identity'/></canvasTransform></context>", "", [1, 2]),
        (f"<inkSource>{SWAPPED}</inkSource>", "", [2, 1]),
    ],
)
def test_the_context_decides_the_format(read, before, reference, point):
    attribute = f"contextRef='{reference}'" if reference else ""
    assert read(f"{before}<trace {attribute}>1 2</trace>") == [[point]]


def test_a_format_holds_only_for_the_traces_after_it(read):
    assert read(f"<trace>1 2</trace>{SWAPPED}<trace>1 2</trace>") == [[[1, 2]], [[2, 1]]]


def test_ink_as_office_programs_write_it(tmp_path):
    (tmp_path / "a.inkml").write_text(
        """<i:ink xmlns:i="http://www.w3.org/2003/InkML"><i:definitions><i:context xml:id="ctx0">
        <i:inkSource xml:id="s"><i:traceFormat><i:channel name="X" units="cm"/>
        <i:channel name="Y" units="cm"/><i:channel name="F" units="dev"/></i:traceFormat></i:inkSource>
        </i:context><i:brush xml:id="br0"/></i:definitions>
        <i:trace contextRef="#ctx0" brushRef="#br0">5 1 80,'2'-1'0,1-2 0,"1"0"0</i:trace></i:ink>"""
    )
    assert opened(tmp_path / "a.inkml").strokes[0].tolist() == [[5, 1], [7, 0], [8, -2], [10, -4]]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (
            f"<context><canvasTransform><mapping type='affine'/></canvasTransform></context>{TRACE}",
            "'affine'",
        ),
        (f"<traceFormat><channel name='OE'/><channel name='X'/></traceFormat>{TRACE}", "X and Y"),
        (PLAIN.replace('"X"', '"X" units="in"').replace('"Y"', '"Y" units="cm"') + TRACE, "cm and in"),
        ("<trace type='indeterminate'>1 2</trace>", "indeterminate"),
        ("<trace contextRef='other.inkml#c'>1 2</trace>", "does not define"),
        ("<definitions><context id='c' contextRef='#c'/></definitions><trace contextRef='#c'/>", "itself"),
        ("<traceView traceDataRef='other.inkml#t'/>", "another file"),
        ("<definitions><trace id='t'>1 2</trace></definitions><traceView traceDataRef='t' to='1'/>", "`to`"),
        ("<trace>'1 2</trace>", "before the start"),
        ("<trace>* 2</trace>", "before the start"),
        ('<trace>1 2,"1 2</trace>', "before the start"),
        ("<trace>1 2,? 2</trace>", "not a coordinate"),
        ("<trace>1 2 3 4 5 6 7 8</trace>", "not a point of 2 values"),
        ("<trace>1 2;3 4</trace>", "not a point"),
    ],
)
def test_what_would_be_misread_is_refused_by_name(read, body, message):
    with pytest.raises(InputError, match=message):
        read(body)


def test_a_format_says_where_x_and_y_are(read):
    channels = '<channel name="T"/><channel name="Y" orientation="-ve"/><channel name="X"/>'
    assert read(f"<traceFormat>{channels}</traceFormat><trace>9 1 2</trace>") == [[[2, -1]]]
    definitions = f"""<definitions>
        <traceFormat xml:id="plain"><channel name="X"/><channel name="Y"/></traceFormat>
        <inkSource xml:id="pad"><traceFormat>{channels}</traceFormat></inkSource>
        <context xml:id="c" inkSourceRef="#pad"/></definitions>"""
    traces = '<traceGroup contextRef="#c"><trace>9 1 2</trace></traceGroup><trace>3 4</trace>'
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
