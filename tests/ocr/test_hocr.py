"""hOCR in each of the forms that Tesseract writes and the specification describes."""

import json
import math

import pytest
from click.testing import CliRunner

import patrec
from patrec.cli import cli
from patrec.ocr.hocr import read_hocr
from patrec_base import InputError, LimitError

CODE = patrec.Grammar.from_regex(r"[A-Z]\d\d")


def word(text, left=0):
    return f"<span class='ocrx_word' title='bbox {left} 5 {left + 30} 25; x_wconf 90'>{text}\n  </span>"


def group(kind, choices):
    spans = (
        f"\n <span class='ocrx_cinfo' id='choice_1' title='x_confs {n}'>{c}</span>"
        for c, n in choices.items()
    )
    return f"\n <span class='ocrx_cinfo' id='{kind}1_1_1'>{''.join(spans)}</span>"


def boxed(character, left):
    return (
        f"\n <span class='ocrx_cinfo' title='x_bboxes {left} 6 {left + 7} 24; x_conf 98'>{character}</span>"
    )


def document(*lines):
    body = "".join(f"<span class='ocr_line' title='bbox 0 0 90 30'>\n{text}</span>" for text in lines)
    return f"<html><head><meta charset=utf-8></head><body><div class='ocr_page'><p>{body}</div></body></html>"


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        (tmp_path / "x.hocr").write_text(text, encoding)
        return tmp_path / "x.hocr"

    return save


