import pytest

from patrec_base import InputError, LimitError, limits
from patrec_base.markup import descendants, name_of, read_xml


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "a.xml").write_bytes(text.encode(encoding))
        return read_xml(tmp_path / "a.xml")

    return read


def test_a_dtd_is_allowed_and_never_read(read, tmp_path):
    (tmp_path / "a.dtd").write_text('<!ATTLIST a from CDATA "the DTD"><!ENTITY e "expanded">')
    doctype = f'<?xml version="1.0"?><!-- note -->\n<!DOCTYPE a SYSTEM "{(tmp_path / "a.dtd").as_uri()}" []>'
    root = read(doctype + "<a>&lt;&#233;</a>")
    assert (root.attrib, root.text) == ({}, "<é")
    for body in "<a>&e;</a>", '<a b="&e;"/>':
        with pytest.raises(InputError, match="undefined entity"):
            read(doctype + body)


@pytest.mark.parametrize(
    "declaration",
    [
        '<!ENTITY e "x">',
        '<!ENTITY e SYSTEM "a.txt">',
        '<!ENTITY % e SYSTEM "a.txt">%e;',
        '<!ATTLIST a e CDATA "x">',
    ],
)
def test_nothing_that_a_doctype_declares_is_put_in(read, declaration):
    with pytest.raises(InputError, match=r"`e`.* never"):
        read(f"<!DOCTYPE a [{declaration}]><a/>")


@pytest.mark.parametrize(
    ("declared", "saved", "text"),
    [
        ("Shift_JIS", "shift_jis", "木"),
        ("windows-1252", "utf-8", "é"),
        ("UTF-8", "utf-16", "木"),
        ("UTF-16", "utf-8", "木"),
    ],
)
def test_encodings(read, declared, saved, text):
    assert read(f'<?xml version="1.0" encoding="{declared}"?><a>{text}</a>', saved).text == text


def test_an_unknown_encoding_is_named(read):
    with pytest.raises(InputError, match="declared encoding, none"):
        read('<?xml version="1.0" encoding="none"?><a/>')


def test_size_is_limited_and_depth_is_not(read, monkeypatch):
    root = read('<x:A xmlns:x="x">' + "<b>" * 50_000 + "</b>" * 50_000 + "</x:A>")
    assert (name_of(root), len(descendants(root, "b"))) == ("a", 50_000)
    monkeypatch.setattr(limits, "xml", 10)
    with pytest.raises(LimitError, match=r"11 bytes .*`xml`"):
        read("<a>1234</a>")