CHOICES = [{"A": 92}, {"K": 90, "4": 80, "k": 0}, {"7": 95}]
FRAMES = [{"A": 99}, {"": 99}, {"K": 97, "4": 2}, {"": 99}, {"7": 99}]
FORMS = {
    "choices": "AK7" + "".join(group("lstm_choices_", one) for one in CHOICES),
    "choices after a space": "AK7" + "".join(group("lstm_choices_", one) for one in [{" ": 90}, *CHOICES]),
    "fewer choices than characters": "AK7" + "".join(group("lstm_choices_", one) for one in CHOICES[1:]),
    "choices and boxes": "".join(
        boxed(next(iter(one)), 10 * at) + group("lstm_choices_", one) for at, one in enumerate(CHOICES)
    ),
    "frames": f"AK7<span class='ocr_symbol'>{''.join(group('timestep', one) for one in FRAMES)}</span>",
    "alternatives": "A<span class='alternatives'>\n<ins class='alt' title='nlp 0.3'>K7</ins>\n"
    "<del class='alt' title='nlp 1.1'><strong>47</strong></del></span>",
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_the_grammar_takes_a_listed_choice(saved, form):
    result = patrec.recognize(str(saved(document(word(form)))), CODE)
    assert (result.verdict, result.detected, result.text) == ("accepted", "AK7", "A47")
    lefts, tops, rights, bottoms = zip(*(found.place for found in result.primitives), strict=True)
    assert 0 <= lefts[0] < lefts[1] < lefts[2] < rights[2] <= 30
    assert min(tops) >= 5
    assert max(bottoms) <= 25


def test_character_boxes_are_the_places(saved):
    path = saved(document(word(boxed("A", 0) + boxed("4", 9) + boxed("&lt;", 21))))
    found = patrec.recognize(path, patrec.Grammar.from_regex("A4<")).primitives
    assert [one.place for one in found] == [(0, 6, 7, 24), (9, 6, 16, 24), (21, 6, 28, 24)]


@pytest.mark.parametrize(
    ("seen", "verdict"), [("A4O", "accepted"), ("A4.0", "accepted"), ("A 40", "accepted"), ("A4", "rejected")]
)
def test_look_alikes_and_specks_are_cheap_and_a_guess_is_refused(saved, seen, verdict):
    result = patrec.recognize(saved(document("".join(map(word, seen.split())))), CODE)
    assert (result.verdict, len(result.text)) == (verdict, 3)
    assert verdict == "rejected" or result.text == "A40"


def test_the_line_that_fits_is_read_and_a_rival_halves_the_confidence(saved):
    alone = patrec.recognize(saved(document(word("Invoice"), word("B47"), word("total"))), CODE)
    rivalled = patrec.recognize(saved(document(word("B47"), word("M26"))), CODE)
    assert (alone.text, rivalled.text) == ("B47", "B47")
    assert rivalled.confidence == pytest.approx(alone.confidence / 2, rel=0.05)


def test_lines_are_joined_only_if_none_fits_alone(saved):
    path = saved(document(word("note"), word("1+2"), word("3+45")))
    assert patrec.recognize(path, "arithmetic").text == "3+45"
    assert patrec.recognize(path, patrec.Grammar.from_regex(r"1\+23\+45")).verdict == "accepted"
    assert "".join(patrec.Grammar.from_regex("[ -~]+").parse(read_hocr(path)).symbols) == "note 1+2 3+45"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_lines_without_words_in_any_encoding(saved, encoding):
    path = saved(document("É  4\r\n 7 "), encoding)
    assert patrec.recognize(path, patrec.Grammar.from_regex("É 4 7")).verdict == "accepted"


def line(text):
    return f"<span class='ocr_line'>{text}</span>"


OTHER_ENGINES = {
    "words within words": line(f"<span class='ocr_word'>{word('A4')}</span>{word('7')}"),
    "text between words": line(f"A4 {word('7')}"),
    "a space in a word": word("A4 7"),
    "spaces as words": line(word("A4") + word(" ") + word("7")) + "<br/>",
    "boxes after the text": line("A4 7 <span class='ocr_cinfo' title='x_bboxes 1 1 2 2'/>"),
    "no line": "<p class='ocr_par'>A4 7</p><script>let x</script>",
    "words in blocks": "<div class='ocrx_word'>A4</div><div class='ocrx_word'><b>7</b></div>",
    "a soft hyphen": line("A&shy;4&nbsp;7"),
    "a drop capital": line("<img class='ocr_dropcap' alt='A'>4 7"),
    "loose words before a line": word("A4") + line("7"),
    "alternatives of words": line(
        f"<span class='alternatives'><ins>{word('A4')}{word('7')}</ins><del>{word('M1')}</del></span>"
    ),
}


@pytest.mark.parametrize("body", OTHER_ENGINES.values(), ids=OTHER_ENGINES)
def test_other_forms_that_the_specification_allows(saved, body):
    page = read_hocr(saved(f"<title>Scan</title><div class='ocr_page'>{body}</div>"))
    assert "".join(page.symbols_of(page.best_path())) == "A4 7"


def test_a_glyph_that_the_engine_could_not_read_is_not_passed_over(saved):
    result = patrec.recognize(saved(document(word("A4<img class='ocr_glyph' src='1.png'>7"))), CODE)
    assert (result.verdict, result.detected) == ("rejected", "A4\ufffd7")


def test_frames_keep_the_signs_and_the_spaces_between_lines(saved):
    def framed(text):
        return word(text + "".join(group("timestep", {symbol: 99}) for symbol in text))

    page = read_hocr(saved(document(framed("A") + framed(" &"), framed("4") + framed(" 7"))))
    assert "".join(page.symbols_of(page.best_path())) == "A & 4 7"


def test_a_text_too_long_for_one_string_is_searched_line_by_line(saved, monkeypatch):
    monkeypatch.setattr(patrec.limits, "chart", 100_000)
    assert patrec.recognize(saved(document(*[word("note")] * 9, word("B47"))), CODE).text == "B47"
    assert "limit `chart`" in patrec.recognize(saved(document(*[word("-")] * 30)), CODE).reason


def test_a_large_file_names_the_limit(saved, monkeypatch):
    monkeypatch.setattr(patrec.limits, "xml", 50)
    with pytest.raises(LimitError, match="limit `xml`"):
        read_hocr(saved(document(word("A47"))))


def test_a_page_without_text_is_rejected(saved):
    result = patrec.recognize(saved(document()), CODE)
    assert (result.verdict, result.reason, result.logp) == (
        "rejected",
        "no ink was found that reads as text",
        -math.inf,
    )


@pytest.mark.parametrize(
    "text",
    [
        "",
        "<html><p>A47</p></html>",
        document(word("A47"))[:-30],
        document(word("A47").replace(" 5 ", " nan ")),
    ],
)
def test_what_is_not_hocr_is_named(saved, text):
    with pytest.raises(InputError, match=r"x\.hocr is not an hOCR file"):
        read_hocr(saved(text))


def test_entities_are_not_defined_and_nesting_is_limited(saved):
    path = saved('<!DOCTYPE html [<!ENTITY own "B47">]>' + document(word("&own;")))
    assert patrec.recognize(path, CODE).detected == "&own;"
    with pytest.raises(LimitError, match="nesting"):
        read_hocr(saved(document("<span>" * 5000 + "</span>" * 5000)))


def test_the_commands_need_no_model(saved):
    path = saved(document(word(FORMS["choices"])))
    path.with_name("rows.jsonl").write_text('{"file": "x.hocr", "label": "A47"}')
    for command, file, key, value in [
        ("recognize", "x.hocr", "text", "A47"),
        ("evaluate", "rows.jsonl", "accuracy", 1),
    ]:
        run = CliRunner().invoke(
            cli, [command, str(path.with_name(file)), "--pattern", r"[A-Z]\d\d", "--json"]
        )
        assert json.loads(run.stdout)[key] == value


def test_it_may_be_named_as_the_html_that_it_is(tmp_path):
    (tmp_path / "page.HTML").write_text(document(word("B47")))
    run = CliRunner().invoke(cli, ["recognize", str(tmp_path / "page.HTML"), "--pattern", r"[A-Z]\d\d"])
    assert (run.exit_code, "B47" in run.stdout) == (0, True)


def test_letters_without_a_model_point_to_one_that_reads_them():
    with pytest.raises(InputError, match="`rapidocr` reads printed letters"):
        patrec.Recognizer(CODE).prepare()
